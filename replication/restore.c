#include "replication/restore.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "hbase/filelist.h"
#include "hbase/mob.h"
#include "replication/export/export.h"
#include "replication/references.h"
#include "replication/snapshot.h"

enum { FAILSAFE_SECONDS = 24 * 60 * 60 };

static bool on_table(Cluster *cluster, AdminOperation operation, const char *table, GError **error)
{
    return admin_do(cluster, operation, json_pack("{ss}", "table", table), error);
}

/* The table is disabled. Enabling it while its snapshot runs can hang both, so this is seen through. */
static bool keep_for_a_day(Session *session, Cluster *cluster, const char *table, const char *name, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    json_auto_t *options = json_pack("{si si sI}", "ttl", FAILSAFE_SECONDS, "retries", 2, "timeout",
                                     (json_int_t)cluster_patience(cluster));
    json_auto_t *taken = snapshot_take(session, NULL, cluster, table, name, options, error);
    return taken != NULL;
}

void restore_discard_snapshot(const Session *session, Cluster *cluster, const char *snapshot)
{
    g_autoptr(GError) problem = NULL;
    if (!admin_do(cluster, ADMIN_DELETE_SNAPSHOT, json_pack("{ss}", "name", snapshot), &problem) &&
        !error_is(problem, ERROR_NOT_FOUND))
        session_notice(session, "Keeping snapshot %s: %s", snapshot, problem->message);
}

/* For a master that does not delete expired snapshots by itself. */
static void discard_old_failsafes(const Session *session, Cluster *cluster, const char *table)
{
    g_autoptr(GError) ignored = NULL;
    json_auto_t *list = admin_call(cluster, ADMIN_LIST_SNAPSHOTS, NULL, &ignored);
    json_auto_t *failsafes = snapshot_select_own(json_object_get(list, "snapshots"), "failsafe", table);
    /* Ages are counted from the newest, so that only the master's clock matters. */
    gint64 newest = json_int(json_array_get(failsafes, 0), "created");
    json_each (failsafe, failsafes) {
        if (newest - json_int(failsafe, "created") > FAILSAFE_SECONDS * 1000L)
            restore_discard_snapshot(session, cluster, json_text(failsafe, "name"));
    }
}

static bool mend_mob_links(const Location *home, const char *table, GError **error)
{
    return !home->is_live || mob_replace_links(home->files, table, error);
}

static bool uses_file_lists(Cluster *cluster, const char *table, bool *used, GError **error)
{
    json_auto_t *schema = admin_call_new(cluster, ADMIN_GET_SCHEMA, json_pack("{ss}", "table", table), error);
    *used = filelist_is_used(schema);
    return schema != NULL;
}

/* Finishes what the master leaves undone when it restores over a table, which is still disabled. */
static bool mend_restored(const Location *home, Cluster *cluster, const char *table, GError **error)
{
    bool tracked;
    const char *state = admin_table_state(cluster, table, error);
    if (!state || !uses_file_lists(cluster, table, &tracked, error))
        return false;
    if (tracked && !home->is_live)
        return fail(error, ERROR_FAILED, "Restoring %s, which has the FILE tracker, needs access to its files.", table);
    /* A rollback that found no table has made one, which is whole. */
    return (!tracked || !text_equal(state, "DISABLED") || filelist_rewrite(home->files, table, error)) &&
           mend_mob_links(home, table, error);
}

bool restore_roll_back(Session *session, const Location *home, Cluster *cluster, const char *table,
                       const char *failsafe, bool was_served, GError **error)
{
    if (!on_table(cluster, ADMIN_DISABLE_TABLE, table, error) && !error_forgive(error, ERROR_NOT_FOUND))
        return false;
    g_autoptr(GError) problem = NULL;
    g_autofree char *rejected = snapshot_new_name("rejected", table);
    if (was_served && keep_for_a_day(session, cluster, table, rejected, &problem))
        session_notice(session, "Snapshot %s keeps, for a day, what %s held before the rollback.", rejected, table);

    /* The restore that is being undone may still be running. */
    Retry retry = retry_within(cluster_patience(cluster));
    while (!admin_do(cluster, ADMIN_RESTORE_SNAPSHOT, json_pack("{ss}", "name", failsafe), error)) {
        if (strstr((*error)->message, "in progress"))
            (*error)->code = ERROR_BUSY;
        if (!retry_again(&retry, error)) {
            g_prefix_error(error, "Cannot return %s to its failsafe %s: ", table, failsafe);
            return false;
        }
    }
    if (!mend_restored(home, cluster, table, error))
        return false;
    session_notice(session, "Table %s is rolled back to its failsafe %s.", table, failsafe);
    return references_outlast(session, cluster, table, failsafe, error);
}

static bool probe(const Restore *restore, json_t *result, GError **error)
{
    json_t *input =
        json_pack("{ss sI}", "table", restore->table, "timeout", (json_int_t)cluster_patience(restore->cluster));
    json_t *probed = admin_call_new(restore->cluster, ADMIN_PROBE_REGIONS, input, error);
    return probed && json_object_update_new(result, probed) == 0;
}

static json_t *restore_input(const Restore *restore)
{
    return json_pack("{ss sb}", "name", restore->snapshot, "restore_acl", restore->restore_acl);
}

static bool create_from(Job *job, const Restore *restore, json_t *result, GError **error)
{
    if (!job_step(job, "clone", NULL, error))
        return false;
    g_auto(Shield) shield = shield_raise();
    json_t *input = restore_input(restore);
    json_object_set_new(input, "table", json_string(restore->table));
    if (!admin_do(restore->cluster, ADMIN_CLONE_SNAPSHOT, input, error))
        return false;
    if (mend_mob_links(job->home, restore->table, error) && probe(restore, result, error))
        return true;
    /* There was no such table before, and a broken one would be taken for a good copy. */
    g_autoptr(GError) problem = NULL;
    if (!on_table(restore->cluster, ADMIN_DISABLE_TABLE, restore->table, &problem) ||
        !on_table(restore->cluster, ADMIN_DROP_TABLE, restore->table, &problem))
        error_append(error, "The new table could not be dropped: %s", problem->message);
    return false;
}

/* An interrupt is heeded between the master's procedures, never during one. */
static bool see_through(Cluster *cluster, AdminOperation operation, json_t *input, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    return admin_do(cluster, operation, input, error);
}

static bool replace(Job *job, const Restore *restore, bool enabled, json_t *result, GError **error)
{
    Cluster *cluster = restore->cluster;
    const char *table = restore->table;
    size_t depth = job_undo_depth(job);
    if (enabled && (!job_step(job, "disable", undo_enable_table(cluster, table), error) ||
                    !see_through(cluster, ADMIN_DISABLE_TABLE, json_pack("{ss}", "table", table), error)))
        return false;
    /* Taken after the table has closed, it misses no write. */
    g_autofree char *failsafe = snapshot_new_name("failsafe", table);
    json_auto_t *roll_back = undo_roll_back(cluster, table, failsafe);
    if (!job_step(job, "failsafe", NULL, error) || !mend_mob_links(job->home, table, error) ||
        !keep_for_a_day(job->session, cluster, table, failsafe, error) ||
        !job_step(job, "restore", json_incref(roll_back), error) ||
        !see_through(cluster, ADMIN_RESTORE_SNAPSHOT, restore_input(restore), error) ||
        !mend_restored(job->home, cluster, table, error))
        return false;
    json_object_set_new(result, "failsafe", json_string(failsafe));
    if (!restore->keep_disabled) {
        if (!job_step(job, "enable", NULL, error))
            return false;
        json_object_set_new(roll_back, "served", json_true());
        g_auto(Shield) shield = shield_raise();
        if (!on_table(cluster, ADMIN_ENABLE_TABLE, table, error) || !probe(restore, result, error))
            return false;
    }
    return job_keep_changes(job, depth, error);
}

json_t *restore_in_job(Job *job, const Restore *restore, GError **error)
{
    Cluster *cluster = restore->cluster;
    const char *state = table_await_settled(cluster, restore->table, cluster_patience(cluster), error);
    if (!state)
        return NULL;
    bool absent = text_equal(state, "ABSENT");
    bool enabled = text_equal(state, "ENABLED");
    if (enabled && restore->keep_disabled)
        return fail_null(error, ERROR_FAILED, "Table %s should be disabled!", restore->table);
    /* The master restores a snapshot's own table, whichever was meant. */
    json_auto_t *snapshot = admin_find_snapshot(cluster, restore->snapshot, error);
    if (snapshot && !absent && !text_equal(json_text(snapshot, "table"), restore->table))
        error_set(error, ERROR_EXISTS, "Table already exists: %s!", restore->table);
    json_auto_t *result = json_pack("{ss ss sn}", "table", restore->table, "snapshot", restore->snapshot, "failsafe");
    if (*error || !(absent ? create_from(job, restore, result, error) : replace(job, restore, enabled, result, error)))
        return NULL;

    if (absent || !restore->keep_disabled)
        references_compact(job->session, cluster, restore->table);
    discard_old_failsafes(job->session, cluster, restore->table);
    return references_outlast(job->session, cluster, restore->table, restore->snapshot, error) ? json_incref(result)
                                                                                               : NULL;
}

/* Most restores need no files, but the lease must lie where a copy to this cluster would look. */
static Location *find_home(Session *session, Cluster *cluster, bool needs_files, GError **error)
{
    Location *root = location_of_cluster(session, cluster, error);
    if (root && location_adopt(root, &(FileAttributes){0}, 0700, error))
        return root;
    if (needs_files || error_is(*error, ERROR_INTERRUPTED))
        return NULL;
    session_notice(session, "Keeping this job's journal in the state directory. %s", (*error)->message);
    g_clear_error(error);
    Location *state = job_state_home(session, cluster, error);
    return state && location_adopt(state, &(FileAttributes){0}, 0700, error) ? state : NULL;
}

/* Restores by way of a second snapshot, which belongs to the other table and links to the same files. */
static json_t *restore_renamed(Job *job, Restore restore, GError **error)
{
    g_autofree char *renamed = snapshot_new_name("as", restore.table);
    json_auto_t *options =
        json_pack("{ss ss ss si}", "name", restore.snapshot, "target", renamed, "as", restore.table, "ttl", 0);
    g_autoptr(Export) export = export_prepare(job->session, job->home, job->home, options, error);
    json_auto_t *exported = export ? export_in_job(export, job, error) : NULL;
    if (!exported)
        return NULL;
    const char *original = restore.snapshot;
    restore.snapshot = renamed;
    job->worth_resuming = false;
    json_t *result = restore_in_job(job, &restore, error);
    json_object_set_new(result, "snapshot", json_string(original));
    g_auto(Shield) shield = shield_raise();
    restore_discard_snapshot(job->session, restore.cluster, renamed);
    return result;
}

static bool confirm(const Session *session, const Restore *restore, GError **error)
{
    g_autofree char *consequence = g_strdup_printf("Snapshot %s will replace the contents of table %s on %s.",
                                                   restore->snapshot, restore->table, cluster_name(restore->cluster));
    return (restore->keep_disabled ? session_confirm_if_protected : session_confirm)(session, restore->cluster,
                                                                                     consequence, error);
}

static json_t *run(Session *session, const char *command, const json_t *args, bool keep_disabled, GError **error)
{
    Cluster *cluster = session_cluster(session);
    json_auto_t *snapshot = admin_find_snapshot(cluster, json_text(args, "name"), error);
    if (!snapshot)
        return NULL;
    const char *table = json_text(args, "as") ? json_text(args, "as") : json_text(snapshot, "table");
    Restore restore = {cluster, json_text(args, "name"), table, json_flag(args, "restore_acl"), keep_disabled};
    if (json_int_or(snapshot, "expires", G_MAXINT64) < g_get_real_time() / 1000)
        return fail_null(error, ERROR_FAILED, "Snapshot %s has expired, and HBase will not restore it.",
                         restore.snapshot);
    const char *state = admin_table_state(cluster, table, error);
    bool exists = !text_equal(state, "ABSENT");
    if (keep_disabled && text_equal(state, "ENABLED"))
        return fail_null(error, ERROR_FAILED, "Table %s should be disabled!", table);
    if (!state || (exists && !confirm(session, &restore, error)))
        return NULL;
    if (session->plan) {
        session_plan(session,
                     exists ? "Take a failsafe snapshot of %s while it is disabled, and restore %s over it."
                            : "Create table %s from snapshot %s.",
                     table, restore.snapshot);
        return json_object();
    }
    bool renames = exists && !text_equal(table, json_text(snapshot, "table"));
    bool tracked = false;
    if (exists && !uses_file_lists(cluster, table, &tracked, error))
        return NULL;
    Location *home = find_home(session, cluster, renames || tracked, error);
    Job *job = home ? job_begin(session, &(JobStart){command, args, cluster, home, table}, error) : NULL;
    if (!job)
        return NULL;
    job->worth_resuming = false;
    return job_end(job, renames ? restore_renamed(job, restore, error) : restore_in_job(job, &restore, error), error);
}

json_t *restore_table_run(Session *session, const json_t *args, GError **error)
{
    return run(session, "restore_table", args, false, error);
}

json_t *restore_snapshot_run(Session *session, const json_t *args, GError **error)
{
    return run(session, "restore_snapshot", args, true, error);
}
