#include "replication/regions.h"

#include "base/text.h"

static json_t *fetch_regions(Cluster *cluster, AdminOperation operation, json_t *input, GError **error)
{
    json_auto_t *result = admin_call_new(cluster, operation, input, error);
    json_t *regions = json_object_get(result, "regions");
    return regions || !result ? json_incref(regions) : fail_null(error, ERROR_FAILED, "The server gave no regions.");
}

json_t *regions_list(Cluster *cluster, const char *table, GError **error)
{
    return fetch_regions(cluster, ADMIN_LIST_REGIONS, json_pack("{ss}", "table", table), error);
}

json_t *regions_list_with_loads(Cluster *cluster, const char *table, GError **error)
{
    return fetch_regions(cluster, ADMIN_LIST_REGIONS, json_pack("{ss sb}", "table", table, "loads", true), error);
}

json_t *regions_list_files(Cluster *cluster, const char *table, GError **error)
{
    return fetch_regions(cluster, ADMIN_STORE_FILES, json_pack("{ss}", "table", table), error);
}

json_t *regions_with_replicas(const json_t *regions)
{
    json_t *all = json_array();
    json_each (region, regions) {
        json_array_append(all, region);
        json_array_extend(all, json_object_get(region, "replicas"));
    }
    return all;
}

/* A server gives 1 for anything up to 2 MiB. */
guint64 region_bytes(const json_t *region)
{
    gint64 megabytes = json_int(json_object_get(region, "load"), "storefile_size_mb");
    return megabytes > 1 ? (guint64)megabytes << 20 : 0;
}

const json_t *regions_find(const json_t *regions, Bytes key)
{
    size_t low = 0;
    for (size_t high = json_array_size(regions); high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        g_autoptr(GString) start = json_unescaped(json_object_get(json_array_get(regions, middle), "start"));
        *(bytes_compare(bytes_of_buffer(start), key) <= 0 ? &low : &high) = middle;
    }
    return json_array_get(regions, low);
}

json_t *regions_in_transition(Cluster *cluster, const char *table, GError **error)
{
    json_auto_t *all = fetch_regions(cluster, ADMIN_TRANSITIONS, NULL, error);
    json_t *own = all ? json_object() : NULL;
    json_each (region, all) {
        if (text_equal(json_text(region, "table"), table))
            json_object_set(own, json_text(region, "name"), region);
    }
    return own;
}

const char *server_host(const char *server)
{
    g_autofree char *host = server ? g_ascii_strdown(server, (gssize)strcspn(server, ",")) : NULL;
    return g_intern_string(host);
}
