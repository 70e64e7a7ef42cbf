/* Operations that have the master close, open, move, merge, split and truncate regions. */
#include "admin/find.h"
#include "admin/servers.h"
#include "base/text.h"
#include "hbase/regions.pb-c.h"

/* Each move holds one of the master's handlers, of which there are 30 by default. */
enum { MAX_MOVES = 16 };

static Pb__RegionSpecifier *specify(const char *encoded, GError **error)
{
    if (!name_is_encoded_region(encoded))
        return fail_null(error, ERROR_USAGE, "'%.100s' is not the encoded name of a region.", encoded);
    Pb__RegionSpecifier *specifier = wire_new(&pb__region_specifier__descriptor);
    specifier->type = PB__REGION_SPECIFIER__TYPE__ENCODED_REGION_NAME;
    specifier->value = wire_own_bytes(bytes_of_string(encoded));
    return specifier;
}

static Pb__AssignsRequest *specify_all(const json_t *input, GError **error)
{
    pb_auto Pb__AssignsRequest *request = wire_new(&pb__assigns_request__descriptor);
    json_each (encoded, json_object_get(input, "regions")) {
        Pb__RegionSpecifier *specifier = specify(json_string_value(encoded), error);
        if (!specifier)
            return NULL;
        wire_append(request, region, specifier);
    }
    return g_steal_pointer(&request);
}

/* The master leaves a region that it does not know out of its reply, and answers -1 for one that it refuses. So
 * this gives only how many it accepted, and the caller watches their states. */
static json_t *start_transitions(HBase *hbase, const char *method, const json_t *input, GError **error)
{
    pb_auto Pb__AssignsRequest *request = specify_all(input, error);
    RpcCall call = {method, request, &pb__assigns_response__descriptor};
    pb_auto Pb__AssignsResponse *reply =
        request ? hbase_call_master_for(hbase, SERVICE_HBCK, &call, EFFECT_REPEATABLE, error) : NULL;
    json_int_t accepted = 0;
    for (size_t i = 0; reply && i < reply->n_pid; i++)
        accepted += (gint64)reply->pid[i] > 0;
    return reply ? json_pack("{sI}", "accepted", accepted) : NULL;
}

json_t *handle_close_regions(HBase *hbase, const json_t *input, GError **error)
{
    return start_transitions(hbase, "Unassigns", input, error);
}

json_t *handle_open_regions(HBase *hbase, const json_t *input, GError **error)
{
    return start_transitions(hbase, "Assigns", input, error);
}

static bool send_move(Rpc *rpc, const char *encoded, const char *server, guint32 *id, GError **error)
{
    pb_auto Pb__ServerName *destination = name_parse_server(server, error);
    pb_auto Pb__RegionSpecifier *specifier = destination ? specify(encoded, error) : NULL;
    Pb__MoveRegionRequest request = PB__MOVE_REGION_REQUEST__INIT;
    request.region = specifier;
    request.dest_server_name = destination;
    return specifier && rpc_send(rpc, &(RpcCall){"MoveRegion", &request}, id, error);
}

/* Takes a map from encoded names to servers, makes the moves all at once, and gives the first one's failure. */
json_t *handle_move_regions(HBase *hbase, const json_t *input, GError **error)
{
    json_t *moves = json_object_get(input, "moves");
    if (json_object_size(moves) > MAX_MOVES)
        return fail_null(error, ERROR_USAGE, "At most %d regions can be moved in one request.", MAX_MOVES);
    json_auto_t *found_master = handle_cluster(hbase, NULL, error);
    Rpc *rpc = found_master ? hbase_connection(hbase, &hbase->master, SERVICE_MASTER, error) : NULL;
    if (!rpc)
        return NULL;
    rpc_set_timeout(rpc, servers_patience(hbase, input));
    guint32 ids[MAX_MOVES];
    size_t sent = 0;
    const char *encoded;
    json_t *server;
    json_object_foreach (moves, encoded, server) {
        if (!*error && send_move(rpc, encoded, json_string_value(server), &ids[sent], error))
            sent++;
    }
    for (size_t i = 0; i < sent; i++) {
        g_autoptr(GError) later = NULL;
        wire_free_message(rpc_receive(rpc, ids[i], &pb__move_region_response__descriptor, *error ? &later : error));
    }
    return *error ? NULL : json_object();
}

/* Unlike the calls above, these have the master check the region's state, and answer when the region has arrived. */
json_t *handle_change_assignment(HBase *hbase, const json_t *input, GError **error)
{
    const char *action = json_text(input, "action");
    bool moves = text_equal(action, "move");
    if (!moves && (json_text(input, "server") || (!text_equal(action, "assign") && !text_equal(action, "unassign"))))
        return fail_null(error, ERROR_USAGE, "The action is assign, unassign or move, and only a move takes a server.");
    json_auto_t *server = json_text(input, "server") ? servers_choose(hbase, "live", input, error) : NULL;
    region_auto Region *region = *error ? NULL : find_region(hbase, input, error);
    if (!region)
        return NULL;
    json_t *name = moves ? json_string(region->encoded) : json_escaped(bytes_of_buffer(region->name));
    const char *other = text_equal(action, "assign") ? "AssignRegion" : "UnassignRegion";
    JsonCall call = {moves ? "MoveRegion" : other, &pb__move_region_request__descriptor,
                     &pb__move_region_response__descriptor,
                     json_pack("{so sO*}", "region", name, "dest_server_name", json_array_get(server, 0))};
    return servers_await_master(hbase, input, &call, error);
}

json_t *handle_truncate_region(HBase *hbase, const json_t *input, GError **error)
{
    region_auto Region *region = find_region(hbase, input, error);
    if (!region)
        return NULL;
    /* The master does not check this. */
    if (region->info->replica_id > 0)
        return fail_null(error, ERROR_USAGE, "Region %s is a replica. Truncate its primary.", region->encoded);
    Pb__TruncateRegionRequest request = PB__TRUNCATE_REGION_REQUEST__INIT;
    request.region_info = region->info;
    SET_NONCE(request, input);
    return start_procedure(hbase, "TruncateRegion", &request, error);
}

json_t *handle_merge_regions(HBase *hbase, const json_t *input, GError **error)
{
    pb_auto Pb__AssignsRequest *named = specify_all(input, error);
    if (!named)
        return NULL;
    Pb__MergeTableRegionsRequest request = PB__MERGE_TABLE_REGIONS_REQUEST__INIT;
    request.n_region = named->n_region;
    request.region = named->region;
    request.forcible = json_flag(input, "force");
    SET_NONCE(request, input);
    return start_procedure(hbase, "MergeTableRegions", &request, error);
}

static bool copy_region_info(HBase *, const Region *region, void *info, GError **)
{
    *(Pb__RegionInfo **)info = wire_copy(region->info);
    return true;
}

/* Splits the region that begins at "start", or else the one that holds the key, unless the key is a boundary already.
 * With no key, the region's server chooses one. */
json_t *handle_split_region(HBase *hbase, const json_t *input, GError **error)
{
    const json_t *start = json_object_get(input, "start");
    if (!start && !json_object_get(input, "key"))
        return fail_null(error, ERROR_USAGE, "Give a key, or the start of a region.");
    g_autoptr(GString) key = json_unescaped(json_object_get(input, "key"));
    g_autoptr(GString) row = json_unescaped(start ? start : json_object_get(input, "key"));
    pb_auto Pb__RegionInfo *info = NULL;
    RowAction action = {json_text(input, "table"), bytes_of_buffer(row), false, EFFECT_READS, copy_region_info, &info};
    g_hash_table_remove(hbase->region_cache, action.table);
    if (!meta_with_region(hbase, &action, error))
        return NULL;
    bool at_boundary = bytes_compare(info->start_key, action.row) == 0;
    if (start && !at_boundary)
        return fail_null(error, ERROR_NOT_FOUND, "No region of %s starts at '%.200s'.", action.table,
                         json_string_value(start));
    if (!start && at_boundary)
        return json_object();
    Pb__SplitTableRegionRequest request = PB__SPLIT_TABLE_REGION_REQUEST__INIT;
    request.region_info = info;
    request.has_split_row = key->len > 0;
    request.split_row = bytes_of_buffer(key);
    SET_NONCE(request, input);
    return start_procedure(hbase, "SplitRegion", &request, error);
}
