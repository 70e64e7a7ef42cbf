#include "replication/copy.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "replication/calendar.h"
#include "replication/catalog.h"
#include "replication/export/export.h"
#include "replication/origin.h"
#include "replication/peers/peers.h"
#include "replication/regions.h"
#include "replication/restore/restore.h"
#include "replication/retention/hold.h"
#include "replication/shards/yarn.h"
#include "replication/snapshot.h"

typedef struct {
    Session *session;
    const json_t *args;
    Location *from, *to;
    Cluster *source, *target; /* there is no target cluster at a plain location */
    const char *table, *as;
    Origin origin;
    Restore restore;
    Window restore_window;
    json_t *note; /* about the target's table; NULL if there is none */
} Copy;

static void copy_clear(Copy *copy)
{
    window_clear(&copy->restore_window);
    restore_clear(&copy->restore);
    json_decref(copy->note);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Copy, copy_clear)

static bool check_namespace(const Copy *copy, GError **error)
{
    g_autofree char *space = bytes_to_string(name_split_table(copy->as).namespace_);
    json_auto_t *list = admin_call(copy->target, ADMIN_LIST_NAMESPACES, NULL, error);
    return list && (json_has_string(json_object_get(list, "namespaces"), space) ||
                    fail(error, ERROR_NOT_FOUND, "Cluster %s has no namespace %s. Make it there with create_namespace.",
                         copy->to->name, space));
}

static json_t *chosen_schema(const Copy *copy, GError **error)
{
    json_auto_t *schema = admin_table_schema(copy->source, copy->table, error);
    const json_t *chosen = json_object_get(copy->args, "families");
    if (!schema || !chosen)
        return json_incref(schema);
    json_auto_t *families = json_array();
    json_each (name, chosen) {
        json_t *family = json_find(json_object_get(schema, "families"), "name", json_string_value(name));
        if (!family)
            return fail_null(error, ERROR_USAGE, "Table %s has no column family '%s'.", copy->table,
                             json_string_value(name));
        json_array_append(families, family);
    }
    json_object_set(schema, "families", families);
    return json_incref(schema);
}

static bool check_replaceable(Copy *copy, GError **error)
{
    g_clear_pointer(&copy->note, json_decref);
    const char *state = admin_table_state(copy->target, copy->as, error);
    if (!state || text_equal(state, "ABSENT"))
        return state != NULL;
    copy->note = origin_read(copy->to, copy->as, error);
    return copy->note && (json_flag(copy->args, "replace") || origin_matches(copy->note, &copy->origin) ||
                          fail(error, ERROR_EXISTS,
                               "Table %s on %s is not a copy of %s on %s. To replace it anyway, add REPLACE => true.",
                               copy->as, copy->to->name, copy->table, copy->from->name));
}

static bool check_not_replicated(const Copy *copy, GError **error)
{
    return !text_equal(copy->table, copy->as) || json_flag(copy->args, "will_pause_peer") ||
           peers_check_none_feeds(copy->source, copy->target, copy->table, error);
}

static bool check_no_restore_options(const Copy *copy, GError **error)
{
    static const char *const options[] = {"online",       "max_pause",   "keep_schema",
                                          "max_filesize", "restore_acl", "restore_window"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        const json_t *value = json_object_get(copy->args, options[i]);
        g_autofree char *shown = g_ascii_strup(options[i], -1);
        if (value && !json_is_false(value))
            return fail(error, ERROR_USAGE, "%s needs a cluster to restore in, and %s is a plain location.", shown,
                        copy->to->name);
    }
    return true;
}

static bool check_first(Copy *copy, GError **error)
{
    json_auto_t *schema =
        location_check_unprotected(copy->session, copy->to, error) ? chosen_schema(copy, error) : NULL;
    if (!schema)
        return false;
    if (!copy->target && copy->to->is_live)
        return fail(error, ERROR_USAGE,
                    "%s is a cluster's root. Give TO that cluster, so that the table can be restored there.",
                    copy->to->name);
    if (!copy->target)
        return check_no_restore_options(copy, error);
    if (file_store_is_same(copy->from->files, copy->to->files) || cluster_is_same(copy->source, copy->target)) {
        if (text_equal(copy->table, copy->as))
            return fail(error, ERROR_USAGE,
                        "That would copy table %s onto itself. Choose another cluster, or a new name with AS.",
                        copy->table);
        copy->from = copy->to;
    }
    copy->restore = (Restore){copy->session, copy->target, copy->to, .table = copy->as, copy->args};
    g_autofree char *replacement = g_strdup_printf("Table %s on %s will be replaced by a copy of %s on %s.", copy->as,
                                                   copy->to->name, copy->table, cluster_name(copy->source));
    return check_namespace(copy, error) && check_replaceable(copy, error) && check_not_replicated(copy, error) &&
           restore_survey_schema(&copy->restore, schema, error) && restore_confirm(&copy->restore, replacement, error);
}

static bool check_size(const Copy *copy, const Plan *plan, GError **error)
{
    if (!copy->note || json_flag(copy->args, "replace"))
        return true;
    json_auto_t *regions = regions_list_with_loads(copy->target, copy->as, error);
    return regions && (!origin_would_shrink(copy->note, regions, plan) ||
                       fail(error, ERROR_FAILED,
                            "Table %s on %s would shrink by more than half. If that is right, add REPLACE => true.",
                            copy->as, copy->to->name));
}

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
    if (!export || !check_size(copy, export->plan, error))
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
    /* Hours may have passed, in which someone may have made a table of that name. */
    bool was_absent = !copy->note;
    if (!check_replaceable(copy, error) || !check_not_replicated(copy, error))
        return NULL;
    if (was_absent && copy->note)
        return fail_null(error, ERROR_EXISTS, "Table %s appeared on %s during the copy.", copy->as, copy->to->name);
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
    if (!yarn_check(session, copy.from, copy.to, args, error) || !check_first(&copy, error))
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
