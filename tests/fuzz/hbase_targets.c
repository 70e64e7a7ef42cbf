/* What HBase's servers and ZooKeeper send. */
#include "hbase/cells.h"
#include "hbase/discovery.h"
#include "hbase/message_json.h"
#include "hbase/meta.h"
#include "hbase/peers.h"
#include "hbase/znodes.h"
#include "tests/fuzz/fuzz.h"

#define SERVER "'host,1,2'"
#define REGION "{'region_id': 7, 'table_name': 't', 'start_key': '', 'end_key': ''}"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(HBase, hbase_free)

static HBase *client_of(Bytes peers, GError **error)
{
    world_set_peers(peers);
    return hbase_new(NULL, world_cluster(), error);
}

static GByteArray *put_reply(GByteArray *out, const char *header, const ProtobufCMessageDescriptor *type,
                             const char *reply, Bytes cells)
{
    guint start = wire_begin_frame(out);
    append_delimited(out, &pb__response_header__descriptor, header);
    wire_end_frame(append(append_delimited(out, type, reply), cells), start);
    return out;
}

static bool make_two_calls(HBase *hbase, GError **error)
{
    Pb__GetClusterStatusRequest request = PB__GET_CLUSTER_STATUS_REQUEST__INIT;
    RpcCall call = {"GetClusterStatus", &request, &pb__get_cluster_status_response__descriptor};
    Rpc *rpc = hbase_connection(hbase, &(Address){"host", 1}, SERVICE_MASTER, error);
    guint32 ids[2];
    if (!rpc || !rpc_send(rpc, &call, &ids[0], error) || !rpc_send(rpc, &call, &ids[1], error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(ids) && !*error; i++) {
        pb_auto void *reply = rpc_receive(rpc, ids[i], call.reply, error);
        json_decref(message_to_json(reply));
        json_decref(message_to_standard_json(reply));
    }
    return !*error;
}

static bool run_rpc(Bytes input, GError **error)
{
    g_autoptr(HBase) hbase = client_of(input, error);
    return make_two_calls(hbase, error);
}

static GByteArray *put_two_replies(GByteArray *out, const char *last_header)
{
    const ProtobufCMessageDescriptor *type = &pb__get_cluster_status_response__descriptor;
    const char *status = "{'cluster_status': {'hbase_version': {'version': '2.6.4'}, 'master': " SERVER "}}";
    return put_reply(put_reply(out, "{'call_id': 1}", type, status, (Bytes){}), last_header, type, status, (Bytes){});
}

static void sow_rpc(Seeds *seeds)
{
    seed_good(seeds, put_two_replies(seed_of(""), "{'call_id': 0}"));
    seed_bad(seeds,
             put_two_replies(seed_of(""), "{'call_id': 0, 'exception': {'exception_class_name': 'org.a.Odd', "
                                          "'stack_trace': 'org.a.Odd: no\\n at\\nCaused by: java.B: why'}}"),
             "The cause: why");
    seed_bad(
        seeds,
        put_two_replies(seed_of(""), "{'call_id': -1, 'exception': {'stack_trace': 'Authentication is required'}}"),
        "Kerberos is needed");
}

static bool run_rpc_login(Bytes input, GError **error)
{
    g_autoptr(HBase) hbase = client_of(input, error);
    login_insist_on_kerberos(hbase->reach->login, LOGIN_HBASE);
    return make_two_calls(hbase, error);
}

static GByteArray *put_challenge(GByteArray *out, guint32 status, const char *text)
{
    wire_put_u32(out, status);
    return append_frame(out, bytes_of_string(text));
}

static void sow_rpc_login(Seeds *seeds)
{
    g_autoptr(GByteArray) replies = put_two_replies(seed_of(""), "{'call_id': 0}");
    GByteArray *login = put_challenge(put_challenge(seed_of(""), 0, "more"), 0, "done");
    seed_good(seeds, append_frame(login, bytes_of_array(replies)));
    seed_bad(seeds, append_frame(put_challenge(seed_of(""), 1, "Exception"), bytes_of_string("failed")), "hdfs/host");
}

static void put_cell(GByteArray *out, const char *qualifier, Bytes value)
{
    g_autoptr(GByteArray) key = g_byte_array_new();
    cells_make_key(key, &(Pb__Cell){.row = bytes_of_string("t,,7"),
                                    .family = bytes_of_string("info"),
                                    .qualifier = bytes_of_string(qualifier),
                                    .cell_type = PB__CELL_TYPE__PUT});
    guint start = wire_begin_frame(out);
    wire_put_u32(out, key->len);
    wire_put_u32(out, (guint32)value.len);
    wire_end_frame(append(append(out, bytes_of_array(key)), value), start);
}

GByteArray *row_of_meta(void)
{
    g_autoptr(GByteArray) info = append_message(seed_of("PBUF"), &pb__region_info__descriptor, REGION);
    GByteArray *cells = g_byte_array_new();
    put_cell(cells, "regioninfo", bytes_of_array(info));
    put_cell(cells, "server", bytes_of_string("host:1"));
    put_cell(cells, "serverstartcode", bytes_of_string("12345678"));
    put_cell(cells, "state", bytes_of_string("OPEN"));
    put_cell(cells, "state_0001", bytes_of_string("OPEN"));
    return cells;
}

static bool run_cells(Bytes input, GError **error)
{
    WireReader block = {input};
    g_autoptr(GByteArray) key = g_byte_array_new();
    for (Pb__Cell cell; cells_read(&block, &cell);) {
        cells_make_key(key, &cell);
        g_assert(cell.row.len == 0 || memcmp(key->data, cell.row.data - KEY_ROW_LENGTH, key->len) == 0);
        json_auto_t *shown = cell_to_json(&cell);
        g_autoptr(GString) value = json_unescaped(json_object_get(shown, "value"));
        g_assert(json_text(shown, "type") || bytes_compare(bytes_of_buffer(value), cell.value) == 0);
    }
    return !block.failed || fail(error, ERROR_CORRUPT, "A cell is malformed.");
}

static void sow_cells(Seeds *seeds)
{
    seed_good(seeds, row_of_meta());
}

static bool name_region(HBase *, const Region *region, void *, GError **)
{
    g_free(region_server_name(region));
    return true;
}

static bool run_meta(Bytes input, GError **error)
{
    g_autoptr(HBase) hbase = client_of(input, error);
    hbase->meta = hbase->master = (Address){"host", 1};
    g_autoptr(GPtrArray) regions = meta_list_regions(hbase, "t", error);
    if (!regions || !meta_with_region(hbase, &(RowAction){"t", bytes_of_string("row"), .act = name_region}, error))
        return false;
    return meta_regions_are_whole(regions) || fail(error, ERROR_BUSY, "There is a hole.");
}

static void sow_meta(Seeds *seeds)
{
    const ProtobufCMessageDescriptor *type = &pb__scan_response__descriptor;
    g_autoptr(GByteArray) row = row_of_meta();
    GByteArray *out = put_reply(
        seed_of(""), "{'call_id': 0}", type,
        "{'cells_per_result': [2, 3], 'partial_flag_per_result': [true, true], 'scanner_id': 5}", bytes_of_array(row));
    put_reply(out, "{'call_id': 1}", type, "{'more_results_in_region': false}", (Bytes){});
    seed_good(seeds, put_reply(out, "{'call_id': 2}", type, "{'cells_per_result': [5], 'more_results': false}",
                               bytes_of_array(row)));
}

/* Each query has a session, and so a part, of its own. */
static bool run_zookeeper(Bytes input, GError **error)
{
    g_autoptr(HBase) hbase = client_of(input, error);
    pb_auto Pb__ListReplicationPeersResponse *peers = znodes_list_peers(hbase, error);
    for (size_t i = 0; peers && i < peers->n_peer_desc; i++)
        json_decref(peer_to_json(peers->peer_desc[i]));
    return peers && discover_master(hbase, error) && discover_meta(hbase, error);
}

static GByteArray *put_session(GByteArray *out)
{
    return append_frame(out, (Bytes){37, (guint8[37]){}});
}

/* Takes over the data, which as a list of names has one. */
static void put_answer(GByteArray *out, guint32 call, bool is_list, GByteArray *data)
{
    g_autoptr(GByteArray) owned = data;
    guint start = wire_begin_frame(out);
    wire_put_u32(out, call);
    append(out, (Bytes){12, (guint8[12]){}});
    if (is_list)
        wire_put_u32(out, 1);
    wire_end_frame(append_frame(out, bytes_of_array(owned)), start);
}

static GByteArray *znode_of(const ProtobufCMessageDescriptor *type, const char *json)
{
    return append_message(append_text(append_frame(seed_of("\xFF"), bytes_of_string("writer")), "PBUF"), type, json);
}

static void sow_zookeeper(Seeds *seeds)
{
    GByteArray *out = put_session(seed_of(""));
    put_answer(out, 1, true, seed_of("peer"));
    put_answer(out, 2, false, znode_of(&pb__replication_peer__descriptor, "{'cluster_key': 'zk:2181:/hbase'}"));
    put_answer(out, 3, false, znode_of(&pb__replication_state__descriptor, "{'state': 'ENABLED'}"));
    put_answer(out, 4, false, seed_of("t1:f1,f2; t2"));
    put_answer(put_session(append_text(out, NEXT_PART)), 1, false,
               znode_of(&pb__master__descriptor, "{'master': " SERVER "}"));
    put_answer(put_session(append_text(out, NEXT_PART)), 1, false,
               znode_of(&pb__meta_region_server__descriptor, "{'server': " SERVER "}"));
    seed_good(seeds, out);
}

const Target hbase_targets[] = {
    {"rpc", run_rpc, sow_rpc},    {"rpc_login", run_rpc_login, sow_rpc_login}, {"cells", run_cells, sow_cells},
    {"meta", run_meta, sow_meta}, {"zookeeper", run_zookeeper, sow_zookeeper}, {},
};
