#include "replication/jobs.h"

#include "base/text.h"
#include "replication/catalog.h"
#include "replication/copy.h"
#include "replication/export/export.h"
#include "replication/journal.h"
#include "replication/restore/restore.h"
#include "replication/snapshot.h"

enum { ENDED_JOBS_SHOWN = 10 };

static const struct {
    const char *command;
    json_t *(*run)(Session *session, const json_t *args, GError **error);
} resumable[] = {
    {"snapshot", snapshot_run},
    {"export_snapshot", export_run},
    {"restore_table", restore_table_run},
    {"restore_snapshot", restore_snapshot_run},
    {"clone_snapshot", restore_clone_run},
    {"rollback_table", restore_rollback_run},
    {"copy_table", copy_run},
};

static void add_home(const Session *session, GPtrArray *homes, Location *home, GError **error)
{
    if (!home)
        session_notice(session, "Some jobs may be missing: %s", (*error)->message);
    else if (!g_ptr_array_find(homes, home, NULL))
        g_ptr_array_add(homes, home);
    g_clear_error(error);
}

static GPtrArray *find_homes(Session *session, const char *at, GError **error)
{
    g_autoptr(GPtrArray) homes = g_ptr_array_new();
    Location *first = at ? location_find(session, at, error) : job_state_home(session, session->cluster, error);
    json_auto_t *others = first && !at ? job_list_other_homes(session, error) : NULL;
    if (*error)
        return NULL;
    g_ptr_array_add(homes, first);
    if (!at)
        add_home(session, homes, location_find(session, NULL, error), error);
    json_each (name, others)
        add_home(session, homes, location_find(session, json_string_value(name), error), error);
    return g_steal_pointer(&homes);
}

static void add_summaries(json_t *list, const json_t *records, const Location *home, bool ended, const json_t *alive)
{
    static const char *const shown[] = {"id",      "command", "table", "state", "step", "started",
                                        "updated", "host",    "pid",   "args",  "error"};
    json_each (record, records) {
        if (json_find(list, "id", json_text(record, "id")))
            continue;
        json_t *summary = json_pack("{ss sb sI}", "at", home->name, "ended", ended, "to_undo",
                                    (json_int_t)json_array_size(json_object_get(record, "undo")));
        for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
            json_object_set(summary, shown[i], json_object_get(record, shown[i]));
        if (text_equal(json_text(record, "state"), "running") && !json_has_string(alive, json_text(record, "id")))
            json_object_set_new(summary, "state", json_string("died"));
        json_array_append_new(list, summary);
    }
}

json_t *jobs_list(Session *session, const char *at, GError **error)
{
    g_autoptr(GPtrArray) homes = find_homes(session, at, error);
    json_auto_t *list = json_array();
    for (guint i = 0; homes && i < homes->len; i++) {
        const Location *home = homes->pdata[i];
        json_auto_t *open = journal_list(home->files, error);
        json_auto_t *alive = open ? lease_list_holders(home->files, error) : NULL;
        json_auto_t *ended = alive ? journal_list_ended(home->files, ENDED_JOBS_SHOWN, error) : NULL;
        if (!ended)
            return NULL;
        add_summaries(list, ended, home, true, NULL);
        add_summaries(list, open, home, false, alive);
    }
    json_sort_by(list, "id");
    return homes ? json_incref(list) : NULL;
}

static json_t *find_job(Session *session, const char *id, const char *at, Location **home, GError **error)
{
    g_autoptr(GPtrArray) homes = journal_check_id(id, error) ? find_homes(session, at, error) : NULL;
    for (guint i = 0; homes && i < homes->len; i++) {
        *home = homes->pdata[i];
        json_t *record = journal_read((*home)->files, id, error);
        if (!error_forgive(error, ERROR_NOT_FOUND))
            return record;
        json_auto_t *ended = journal_read_ended((*home)->files, id, error);
        if (ended)
            return fail_null(error, ERROR_FAILED, "Job %s has already ended: %s.", id, json_text(ended, "state"));
        g_clear_error(error);
    }
    return homes ? fail_null(error, ERROR_NOT_FOUND,
                             "Unknown job %s! Name the cluster or location that it changes with AT.", id)
                 : NULL;
}

json_t *jobs_resume(Session *session, const char *id, const char *at, const json_t *changes, GError **error)
{
    Location *home = NULL;
    json_auto_t *record = find_job(session, id, at, &home, error);
    if (!record)
        return NULL;
    if (text_equal(json_text(record, "state"), "untidy"))
        return fail_null(error, ERROR_FAILED, "Job %s did its work. To tidy up after it, use cancel_job.", id);
    size_t kind = 0;
    while (kind < G_N_ELEMENTS(resumable) && !text_equal(resumable[kind].command, json_text(record, "command")))
        kind++;
    json_t *args = json_object_get(record, "args");
    if (kind == G_N_ELEMENTS(resumable) || !json_is_object(args))
        return fail_null(error, ERROR_CORRUPT, "Job %s cannot be resumed. Run its command again, or use cancel_job.",
                         id);
    Cluster *current = session->cluster;
    Cluster *its_own = json_text(record, "cluster") ? undo_find_cluster(session, record, error) : current;
    if (!its_own)
        return NULL;
    json_object_update(args, (json_t *)changes);
    json_object_set_new(args, "job", json_string(id));
    /* This host may know the target by another name than the job's did. */
    if (json_object_get(args, "to"))
        json_object_set_new(args, "to", json_string(home->name));
    session->cluster = its_own;
    json_t *result = resumable[kind].run(session, args, error);
    session->cluster = current;
    json_object_set(result, "command", json_object_get(record, "command"));
    return result;
}

static bool stop_if_running(const Session *session, const Location *home, const char *id, GError **error)
{
    bool asked = false;
    for (Retry retry = retry_within(cluster_patience(session->cluster)); !retry_expired(&retry); asked = true) {
        json_auto_t *alive = lease_list_holders(home->files, error);
        if (!json_has_string(alive, id))
            return alive != NULL;
        if ((!asked && !lease_ask_to_stop(home->files, id, error)) || !retry_pause(&retry, error))
            return false;
    }
    return fail(error, ERROR_BUSY, "Job %s was asked to stop, and is still putting things back.", id);
}

json_t *jobs_cancel(Session *session, const char *id, const char *at, GError **error)
{
    Location *home = NULL;
    json_auto_t *record = find_job(session, id, at, &home, error);
    if (record && session->plan) {
        session_plan(session, "Stop job %s, put back what it changed, and remove its own files and snapshots.", id);
        return json_object();
    }
    if (!record || !location_adopt(home, &(FileAttributes){}, 0700, error) ||
        !stop_if_running(session, home, id, error))
        return NULL;
    /* A job that was running has ended itself, and may have finished before it heard. */
    json_auto_t *ended = journal_read_ended(home->files, id, error);
    if (!ended && !(error_forgive(error, ERROR_NOT_FOUND) && job_cancel_dead(session, home, id, error)))
        return NULL;
    catalog_free_cancelled(session, home);
    return json_pack("{ss ss}", "job", id, "state", ended ? json_text(ended, "state") : "cancelled");
}
