/* Operations that describe regions, from hbase:meta and straight from their servers. */
#include "admin/find.h"
#include "admin/handlers.h"
#include "base/text.h"
#include "hbase/regions.pb-c.h"
#include "hbase/sweep.h"

/* HBase 1 has only the figures that the master last heard, and says nothing there of compactions. */
static void add_reported_loads(HBase *hbase, const Address *server, json_t *loads, GError **error)
{
    g_autofree char *prefix = g_strdup_printf("%s,%d,", server->host, server->port);
    json_auto_t *status = handle_status(hbase, NULL, error);
    json_each (live, json_object_get(status, "servers")) {
        json_each (load, g_str_has_prefix(json_text(live, "name"), prefix) ? json_object_get(live, "regions") : NULL) {
            g_autoptr(GError) moved = NULL;
            JsonCall call = {.request = &pb__get_region_info_request__descriptor,
                             .fields =
                                 json_pack("{ss sb}", "region", json_text(load, "name"), "compaction_state", true)};
            pb_auto void *request = call_make_request(&call, &moved);
            RpcCall rpc = {"GetRegionInfo", request, &pb__get_region_info_response__descriptor};
            pb_auto Pb__GetRegionInfoResponse *info =
                request ? hbase_call(hbase, server, SERVICE_ADMIN, &rpc, &moved) : NULL;
            if (!info)
                continue;
            json_object_update_new(load,
                                   json_pack("{si sb}", "compaction_state", info->compaction_state, "late", true));
            json_object_set(loads, json_text(load, "name"), load);
        }
    }
}

/* Adds a server's loads, for one table or with NULL for all, by region name. One that does not answer adds none. */
static void fetch_loads(HBase *hbase, const Address *server, Pb__TableName *table, json_t *loads)
{
    g_autoptr(GError) ignored = NULL;
    Pb__GetRegionLoadRequest request = PB__GET_REGION_LOAD_REQUEST__INIT;
    request.table_name = table;
    RpcCall call = {"GetRegionLoad", &request, &pb__get_region_load_response__descriptor};
    pb_auto Pb__GetRegionLoadResponse *reply = hbase_call(hbase, server, SERVICE_ADMIN, &call, &ignored);
    if (error_forgive(&ignored, ERROR_UNSUPPORTED))
        add_reported_loads(hbase, server, loads, &ignored);
    for (size_t i = 0; reply && i < reply->n_region_loads; i++) {
        json_t *load = region_load_to_json(reply->region_loads[i]);
        json_object_set_new(loads, json_text(load, "name"), load);
    }
}

/* Straight from the servers, where the master's figures are some seconds old. Only those that it lists are called. */
json_t *handle_server_loads(HBase *hbase, const json_t *input, GError **error)
{
    json_auto_t *live = list_live_servers(hbase, error);
    const json_t *wanted = json_object_get(input, "servers");
    json_t *by_server = live ? json_object() : NULL;
    json_each (item, live) {
        const char *name = json_string_value(item);
        g_auto(GStrv) parts = g_strsplit(name, ",", 3);
        g_autoptr(GError) ignored = NULL;
        Address address;
        if ((wanted && !json_has_string(wanted, name)) || g_strv_length(parts) != 3 ||
            !address_parse(parts[0], (int)g_ascii_strtoll(parts[1], NULL, 10), &address, &ignored))
            continue;
        json_object_set_new(by_server, name, json_object());
        fetch_loads(hbase, &address, NULL, json_object_get(by_server, name));
    }
    return live ? json_pack("{so}", "servers", by_server) : NULL;
}

static json_t *replica_to_json(const Region *region)
{
    g_autofree char *server = region->server.port ? region_server_name(region) : NULL;
    return json_pack("{so ss so so sI}", "name", json_escaped(bytes_of_buffer(region->name)), "encoded",
                     region->encoded, "server", json_valid_string(server), "state", json_valid_string(region->state),
                     "sequence", (json_int_t)region->sequence);
}

static json_t *region_to_json(const Region *region)
{
    json_t *replicas = region->replicas ? json_array() : NULL;
    for (guint i = 0; replicas && i < region->replicas->len; i++)
        json_array_append_new(replicas, replica_to_json(region->replicas->pdata[i]));
    json_t *result = replica_to_json(region);
    json_object_update_new(result, json_pack("{sI so so so*}", "id", (json_int_t)region->info->region_id, "start",
                                             json_escaped(region->info->start_key), "end",
                                             json_escaped(region->info->end_key), "replicas", replicas));
    return result;
}

json_t *handle_list_regions(HBase *hbase, const json_t *input, GError **error)
{
    const char *table = json_text(input, "table");
    g_autoptr(GPtrArray) regions = meta_list_regions(hbase, table, error);
    if (!regions || (regions->len == 0 && !meta_require_serving(hbase, table, error)))
        return NULL;
    json_auto_t *loads = json_object();
    g_autoptr(GHashTable) asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *list = json_array();
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = regions->pdata[i];
        json_t *item = region_to_json(region);
        const char *server = json_text(item, "server");
        if (json_flag(input, "loads") && server && g_hash_table_add(asked, g_strdup(server)))
            fetch_loads(hbase, &region->server, region->info->table_name, loads);
        json_object_set(item, "load", json_object_get(loads, json_text(item, "name")));
        json_array_append_new(list, item);
    }
    return json_pack("{so}", "regions", list);
}

json_t *handle_find_region(HBase *hbase, const json_t *input, GError **error)
{
    region_auto Region *region = find_region(hbase, input, error);
    if (!region)
        return NULL;
    json_t *result = region_to_json(region);
    json_object_set_new(result, "table", message_to_json(region->info->table_name));
    json_object_set_new(result, "replica", json_integer(region->info->replica_id));
    return result;
}

typedef struct {
    const char *only;
    json_t *by_region;
} Listing;

static bool is_listed(void *context, const Region *region)
{
    const char *only = ((Listing *)context)->only;
    return !only || text_equal(only, region->encoded);
}

/* Each is given as FAMILY/NAME. */
static void add_files(void *context, const Region *region, const void *message)
{
    const Pb__GetStoreFileResponse *reply = message;
    json_t *names = json_array();
    for (size_t i = 0; i < reply->n_store_file; i++) {
        const char *path = reply->store_file[i];
        const char *name = strrchr(path, '/');
        const char *family = name ? g_strrstr_len(path, name - path, "/") : NULL;
        json_array_append_new(names, json_valid_string(family ? family + 1 : path));
    }
    json_object_set_new(((Listing *)context)->by_region, region->encoded, names);
}

json_t *handle_store_files(HBase *hbase, const json_t *input, GError **error)
{
    json_auto_t *by_region = json_object();
    Pb__GetStoreFileRequest request = PB__GET_STORE_FILE_REQUEST__INIT;
    Sweep sweep = {
        .table = json_text(input, "table"),
        .call = {"GetStoreFile", &request, &pb__get_store_file_response__descriptor},
        .specifier = &request.region,
        .visit = add_files,
        .wanted = is_listed,
        .context = &(Listing){json_text(input, "region"), by_region},
        .timeout_seconds = hbase->timeout_seconds,
    };
    return sweep_regions(hbase, &sweep, error) ? json_pack("{sO}", "regions", by_region) : NULL;
}
