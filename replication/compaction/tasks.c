/* Which regions a run is to compact, and where they are now. */
#include "base/text.h"
#include "hbase/schema.h"
#include "replication/compaction/need.h"
#include "replication/compaction/rewrite.h"
#include "replication/compaction/run.h"
#include "replication/encoding.h"
#include "replication/regions.h"

static void task_free(void *data)
{
    Task *task = data;
    json_decref(task->files);
    g_free(task->table);
    g_free(task->region);
    g_free(task->name);
    g_free(task->start);
    g_free(task);
}

Run run_new(Session *session, const json_t *args)
{
    return (Run){session,
                 session_cluster(session),
                 args,
                 json_object(),
                 g_ptr_array_new_with_free_func(task_free),
                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                 json_array()};
}

void run_clear(Run *run)
{
    json_decref(run->schemas);
    g_ptr_array_unref(run->tasks);
    g_hash_table_unref(run->known);
    json_decref(run->failures);
}

void run_fail(Run *run, const char *table, Task *task, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    json_array_append_new(run->failures, json_pack("{ss ss* so}", "table", table, "region", task ? task->region : NULL,
                                                   "message", json_valid_string(message)));
    if (task)
        task->state = TASK_FAILED;
}

size_t run_count(const Run *run, TaskState state)
{
    size_t count = 0;
    for (guint i = 0; i < run->tasks->len; i++)
        count += ((Task *)run->tasks->pdata[i])->state == state;
    return count;
}

static void decide(Run *run, const char *table, const json_t *region, bool is_in_need)
{
    Task *task = is_in_need ? g_new(Task, 1) : NULL;
    g_hash_table_insert(run->known, g_strdup(json_text(region, "encoded")), task);
    run->skipped += !task;
    if (!task)
        return;
    *task = (Task){g_strdup(table),
                   g_strdup(json_text(region, "encoded")),
                   g_strdup(json_text(region, "name")),
                   g_strdup(json_text(region, "start")),
                   g_intern_string(json_text(region, "server")),
                   json_int(json_object_get(region, "load"), "last_major_compaction_ts")};
    g_ptr_array_add(run->tasks, task);
}

/* A region whose server gave no load is taken to be in need, and is judged when it is reached. */
static bool consider(Run *run, const char *table, const json_t *regions, GError **error)
{
    Need need = {json_object_get(run->schemas, table), run->args, g_get_real_time() / 1000};
    /* One closed region fails that call, and must not hold up the others. */
    g_autoptr(GError) unlisted = NULL;
    json_auto_t *all_files = regions_list_files(run->cluster, table, &unlisted);
    json_auto_t *doubtful = json_array();
    json_each (region, regions) {
        const json_t *load = json_object_get(region, "load");
        const json_t *listed = json_object_get(all_files, json_text(region, "encoded"));
        json_auto_t *files = need_chosen_files(&need, listed);
        NeedVerdict verdict = load && listed ? need_judge(&need, load, files) : NEED_SURE;
        if (verdict == NEED_IF_OUTDATED)
            json_array_append_new(doubtful, json_pack("{sO sO}", "region", region, "files", files));
        else
            decide(run, table, region, verdict == NEED_SURE);
    }
    if (!run_find_outdated(run, table, doubtful, error))
        return false;
    json_each (item, doubtful)
        decide(run, table, json_object_get(item, "region"), json_flag(item, "outdated"));
    return true;
}

/* A move cuts a compaction short, so the region waits for its turn on the new server. */
static void follow(Task *task, const json_t *region)
{
    const char *server = g_intern_string(json_text(region, "server"));
    if (task->state > TASK_RUNNING || (region && server == task->server))
        return;
    task->state = region ? TASK_WAITING : TASK_GONE;
    task->server = server;
    task->requests = 0;
    task->began = 0;
}

static int compare_oldest_first(const void *a, const void *b)
{
    gint64 first = (*(Task *const *)a)->last_major_ms;
    gint64 second = (*(Task *const *)b)->last_major_ms;
    return (first > second) - (first < second);
}

static void fail_table(Run *run, const char *table, const char *message)
{
    run_fail(run, table, NULL, "%s", message);
    for (guint i = 0; i < run->tasks->len; i++) {
        Task *task = run->tasks->pdata[i];
        if (text_equal(task->table, table))
            follow(task, NULL);
    }
}

bool run_refresh(Run *run, const char *table, GError **error)
{
    const char *state = admin_table_state(run->cluster, table, error);
    json_auto_t *regions = text_equal(state, "ENABLED") ? regions_list_with_loads(run->cluster, table, error) : NULL;
    if (state && !text_equal(state, "ENABLED"))
        fail_table(run, table, "it has been disabled or dropped.");
    if (!regions)
        return !*error;
    json_auto_t *present = json_object();
    json_auto_t *unknown = json_array();
    json_each (region, regions) {
        json_object_set(present, json_text(region, "encoded"), region);
        if (!g_hash_table_contains(run->known, json_text(region, "encoded")))
            json_array_append(unknown, region);
    }
    if (json_array_size(unknown) > 0 && !consider(run, table, unknown, error))
        return false;
    for (guint i = 0; i < run->tasks->len; i++) {
        Task *task = run->tasks->pdata[i];
        if (text_equal(task->table, table))
            follow(task, json_object_get(present, task->region));
    }
    return true;
}

static bool check_table(const Run *run, const char *table, const json_t *schema, GError **error)
{
    if (schema_find_family_with(schema, ENCODING_SETTING, DROPPED_ENCODING))
        return fail(error, ERROR_FAILED, "its PREFIX_TREE encoding can hang a compaction. See rebuild_table.");
    const char *own_period = schema_setting(schema, "hbase.hregion.majorcompaction");
    g_autoptr(GError) never = NULL;
    if (json_text(run->args, "window") &&
        (own_period ? !text_equal(own_period, "0")
                    : json_int(cluster_identity(run->cluster, &never), "major_compaction_ms") > 0))
        session_notice(run->session,
                       "HBase also compacts %s by itself, at any hour, unless hbase.hregion.majorcompaction is 0.",
                       table);
    return compaction_check_enabled(schema, table, error);
}

/* A disabled table, and one without the chosen family, is passed over. */
static bool add_table(Run *run, const char *table, GError **error)
{
    const char *family = json_text(run->args, "family");
    const char *state = admin_table_state(run->cluster, table, error);
    json_auto_t *schema = text_equal(state, "ENABLED") ? admin_table_schema(run->cluster, table, error) : NULL;
    if (state && !text_equal(state, "ENABLED"))
        session_notice(run->session, "Passing over %s, which is not enabled.", table);
    if (!schema || (family && !json_find(json_object_get(schema, "families"), "name", family)))
        return !*error;
    g_autoptr(GError) problem = NULL;
    if (!check_table(run, table, schema, &problem)) {
        run_fail(run, table, NULL, "%s", problem->message);
        return true;
    }
    json_object_set(run->schemas, table, schema);
    return run_refresh(run, table, error);
}

bool run_find_tasks(Run *run, GError **error)
{
    json_auto_t *tables = tables_matching(run->cluster, json_text(run->args, "pattern"), error);
    json_each (table, tables) {
        if (!add_table(run, json_string_value(table), error))
            return false;
    }
    if (tables && json_object_size(run->schemas) + json_array_size(run->failures) == 0)
        return fail(error, ERROR_NOT_FOUND, "No enabled table%s matches '%s'.",
                    json_text(run->args, "family") ? " with that family" : "", json_text(run->args, "pattern"));
    g_ptr_array_sort(run->tasks, compare_oldest_first);
    return tables != NULL;
}
