#include "replication/compaction/rewrite.h"

#include "base/interrupt.h"
#include "hbase/layout.h"
#include "hbase/schema.h"
#include "replication/regions.h"

bool compaction_is_reference(const char *file)
{
    g_autoptr(GError) ignored = NULL;
    g_auto(StoreFileName) name = {};
    return strchr(file, '/') && store_file_name_parse(strchr(file, '/') + 1, &name, &ignored) && name.parent;
}

bool compaction_is_linked_reference(const char *file)
{
    return compaction_is_reference(file) && strchr(strchr(file, '/'), '=');
}

json_t *compaction_find(Cluster *cluster, const char *table, const json_t *regions, CompactionTest *test,
                        GError **error)
{
    json_auto_t *all = regions_list_files(cluster, table, error);
    json_auto_t *wanted = regions ? json_object() : json_incref(all);
    json_each (name, regions)
        json_object_set(wanted, json_string_value(name), json_object_get(all, json_string_value(name)));
    json_t *found = all ? json_object() : NULL;
    const char *region;
    json_t *files;
    json_object_foreach (wanted, region, files) {
        json_auto_t *chosen = json_array();
        json_each (file, files) {
            if (json_is_string(file) && (!test || test(json_string_value(file))))
                json_array_append(chosen, file);
        }
        if (json_array_size(chosen) > 0)
            json_object_set(found, region, chosen);
    }
    return found;
}

bool compaction_check_enabled(const json_t *schema, const char *table, GError **error)
{
    return !schema_setting(schema, "COMPACTION_ENABLED") || schema_setting_is(schema, "COMPACTION_ENABLED", "true") ||
           fail(error, ERROR_FAILED, "The compactions of %s are off.", table);
}

static size_t count_left(const json_t *found, const json_t *now)
{
    size_t left = 0;
    const char *region;
    json_t *files;
    json_object_foreach ((json_t *)found, region, files) {
        json_each (file, files)
            left += json_has_string(json_object_get(now, region), json_string_value(file));
    }
    return left;
}

bool compaction_run(Cluster *cluster, const char *table, const json_t *found, GError **error)
{
    if (json_object_size(found) == 0)
        return true;
    json_auto_t *regions = json_array();
    const char *region;
    json_t *files;
    json_object_foreach ((json_t *)found, region, files)
        json_array_append_new(regions, json_string(region));
    json_auto_t *schema = admin_table_schema(cluster, table, error);
    if (!schema || !compaction_check_enabled(schema, table, error) ||
        !admin_do(cluster, ADMIN_MAJOR_COMPACT, json_pack("{ss sO}", "table", table, "regions", regions), error))
        return false;
    size_t before = count_left(found, found);
    for (Retry retry = retry_within(cluster_patience(cluster)); !retry_expired(&retry);) {
        json_auto_t *now = interrupt_sleep(G_TIME_SPAN_SECOND / 10, error) && retry_pause(&retry, error)
                               ? regions_list_files(cluster, table, error)
                               : NULL;
        size_t left = count_left(found, now);
        if (left == 0)
            return now != NULL;
        if (left < before)
            retry.deadline = retry_within(cluster_patience(cluster)).deadline;
        before = left;
    }
    return fail(error, ERROR_BUSY,
                "No compaction of %s has ended for %" G_GINT64_FORMAT " s. Is compaction_switch off?", table,
                cluster_patience(cluster));
}
