#include "hbase/discovery.h"

#include "base/text.h"

/* Addresses, from a comma-separated list. */
static GArray *parse_servers(const HBase *hbase, const char *list, const char *port_key, const char *default_port,
                             GError **error)
{
    g_autofree char *port_text = site_get(hbase->reach->site, port_key, default_port);
    guint64 port;
    if (!g_ascii_string_to_unsigned(port_text, 10, 0, G_MAXUINT16, &port, NULL))
        return fail_null(error, ERROR_USAGE, "%s is '%s', which is no port.", port_key, port_text);
    g_autoptr(GArray) servers = g_array_new(FALSE, FALSE, sizeof(Address));
    g_auto(GStrv) items = g_strsplit_set(list, ", \t\r\n", -1);
    for (char **item = items; *item; item++) {
        Address address;
        if (!**item)
            continue;
        if (!address_parse(*item, (int)port, &address, error))
            return NULL;
        g_array_append_val(servers, address);
    }
    return g_steal_pointer(&servers);
}

/* This spares ZooKeeper a session, which costs it a write to disk. Any failure leaves the question to ZooKeeper.
 * The clients of HBase 3 go this way alone, and their bootstrap servers may be region servers. */
static void *ask_masters(HBase *hbase, const RpcCall *call)
{
    g_autoptr(GError) ignored = NULL;
    g_autofree char *host = site_get(hbase->reach->site, "hbase.master.hostname", "");
    g_autofree char *named = site_get(hbase->reach->site, "hbase.masters", host);
    g_autofree char *list = site_get(hbase->reach->site, "hbase.client.bootstrap.servers", named);
    g_autoptr(GArray) masters = parse_servers(hbase, list, "hbase.master.port", "16000", &ignored);
    for (guint i = 0; masters && i < masters->len; i++) {
        g_clear_error(&ignored);
        Rpc *rpc = hbase_connection(hbase, &g_array_index(masters, Address, i), SERVICE_REGISTRY, &ignored);
        if (rpc)
            rpc_set_timeout(rpc, MAX(hbase->timeout_seconds / 10, 1));
        void *reply = rpc ? rpc_call(rpc, call, &ignored) : NULL;
        if (reply)
            return reply;
    }
    return NULL;
}

GArray *discover_quorum(const HBase *hbase, GError **error)
{
    g_autofree char *quorum = site_get(hbase->reach->site, "hbase.zookeeper.quorum", "localhost");
    return parse_servers(hbase, quorum, "hbase.zookeeper.property.clientPort", "2181", error);
}

char *discover_znode(const HBase *hbase, const char *child)
{
    g_autofree char *parent = site_get(hbase->reach->site, "zookeeper.znode.parent", "/hbase");
    return g_build_path("/", parent, child, NULL);
}

/* HBase puts 0xFF and a length-prefixed note of the writer before the message. */
Bytes discover_znode_contents(const GByteArray *data)
{
    WireReader reader = {.rest = bytes_of_array(data)};
    if (!wire_get_magic(&reader, "\xFF"))
        return bytes_of_array(data);
    wire_get_bytes(&reader, wire_get_u32(&reader));
    return reader.failed ? (Bytes){} : reader.rest;
}

/* A member hangs up on its clients while the quorum elects a leader, which is worth waiting for. */
static void *ask_member(HBase *hbase, const GArray *members, ZooKeeperQuery *query, const void *context, GError **error)
{
    int share = MAX(hbase->timeout_seconds / (int)members->len, 1);
    g_autoptr(ZooKeeper) zookeeper =
        zookeeper_open(hbase->reach, &g_array_index(members, Address, hbase->quorum_member), share, error);
    void *result = zookeeper ? query(zookeeper, context, error) : NULL;
    hbase->has_connected |=
        result || error_is(*error, ERROR_NOT_FOUND) || (members->len > 1 && error_is(*error, ERROR_LOST));
    return result;
}

void *discover_in_zookeeper(HBase *hbase, ZooKeeperQuery *query, const void *context, GError **error)
{
    g_autoptr(GArray) members = discover_quorum(hbase, error);
    if (!members)
        return NULL;
    if (members->len == 0)
        return fail_null(error, ERROR_USAGE, "hbase.zookeeper.quorum names no host.");
    void *result;
    for (guint tried = 1;
         !(result = ask_member(hbase, members, query, context, error)) && error_traits(*error)->passing; tried++) {
        hbase->quorum_member = (hbase->quorum_member + 1) % members->len;
        if (tried == members->len) {
            if (tried > 1)
                g_prefix_error(error, "None of ZooKeeper's %u members answers. ", tried);
            break;
        }
        g_clear_error(error);
    }
    if (error_is(*error, ERROR_NOT_FOUND))
        error_set(error, ERROR_BUSY, "%s Is HBase running, and is zookeeper.znode.parent right?", (*error)->message);
    else if (error_is(*error, ERROR_LOST))
        (*error)->code = ERROR_UNREACHABLE; /* whatever was to be asked of HBase has not been sent */
    if (error_is(*error, ERROR_UNREACHABLE))
        error_append(error, "Is cluster %s running?", json_text(hbase->reach->settings, "name"));
    return result;
}

static void *read_znode(ZooKeeper *zookeeper, const void *path, GError **error)
{
    return zookeeper_read(zookeeper, path, error);
}

static void *ask_zookeeper(HBase *hbase, const char *child, const ProtobufCMessageDescriptor *type, GError **error)
{
    g_autofree char *path = discover_znode(hbase, child);
    g_autoptr(GByteArray) data = discover_in_zookeeper(hbase, read_znode, path, error);
    void *message = data ? wire_unpack_magic(type, discover_znode_contents(data)) : NULL;
    if (data && !message)
        error_set(error, ERROR_FAILED, "The znode %s does not hold what HBase writes there.", path);
    return message;
}

static void *list_znode(ZooKeeper *zookeeper, const void *path, GError **error)
{
    return zookeeper_list(zookeeper, path, error);
}

bool discover_has_backup(HBase *hbase)
{
    g_autoptr(GError) ignored = NULL;
    g_autofree char *child = site_get(hbase->reach->site, "zookeeper.znode.backup.masters", "backup-masters");
    g_autofree char *path = discover_znode(hbase, child);
    g_autoptr(GPtrArray) backups = discover_in_zookeeper(hbase, list_znode, path, &ignored);
    return backups && backups->len > 0;
}

static bool take_address(const Pb__ServerName *server, Address *address)
{
    *address = address_of(server->host_name, (int)server->port);
    return true;
}

bool discover_master(HBase *hbase, GError **error)
{
    Pb__GetActiveMasterRequest request = PB__GET_ACTIVE_MASTER_REQUEST__INIT;
    pb_auto Pb__GetActiveMasterResponse *reply =
        ask_masters(hbase, &(RpcCall){"GetActiveMaster", &request, &pb__get_active_master_response__descriptor});
    if (reply && reply->server_name)
        return take_address(reply->server_name, &hbase->master);
    pb_auto Pb__Master *znode = ask_zookeeper(hbase, "master", &pb__master__descriptor, error);
    return znode && take_address(znode->master, &hbase->master);
}

bool discover_meta(HBase *hbase, GError **error)
{
    Pb__GetMetaRegionLocationsRequest request = PB__GET_META_REGION_LOCATIONS_REQUEST__INIT;
    pb_auto Pb__GetMetaRegionLocationsResponse *reply = ask_masters(
        hbase, &(RpcCall){"GetMetaRegionLocations", &request, &pb__get_meta_region_locations_response__descriptor});
    for (size_t i = 0; reply && i < reply->n_meta_locations; i++) {
        const Pb__RegionLocation *location = reply->meta_locations[i];
        if (location->region_info->replica_id == 0 && location->server_name)
            return take_address(location->server_name, &hbase->meta);
    }
    pb_auto Pb__MetaRegionServer *znode =
        ask_zookeeper(hbase, "meta-region-server", &pb__meta_region_server__descriptor, error);
    return znode && take_address(znode->server, &hbase->meta);
}
