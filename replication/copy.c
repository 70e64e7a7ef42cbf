#include "replication/copy.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "replication/catalog.h"
#include "replication/copy_checks.h"
#include "replication/export/export.h"
#include "replication/retention/hold.h"
#include "replication/shards/yarn.h"
#include "replication/snapshot.h"

static void copy_clear(Copy *copy)
{
    window_clear(&copy->restore_window);
    restore_clear(&copy->restore);
    json_decref(copy->note);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Copy, copy_clear)

/* A resumed job keeps its snapshot, and so every file that it has sent. */
static json_t *find_or_take_snapshot(const Copy *copy, Job *job, GError **error)
{
    const char *earlier = json_text(job_facts(job), "snapshot");
    json_t *found = earlier ? admin_find_snapshot(copy->source, earlier, error) : NULL;
    if (found)
        snapshot_explain(found);
    if (found || (earlier && !error_forgive(error, ERROR_NOT_FOUND)))
        return found;
    g_autofree char *name = snapshot_new_name("source", copy->table);
    json_object_set_new(job_facts(job), "snapshot", json_string(name));
    job_add_leftover(job, undo_delete_snapshot(copy->source, name));
    if (!job_step(job, "snapshot", NULL, error))
        return NULL;
    json_auto_t *options = json_copy((json_t *)copy->args);
    json_object_del(options, "max_filesize"); /* that is the restore's */
    found = snapshot_take(copy->session, job, copy->source, copy->table, name, options, error);
    /* One that may yet appear must stay on record, to be deleted later. */
    job->worth_resuming |= error_is(*error, ERROR_UNKNOWN);
    return found;
}

static Export *prepare_export(const Copy *copy, Job *job, const char *snapshot, GError **error)
{
    if (!text_equal(json_text(job_facts(job), "copy_of"), snapshot)) {
        g_autofree char *name = snapshot_new_name("copy", copy->as);
        json_object_update_new(job_facts(job), json_pack("{ss ss}", "copy", name, "copy_of", snapshot));
    }
    /* The copy must not expire: the table may need it, and the next copy builds on it. */
    json_auto_t *options = json_copy((json_t *)copy->args);
    json_object_update_new(options, json_pack("{ss sO si}", "name", snapshot, "target",
                                              json_object_get(job_facts(job), "copy"), "ttl", 0));
    if (!name_check_snapshot(json_text(options, "target") ? json_text(options, "target") : "", error))
        return NULL;
    return export_prepare(copy->session, copy->from, copy->to, options, error);
}

/* A cluster keeps the newest copy. Backups at a plain location are deleted only when KEEP says how many to keep. */
static void discard_old_copies(const Copy *copy, const char *newest)
{
    gint64 keep = json_int_or(copy->args, "keep", copy->target ? 1 : G_MAXINT64);
    if (keep == G_MAXINT64)
        return;
    g_autoptr(GError) problem = NULL;
    json_auto_t *all = catalog_list(copy->session, copy->to, &problem);
    json_auto_t *copies = snapshot_select_own(all, "copy", copy->as);
    json_each (old, copies) {
        const char *name = json_text(old, "name");
        bool held;
        if (text_equal(name, newest) || --keep > 0 || problem || !hold_is_on(copy->to, name, &held, &problem) || held)
            continue;
        if (copy->target)
            restore_discard_snapshot(copy->session, copy->target, name);
        else
            json_decref(catalog_delete(copy->session, copy->to, name, &problem));
    }
    if (problem)
        session_notice(copy->session, "Keeping older copies of %s: %s", copy->as, problem->message);
}

static json_t *copy_in_job(Copy *copy, Job *job, GError **error)
{
    json_auto_t *snapshot = find_or_take_snapshot(copy, job, error);
    g_autoptr(Export) export = snapshot ? prepare_export(copy, job, json_text(snapshot, "name"), error) : NULL;
    if (!export || !copy_check_size(copy, export->plan, error))
        return NULL;
    copy->restore.snapshot = json_text(snapshot, "name");
    if (copy->target && !restore_survey(&copy->restore, export->manifest, error))
        return NULL;
    json_auto_t *result = export_in_job(export, job, error);
    if (!result)
        return NULL;
    json_object_set(result, "snapshot", json_object_get(result, "name"));
    json_object_del(result, "name");
    json_object_update_new(
        result, json_pack("{ss sO}", "source_table", copy->table, "may_lack", json_object_get(snapshot, "may_lack")));
    if (!copy->target)
        return json_incref(result);

    if (!window_is_open(&copy->restore_window, g_get_real_time() / G_TIME_SPAN_SECOND)) {
        job->worth_resuming = true;
        return fail_null(error, ERROR_WAITING, "The files of %s have arrived, and its restore waits for the window %s.",
                         copy->table, json_text(copy->args, "restore_window"));
    }
    bool was_absent = !copy->note;
    if (!copy_check_again(copy, error))
        return NULL;
    copy->restore.snapshot = export->name;
    copy->restore.must_be_new = was_absent;
    json_t *restored = restore_in_job(&copy->restore, job, error);
    if (!restored)
        return NULL;
    json_object_update_new(result, restored);
    g_auto(Shield) shield = shield_raise();
    g_autoptr(GError) problem = NULL;
    if (!origin_write(copy->to, copy->as, &copy->origin, export->plan, &problem))
        session_notice(copy->session, "The next copy may need REPLACE: %s", problem->message);
    return json_incref(result);
}

static json_t *preview(const Copy *copy)
{
    session_plan(copy->session, "Take a snapshot of %s on %s.", copy->table, copy->from->name);
    session_plan(copy->session, "Send the files that %s lacks%s.", copy->to->name,
                 yarn_is_chosen(copy->args) ? ", on YARN" : "");
    if (copy->target && !copy->note)
        session_plan(copy->session, "Create table %s there from the snapshot, and check it.", copy->as);
    else if (copy->target)
        session_plan(copy->session, "%s %s there, take a failsafe snapshot, restore it and check it.",
                     json_flag(copy->args, "online") ? "Close the regions of" : "Disable", copy->as);
    session_plan(copy->session, "Delete the snapshot on %s.", copy->from->name);
    return json_object();
}

json_t *copy_run(Session *session, const json_t *args, GError **error)
{
    g_auto(Copy) copy = {
        .session = session, .args = args, .source = session_cluster(session), .table = json_text(args, "table")};
    copy.as = json_text(args, "as") ? json_text(args, "as") : copy.table;
    if (!window_parse(&copy.restore_window, json_text(args, "restore_window"), json_text(args, "time_zone"), error))
        return NULL;
    copy.from = location_of_cluster(session, copy.source, error);
    copy.to = copy.from ? location_find(session, json_text(args, "to"), error) : NULL;
    if (!copy.to)
        return NULL;
    copy.target = copy.to->cluster;
    copy.origin = (Origin){json_text(cluster_identity(copy.source, error), "id"), copy.table};
    if (!yarn_check(session, copy.from, copy.to, args, error) || !copy_check_first(&copy, error))
        return NULL;
    if (session->plan)
        return preview(&copy);

    Job *job = export_adopt_target(copy.from, copy.to, NULL, error)
                   ? job_begin(session, &(JobStart){"copy_table", args, copy.source, copy.to, copy.as}, error)
                   : NULL;
    json_t *result = job ? job_end(job, copy_in_job(&copy, job, error), error) : NULL;
    if (result)
        discard_old_copies(&copy, json_text(result, "snapshot"));
    return result;
}
