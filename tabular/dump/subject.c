#include "tabular/dump/subject.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "replication/clone.h"
#include "replication/job.h"
#include "replication/journal.h"

#define COMMAND "dump_table"

json_t *subject_find(Session *session, const json_t *args, GError **error)
{
    Cluster *cluster = session_cluster(session);
    const char *table = json_text(args, "table");
    if (json_text(args, "snapshot")) {
        json_auto_t *snapshot = admin_find_snapshot(cluster, json_text(args, "snapshot"), error);
        if (snapshot && table && !text_equal(table, json_text(snapshot, "table")))
            return fail_null(error, ERROR_USAGE, "Snapshot %s is of table %s, not %s.", subject_name(snapshot),
                             json_text(snapshot, "table"), table);
        return json_incref(snapshot);
    }
    if (!table)
        return fail_null(error, ERROR_USAGE, "Name a table, or give SNAPSHOT.");
    const char *state = admin_table_state(cluster, table, error);
    if (!text_equal(state, "ABSENT"))
        return state ? json_pack("{ss}", "table", table) : NULL;
    json_t *snapshot = admin_find_snapshot(cluster, table, error);
    if (error_is(*error, ERROR_NOT_FOUND))
        error_set(error, ERROR_NOT_FOUND, "Unknown table %s! No snapshot has that name either.", table);
    return snapshot;
}

const char *subject_name(const json_t *subject)
{
    return json_text(subject, json_text(subject, "name") ? "name" : "table");
}

/* Each dump's job is on a clone of its own, so that none keeps another waiting, and so none takes over from another. */
static void clear_dead_dumps(Session *session, Location *home)
{
    g_autoptr(GError) problem = NULL;
    json_auto_t *records = journal_list(home->files, &problem);
    json_auto_t *alive = records ? lease_list_holders(home->files, &problem) : NULL;
    json_each (record, alive ? records : NULL) {
        const char *id = json_text(record, "id");
        if (text_equal(json_text(record, "command"), COMMAND) && !json_has_string(alive, id) &&
            !job_cancel_dead(session, home, id, &problem) && !error_is(problem, ERROR_NOT_FOUND))
            session_notice(session, "Cannot tidy up after job %s: %s", id, problem->message);
        g_clear_error(&problem);
    }
}

static bool make_clone(Job *job, const char *snapshot, const char *clone, GError **error)
{
    Cluster *cluster = session_cluster(job->session);
    /* If the request reaches the master only after the guard has looked, whoever ends the job looks again. */
    job_add_leftover(job, undo_drop_clone(cluster, clone));
    if ((!job->home->is_state && !job_start_guard(job, cluster_patience(cluster), error)) ||
        !job_step(job, "clone", undo_drop_clone(cluster, clone), error))
        return false;
    g_auto(Shield) shield = shield_raise();
    return admin_do(cluster, ADMIN_CLONE_SNAPSHOT, json_pack("{ss ss}", "name", snapshot, "table", clone), error);
}

bool subject_read(Session *session, const json_t *subject, const json_t *args, SubjectReader read, void *context,
                  GError **error)
{
    const char *snapshot = json_text(subject, "name");
    if (!snapshot)
        return read(context, json_text(subject, "table"), error);
    Location *home = job_choose_home(session, session_cluster(session),
                                     "Keeping the journal in the state directory, with no guard.", error);
    if (!home)
        return false;
    clear_dead_dumps(session, home);
    g_autofree char *clone = clone_new_name(json_text(subject, "table"));
    Job *job = job_begin(session, &(JobStart){COMMAND, args, session_cluster(session), home, clone}, error);
    if (!job)
        return false;
    bool is_read =
        make_clone(job, snapshot, clone, error) && job_step(job, "read", NULL, error) && read(context, clone, error);
    json_auto_t *result = job_end(job, is_read ? json_object() : NULL, error);
    return result != NULL;
}
