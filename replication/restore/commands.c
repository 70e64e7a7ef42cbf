/* The commands that restore, up to the start of their job. */
#include "base/text.h"
#include "replication/restore/online.h"
#include "replication/restore/restore.h"
#include "replication/snapshot.h"

/* The lease must lie where a copy to this cluster would look. A stock command makes do without the files. */
static Location *find_home(Restore *restore, GError **error)
{
    const char *consequence = "Leaving this to the master alone, with the journal in the state directory.";
    Location *home = job_choose_home(restore->session, restore->cluster, restore->is_stock ? consequence : NULL, error);
    restore->root = home && !home->is_state ? home : NULL;
    return home;
}

static json_t *preview(Restore *restore, GError **error)
{
    const Session *session = restore->session;
    if (restore->root && !restore_inspect(restore, error))
        return NULL;
    if (!restore->old_schema)
        session_plan(session, "Create table %s from snapshot %s.", restore->table, restore->snapshot);
    else if (json_flag(restore->options, "online"))
        session_plan(session,
                     "Close the regions of %s for about %.1f s, take a failsafe snapshot, and restore %s over it.",
                     restore->table, (double)online_estimate_pause(restore) / 1000, restore->snapshot);
    else
        session_plan(session, "Take a failsafe snapshot of %s while it is disabled, and restore %s over it.",
                     restore->table, restore->snapshot);
    return json_object();
}

static json_t *run(Restore request, const char *command, GError **error)
{
    g_auto(Restore) restore = request;
    Session *session = restore.session;
    restore.cluster = session_cluster(session);
    json_auto_t *snapshot = admin_find_snapshot(restore.cluster, restore.snapshot, error);
    if (!snapshot)
        return NULL;
    restore.table = restore.table ? restore.table : json_text(snapshot, "table");
    if (json_int_or(snapshot, "expires", G_MAXINT64) < g_get_real_time() / 1000)
        return fail_null(error, ERROR_FAILED, "Snapshot %s has expired, and HBase will not restore it.",
                         restore.snapshot);
    Location *home = find_home(&restore, error);
    g_autofree char *replacement = g_strdup_printf("Snapshot %s will replace the contents of table %s on %s.",
                                                   restore.snapshot, restore.table, cluster_name(restore.cluster));
    if (!home || !restore_survey(&restore, NULL, error) || !restore_confirm(&restore, replacement, error))
        return NULL;
    if (session->plan)
        return preview(&restore, error);
    /* Nobody has agreed to replace a table that appears from now on. */
    restore.must_be_new = !restore.old_schema;
    Job *job = job_begin(session, &(JobStart){command, restore.options, restore.cluster, home, restore.table}, error);
    if (!job)
        return NULL;
    job->worth_resuming = false;
    return job_end(job, restore_in_job(&restore, job, error), error);
}

json_t *restore_table_run(Session *session, const json_t *args, GError **error)
{
    Restore restore = {session, .snapshot = json_text(args, "name"), json_text(args, "as"), args};
    return run(restore, "restore_table", error);
}

json_t *restore_snapshot_run(Session *session, const json_t *args, GError **error)
{
    Restore restore = {session, .snapshot = json_text(args, "name"), .options = args, .is_stock = true};
    return run(restore, "restore_snapshot", error);
}

json_t *restore_clone_run(Session *session, const json_t *args, GError **error)
{
    Restore restore = {session,
                       .snapshot = json_text(args, "name"),
                       json_text(args, "table"),
                       args,
                       .is_stock = true,
                       .must_be_new = true};
    return run(restore, "clone_snapshot", error);
}

json_t *restore_rollback_run(Session *session, const json_t *args, GError **error)
{
    const char *table = json_text(args, "table");
    json_auto_t *list = admin_call(session_cluster(session), ADMIN_LIST_SNAPSHOTS, NULL, error);
    json_auto_t *failsafes = snapshot_select_own(json_object_get(list, "snapshots"), "failsafe", table);
    const char *newest = json_text(json_array_get(failsafes, 0), "name");
    if (!newest)
        return list ? fail_null(error, ERROR_NOT_FOUND, "Table %s has no failsafe. A restore keeps one for a day.",
                                table)
                    : NULL;
    return run((Restore){session, .snapshot = newest, table, args, .is_rollback = true}, "rollback_table", error);
}
