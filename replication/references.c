#include "replication/references.h"

#include "base/interrupt.h"
#include "replication/snapshot.h"

static bool has_linked_reference(const json_t *files)
{
    json_each (file, files) {
        g_autoptr(GError) ignored = NULL;
        g_auto(StoreFileName) name = {0};
        if (json_is_string(file) && store_file_name_parse(json_string_value(file), &name, &ignored) && name.table &&
            name.parent)
            return true;
    }
    return false;
}

static json_t *find_dependent_regions(Cluster *cluster, const char *table, GError **error)
{
    json_auto_t *stores = admin_call_new(cluster, ADMIN_STORE_FILES, json_pack("{ss}", "table", table), error);
    json_t *regions = stores ? json_array() : NULL;
    const char *region;
    json_t *files;
    json_object_foreach (json_object_get(stores, "regions"), region, files) {
        if (has_linked_reference(files))
            json_array_append_new(regions, json_string(region));
    }
    return regions;
}

static bool compact(const Session *session, Cluster *cluster, const char *table, GError **error)
{
    json_auto_t *regions = find_dependent_regions(cluster, table, error);
    if (json_array_size(regions) == 0)
        return regions != NULL;
    json_auto_t *schema = admin_call_new(cluster, ADMIN_GET_SCHEMA, json_pack("{ss}", "table", table), error);
    const char *enabled = json_text(json_object_get(schema, "attributes"), "COMPACTION_ENABLED");
    if (enabled && g_ascii_strcasecmp(enabled, "true") != 0)
        return fail(error, ERROR_FAILED, "Its compactions are off.");
    if (!schema ||
        !admin_do(cluster, ADMIN_MAJOR_COMPACT, json_pack("{ss sO}", "table", table, "regions", regions), error))
        return false;
    session_notice(session, "Compacting %zu regions of %s that come from a fresh split or merge.",
                   json_array_size(regions), table);
    for (Retry retry = retry_within(cluster_patience(cluster)); !retry_expired(&retry);) {
        json_auto_t *left = interrupt_sleep(G_TIME_SPAN_SECOND / 4, error) && retry_pause(&retry, error)
                                ? find_dependent_regions(cluster, table, error)
                                : NULL;
        if (json_array_size(left) == 0)
            return left != NULL;
    }
    return fail(error, ERROR_BUSY, "They are not compacted yet.");
}

void references_compact(Session *session, Cluster *cluster, const char *table)
{
    g_autoptr(GError) problem = NULL;
    if (!compact(session, cluster, table, &problem))
        session_notice(
            session,
            "Until it is compacted, table %s may need its snapshot for regions that had just split or merged. %s",
            table, problem->message);
}

bool references_outlast(Session *session, Cluster *cluster, const char *table, const char *snapshot, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    json_auto_t *description = admin_find_snapshot(cluster, snapshot, error);
    if (!json_object_get(description, "expires"))
        return description != NULL;
    g_autoptr(GError) unknown = NULL;
    json_auto_t *dependents =
        admin_call_new(cluster, ADMIN_SNAPSHOT_DEPENDENTS, json_pack("{ss}", "name", snapshot), &unknown);
    if (dependents && !json_has_string(json_object_get(dependents, "tables"), table))
        return true;
    /* A TTL of 0 would mean the server's default. This one is too long to count as an expiry. */
    g_autofree char *name = snapshot_new_name("keep", table);
    json_auto_t *options = json_pack("{sI}", "ttl", (json_int_t)(G_MAXINT64 / 1000));
    json_auto_t *kept = snapshot_take(session, NULL, cluster, table, name, options, error);
    if (kept)
        session_notice(session,
                       "Snapshot %s expires, so %s keeps the files that %s needs. Delete it after a major_compact.",
                       snapshot, name, table);
    return kept != NULL;
}
