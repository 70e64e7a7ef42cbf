/* What the gateway tells of the cluster, its region servers and a table's regions. */
#include "admin/find.h"
#include "admin/gateway/handlers.h"

/* A RegionLoad's names, and the gateway's. */
static const char *const figures[][2] = {
    {"stores", "stores"},
    {"storefiles", "storefiles"},
    {"storefile_size_mb", "storefileSizeMB"},
    {"mem_store_size_mb", "memStoreSizeMB"},
    {"mem_store_size_mb", "memstoreSizeMB"},
    {"storefile_index_size_kb", "storefileIndexSizeKB"},
    {"read_requests_count", "readRequestsCount"},
    {"write_requests_count", "writeRequestsCount"},
    {"root_index_size_kb", "rootIndexSizeKB"},
    {"total_static_index_size_kb", "totalStaticIndexSizeKB"},
    {"total_static_bloom_size_kb", "totalStaticBloomSizeKB"},
    {"total_compacting_kvs", "totalCompactingKVs"},
    {"current_compacted_kvs", "currentCompactedKVs"},
};

/* Older gateways give the version as a bare string. */
json_t *gateway_cluster(Remote *remote, const json_t *, GError **error)
{
    json_auto_t *reply = gateway_request(remote, &(GatewayRequest){"GET", NULL, "/version/cluster"}, error);
    const char *version = json_is_string(reply) ? json_string_value(reply) : json_text(reply, "Version");
    return reply ? json_pack("{so}", "version", json_valid_string(version)) : NULL;
}

static json_t *load_of(const json_t *region)
{
    g_autoptr(GString) name = gateway_decode(json_object_get(region, "name"));
    json_t *load = json_pack("{so}", "name", json_escaped(bytes_of_buffer(name)));
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        json_object_set(load, figures[i][0], json_object_get(region, figures[i][1]));
    return load;
}

/* "HOST,PORT," for HOST:PORT. */
static char *start_of_name(const json_t *address)
{
    char *name = g_strconcat(json_is_string(address) ? json_string_value(address) : "", ",", NULL);
    char *colon = strrchr(name, ':');
    if (colon)
        *colon = ',';
    return name;
}

static json_t *server_of(const json_t *node)
{
    g_autofree char *start = start_of_name(json_object_get(node, "name"));
    json_t *loads = json_array();
    json_each (region, json_object_get(node, "Region"))
        json_array_append_new(loads, load_of(region));
    return json_pack("{so sI sI so}", "name", json_sprintf("%s%" G_GINT64_FORMAT, start, json_int(node, "startCode")),
                     "used_heap_mb", json_int(node, "heapSizeMB"), "max_heap_mb", json_int(node, "maxHeapSizeMB"),
                     "regions", loads);
}

/* {"servers", "dead_servers"} */
static json_t *fetch_servers(Remote *remote, GError **error)
{
    json_auto_t *reply = gateway_request(remote, &(GatewayRequest){"GET", NULL, "/status/cluster"}, error);
    if (!reply)
        return NULL;
    json_t *live = json_array();
    json_each (node, json_object_get(reply, "LiveNodes"))
        json_array_append_new(live, server_of(node));
    json_sort_by(live, "name");
    json_t *dead = json_array();
    json_each (name, json_object_get(reply, "DeadNodes"))
        json_array_append_new(dead, json_valid_string(json_string_value(name)));
    return json_pack("{so so}", "servers", live, "dead_servers", dead);
}

json_t *gateway_status(Remote *remote, const json_t *input, GError **error)
{
    json_auto_t *status = gateway_cluster(remote, input, error);
    return status && json_object_update_new(status, fetch_servers(remote, error)) == 0 ? json_incref(status) : NULL;
}

/* The loads of a table's regions, by name. */
static json_t *loads_of(const json_t *status, const char *table)
{
    g_autofree char *printed = bytes_escape(bytes_of_string(table));
    g_autofree char *prefix = g_strconcat(printed, ",", NULL);
    json_t *loads = json_object();
    json_each (server, json_object_get(status, "servers")) {
        json_each (load, json_object_get(server, "regions")) {
            if (g_str_has_prefix(json_text(load, "name"), prefix))
                json_object_set(loads, json_text(load, "name"), load);
        }
    }
    return loads;
}

bool gateway_has_open_region(Remote *remote, const char *table, GError **error)
{
    json_auto_t *status = fetch_servers(remote, error);
    json_auto_t *loads = loads_of(status, table);
    return json_object_size(loads) > 0;
}

static const char *whole_name(const json_t *status, const json_t *address)
{
    g_autofree char *start = start_of_name(address);
    json_each (server, json_object_get(status, "servers")) {
        if (g_str_has_prefix(json_text(server, "name"), start))
            return json_text(server, "name");
    }
    return "";
}

/* The gateway's own name for the region has lost the bytes that are not text, so it is made anew. */
static json_t *region_of(const char *table, const json_t *listed, size_t replica, const json_t *status)
{
    g_autoptr(GString) start = gateway_decode(json_object_get(listed, "startKey"));
    g_autoptr(GString) end = gateway_decode(json_object_get(listed, "endKey"));
    Pb__TableName table_name = name_split_table(table);
    Pb__RegionInfo info = PB__REGION_INFO__INIT;
    info.table_name = &table_name;
    info.start_key = bytes_of_buffer(start);
    info.region_id = (guint64)json_int(listed, "id");
    info.replica_id = (int)replica;
    bool is_meta = text_equal(table, META_TABLE) && replica == 0;
    g_autoptr(GString) name = is_meta ? g_string_new(META_TABLE ",,1") : name_of_region(&info);
    char encoded[ENCODED_NAME_LENGTH + 1];
    name_encode_region(&info, encoded);
    json_t *region = json_pack("{so ss ss}", "name", json_escaped(bytes_of_buffer(name)), "encoded",
                               is_meta ? META_ENCODED_NAME : encoded, "server",
                               whole_name(status, json_object_get(listed, "location")));
    if (replica == 0)
        json_object_update_new(region,
                               json_pack("{sI so so}", "id", json_int(listed, "id"), "start",
                                         json_escaped(info.start_key), "end", json_escaped(bytes_of_buffer(end))));
    return region;
}

/* The gateway lists a region once more for each of its replicas. */
json_t *gateway_list_regions(Remote *remote, const json_t *input, GError **error)
{
    const char *table = json_text(input, "table");
    json_auto_t *listed = gateway_fetch_list(remote, table, "/regions", "Region", error);
    if (!listed)
        return gateway_explain(remote, input, error);
    json_auto_t *status = fetch_servers(remote, error);
    json_auto_t *loads = json_flag(input, "loads") ? loads_of(status, table) : NULL;
    json_auto_t *regions = json_array();
    json_t *primary = NULL;
    json_each (item, listed) {
        const json_t *before = item_index ? json_array_get(listed, item_index - 1) : NULL;
        if (before && json_equal(json_object_get(before, "name"), json_object_get(item, "name")) &&
            json_equal(json_object_get(before, "startKey"), json_object_get(item, "startKey"))) {
            json_object_update_missing_new(primary, json_pack("{s[]}", "replicas"));
            json_t *replicas = json_object_get(primary, "replicas");
            json_array_append_new(replicas, region_of(table, item, json_array_size(replicas) + 1, status));
            continue;
        }
        primary = region_of(table, item, 0, status);
        json_object_set(primary, "load", json_object_get(loads, json_text(primary, "name")));
        json_array_append_new(regions, primary);
    }
    return status ? json_pack("{sO}", "regions", regions) : NULL;
}

/* The gateway alters a disabled table, so a region has the new schema as soon as it is on a live server. */
json_t *gateway_alter_progress(Remote *remote, const json_t *input, GError **error)
{
    json_auto_t *listed = gateway_list_regions(remote, input, error);
    const json_t *regions = json_object_get(listed, "regions");
    int pending = 0;
    json_each (region, regions)
        pending += !*json_text(region, "server");
    return listed ? json_pack("{sI si}", "regions", (json_int_t)json_array_size(regions), "pending", pending) : NULL;
}
