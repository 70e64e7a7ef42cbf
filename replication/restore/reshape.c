/* Merges and splits of a table that serves. Each makes the clients of its own regions wait a moment. */
#include "base/interrupt.h"
#include "base/text.h"
#include "hbase/schema.h"
#include "replication/compaction/rewrite.h"
#include "replication/restore/fit.h"
#include "replication/restore/online.h"
#include "replication/restore/pause.h"
#include "replication/restore/swap.h"

enum { AT_ONCE = 32, MAX_SETBACKS = 8 };

bool reshape_check_allowed(const Restore *restore, const json_t *schema, const char *change, GError **error)
{
    const char *setting = text_equal(change, "split") ? "SPLIT_ENABLED" : "MERGE_ENABLED";
    if (schema_setting(schema, setting) && !schema_setting_is(schema, setting, "true"))
        return fail(error, ERROR_FAILED, "The table has %s off.", setting);
    json_auto_t *state = admin_call_new(restore->cluster, ADMIN_GET_SWITCH, json_pack("{ss}", "switch", change), error);
    return state && (json_flag(state, "on") || fail(error, ERROR_FAILED, "The cluster's %s switch is off.", change));
}

/* A change is {"input": for the operation, "regions": the encoded names that it touches}. */
typedef json_t *Planner(const Restore *restore, const json_t *regions);

static json_t *plan_merges(const Restore *restore, const json_t *regions)
{
    g_autoptr(GArray) spans = fit_find_spans(restore->manifest, regions);
    json_t *changes = json_array();
    for (guint i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        json_auto_t *names = json_array();
        for (guint j = span->first; j < span->first + span->count; j++)
            json_array_append(names, json_object_get(json_array_get(regions, j), "encoded"));
        if (span->count > 1)
            json_array_append_new(changes, json_pack("{s{sO} sO}", "input", "regions", names, "regions", names));
    }
    return changes;
}

static Bytes start_of(const GPtrArray *parts, guint index)
{
    return ((ManifestRegion *)parts->pdata[index])->region_info->start_key;
}

/* Each region is halved, so the rounds are few. */
static json_t *plan_splits(const Restore *restore, const json_t *regions)
{
    g_autoptr(GPtrArray) parts = manifest_serving_regions(restore->manifest);
    json_t *changes = json_array();
    guint next = 0;
    json_each (region, regions) {
        g_autoptr(GString) start = json_unescaped(json_object_get(region, "start"));
        g_autoptr(GString) end = json_unescaped(json_object_get(region, "end"));
        while (next < parts->len && bytes_compare(start_of(parts, next), bytes_of_buffer(start)) <= 0)
            next++;
        guint first = next;
        while (next < parts->len && (end->len == 0 || bytes_compare(start_of(parts, next), bytes_of_buffer(end)) < 0))
            next++;
        if (next > first)
            json_array_append_new(changes, json_pack("{s{ss so} s[O]}", "input", "table", restore->table, "key",
                                                     json_escaped(start_of(parts, (first + next) / 2)), "regions",
                                                     json_object_get(region, "encoded")));
    }
    return changes;
}

/* Starts a batch, and waits for it. Adds the regions of those that fail to `refused`, and keeps the last cause. */
static void make_batch(Cluster *cluster, AdminOperation operation, const json_t *changes, size_t first, json_t *refused,
                       GError **cause)
{
    size_t count = MIN(json_array_size(changes) - first, AT_ONCE);
    json_t *started[AT_ONCE] = {};
    GError *errors[AT_ONCE] = {};
    for (size_t i = 0; i < count; i++)
        started[i] =
            admin_start(cluster, operation, json_object_get(json_array_get(changes, first + i), "input"), &errors[i]);
    for (size_t i = 0; i < count; i++) {
        if (json_object_get(started[i], "procedure"))
            admin_await(cluster, ADMIN_PROCEDURE, started[i], cluster_patience(cluster), &errors[i]);
        json_decref(started[i]);
        if (!errors[i])
            continue;
        json_array_extend(refused, json_object_get(json_array_get(changes, first + i), "regions"));
        g_clear_error(cause);
        *cause = errors[i];
    }
}

/* References stand in the way until they are compacted, and then until the server drops them, which it does every
 * two minutes or at a close. A merged region must also wait for the janitor to clear its parents away. */
static bool clear_the_way(const Restore *restore, const json_t *refused, bool reopen, GError **error)
{
    json_auto_t *found = compaction_find(restore->cluster, restore->table, refused, compaction_is_reference, error);
    return found && compaction_run(restore->cluster, restore->table, found, error) &&
           ((!reopen && json_object_size(found) == 0) || swap_reopen(restore, refused, 0, error) ||
            error_forgive(error, ERROR_BUSY)) &&
           admin_do(restore->cluster, ADMIN_RUN_JANITOR, NULL, error);
}

static bool reshape(const Restore *restore, const char *step, Planner *plan, AdminOperation operation, GError **error)
{
    Pause pause = {restore->cluster, restore->table, true};
    for (int setbacks = 0;;) {
        json_auto_t *regions = pause_await_serving(&pause, error);
        json_auto_t *changes = regions ? plan(restore, regions) : NULL;
        if (json_array_size(changes) == 0)
            return changes != NULL;
        const json_t *schema = operation == ADMIN_SPLIT_REGION ? restore->schema : restore->old_schema;
        if (!reshape_check_allowed(restore, schema, step, error) || !job_step(restore->job, step, NULL, error))
            return false;
        g_autoptr(GError) cause = NULL;
        json_auto_t *refused = json_array();
        /* No two changes touch one region, so the plan holds until one fails. */
        for (size_t first = 0; first < json_array_size(changes) && !cause; first += AT_ONCE)
            make_batch(restore->cluster, operation, changes, first, refused, &cause);
        setbacks = cause ? setbacks + 1 : 0;
        if (setbacks > MAX_SETBACKS)
            return fail(error, ERROR_FAILED, "The master will not %s regions of %s: %s", step, restore->table,
                        cause->message);
        if (cause && (!clear_the_way(restore, refused, setbacks % 2, error) ||
                      !interrupt_sleep(50 * G_TIME_SPAN_MILLISECOND << setbacks, error)))
            return false;
    }
}

bool reshape_merge(const Restore *restore, GError **error)
{
    return reshape(restore, "merge", plan_merges, ADMIN_MERGE_REGIONS, error);
}

bool reshape_split(const Restore *restore, GError **error)
{
    return reshape(restore, "split", plan_splits, ADMIN_SPLIT_REGION, error);
}
