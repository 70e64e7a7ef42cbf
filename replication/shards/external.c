#include "replication/shards/external.h"

#include "replication/jobs.h"
#include "replication/journal.h"
#include "replication/shards/deal.h"
#include "replication/shards/order.h"

enum { SHARDS_NAMED = 20 };

json_t *external_plan_run(Session *session, const json_t *args, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(json_text(args, "plan"), NULL);
    json_auto_t *own = json_copy((json_t *)args);
    json_object_set_new(own, "plan", json_valid_string(path));
    return order_check_replaceable(path, error) ? export_run(session, own, error) : NULL;
}

json_t *external_commit_run(Session *session, const json_t *args, GError **error)
{
    json_auto_t *order = order_load(json_text(args, "plan"), error);
    const char *target = json_text(json_object_get(order, "to"), "name");
    return order ? jobs_resume(session, json_text(order, "job"), target, NULL, error) : NULL;
}

bool external_is_due(const Export *export, const Job *job)
{
    return json_text(export->options, "plan") && !json_object_get(job_facts(job), "dealt");
}

bool external_deal(Export *export, Job *job, GError **error)
{
    g_autofree char *id = journal_new_id();
    json_auto_t *order = job_step(job, "plan", NULL, error)
                             ? shards_deal(export, job, &(Run){export->to->files, export->table, id}, error)
                             : NULL;
    if (!order || !order_save(json_text(export->options, "plan"), order, error))
        return false;
    json_object_update_new(job_facts(job),
                           json_pack("{ss s{sI sI}}", "run", id, "dealt", "files", (json_int_t)export->sent.files,
                                     "bytes", (json_int_t)export->sent.bytes));
    json_object_set(export->report, "shards", json_object_get(order, "shards"));
    job->is_waiting = true;
    return job_step(job, "copy", NULL, error);
}

/* A run that is closed has been collected, by an earlier try at the commit or by another export. */
bool external_check_done(Export *export, const Job *job, GError **error)
{
    const json_t *dealt = json_object_get(job_facts(job), "dealt");
    const char *id = json_text(job_facts(job), "run");
    if (!dealt || !id || !journal_check_id(id, error))
        return !*error;
    g_autoptr(GArray) markers = markers_read(&(Run){export->to->files, export->table, id}, error);
    if (!markers)
        return error_forgive(error, ERROR_NOT_FOUND);
    g_autoptr(GString) named = g_string_new(NULL);
    unsigned left = 0;
    for (guint i = 0; i < markers->len; i++) {
        if (g_array_index(markers, Marker, i).state != SHARD_DONE && left++ < SHARDS_NAMED)
            g_string_append_printf(named, "%s%u", named->len ? ", " : "", i);
    }
    export->sent = (PlanTotal){(size_t)json_int(dealt, "files"), (guint64)json_int(dealt, "bytes")};
    return left == 0 || fail(error, ERROR_WAITING, "%u of %u shards are not done: %s%s. Run export_shard for each.",
                             left, markers->len, named->str, left > SHARDS_NAMED ? " and more" : "");
}
