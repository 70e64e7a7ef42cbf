#include "hbase/znodes.h"

#include "base/text.h"
#include "hbase/discovery.h"

/* A znode that is not there reads as empty. */
static void *read_if_there(ZooKeeper *zookeeper, const void *path, GError **error)
{
    GByteArray *data = zookeeper_read(zookeeper, path, error);
    return data || !error_forgive(error, ERROR_NOT_FOUND) ? data : g_byte_array_new();
}

static char *path_below(const HBase *hbase, const char *setting, const char *usual, const char *rest)
{
    g_autofree char *folder = site_get(hbase->reach->site, setting, usual);
    g_autofree char *child = g_build_path("/", folder, rest, NULL);
    return discover_znode(hbase, child);
}

/* An enabled table need not have a znode, and one that has been dropped may keep its own. */
const char *znodes_table_state(HBase *hbase, const char *table, GError **error)
{
    Pb__TableName name = name_split_table(table);
    g_autofree char *plain = name_join_table(&name);
    g_autofree char *path = path_below(hbase, "zookeeper.znode.tableEnableDisable", "table", plain);
    g_autoptr(GByteArray) data = discover_in_zookeeper(hbase, read_if_there, path, error);
    Pb__GetTableDescriptorsRequest request = PB__GET_TABLE_DESCRIPTORS_REQUEST__INIT;
    request.n_table_names = 1;
    request.table_names = (Pb__TableName *[]){&name};
    request.include_sys_tables = true;
    RpcCall call = {"GetTableDescriptors", &request, &pb__get_table_descriptors_response__descriptor};
    pb_auto Pb__GetTableDescriptorsResponse *found = data ? hbase_call_master(hbase, &call, EFFECT_READS, error) : NULL;
    if (!found || found->n_table_schema == 0)
        return found || error_forgive(error, ERROR_NOT_FOUND) ? "ABSENT" : NULL;
    Bytes contents = discover_znode_contents(data);
    pb_auto Pb__TableState *state = wire_unpack_magic(&pb__table_state__descriptor, contents);
    if (!state && contents.len > 0)
        return fail_null(error, ERROR_FAILED, "The znode %s does not hold a table's state.", path);
    return state ? wire_enum_name(&pb__table_state__state__descriptor, (int)state->state) : "ENABLED";
}

static GByteArray *read_below(ZooKeeper *zookeeper, const char *parent, const char *name, GError **error)
{
    g_autofree char *path = g_build_path("/", parent, name, NULL);
    return *error ? NULL : read_if_there(zookeeper, path, error);
}

/* The text is as in "t1:f1,f2; t2". HBase 1.2 itself takes the first colon as the end of the table. */
static void add_tables(Pb__ReplicationPeer *peer, Bytes list)
{
    g_autofree char *text = bytes_to_string(list);
    g_auto(GStrv) items = g_strsplit(text, ";", -1);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) parts = g_strsplit(g_strstrip(*item), ":", 2);
        if (!parts[0])
            continue;
        Pb__TableName name = name_split_table(g_strstrip(parts[0]));
        Pb__TableCF *chosen = wire_new(&pb__table_cf__descriptor);
        chosen->table_name = wire_copy(&name);
        g_auto(GStrv) families = g_strsplit(parts[1] ? parts[1] : "", ",", -1);
        chosen->families = g_new(Bytes, g_strv_length(families));
        for (char **family = families; *family; family++)
            chosen->families[chosen->n_families++] = wire_own_bytes(bytes_of_string(g_strstrip(*family)));
        wire_append(peer, table_cfs, chosen);
    }
    peer->has_replicate_all = true;
    peer->replicate_all = peer->n_table_cfs == 0;
}

static Pb__ReplicationPeerDescription *read_peer(ZooKeeper *zookeeper, const char *peers, const char *id,
                                                 GError **error)
{
    g_autofree char *path = g_build_path("/", peers, id, NULL);
    g_autoptr(GByteArray) config = read_below(zookeeper, peers, id, error);
    g_autoptr(GByteArray) state = read_below(zookeeper, path, "peer-state", error);
    g_autoptr(GByteArray) tables = read_below(zookeeper, path, "tableCFs", error);
    if (!tables)
        return NULL;
    pb_auto Pb__ReplicationPeerDescription *peer = wire_new(&pb__replication_peer_description__descriptor);
    peer->id = g_strdup(id);
    peer->config = wire_unpack_magic(&pb__replication_peer__descriptor, discover_znode_contents(config));
    peer->state = wire_unpack_magic(&pb__replication_state__descriptor, discover_znode_contents(state));
    if (!peer->config || !peer->state)
        return fail_null(error, ERROR_FAILED, "A znode in %s does not hold a replication peer.", peers);
    add_tables(peer->config, discover_znode_contents(tables));
    return g_steal_pointer(&peer);
}

static void *read_peers(ZooKeeper *zookeeper, const void *path, GError **error)
{
    pb_auto Pb__ListReplicationPeersResponse *all = wire_new(&pb__list_replication_peers_response__descriptor);
    g_autoptr(GPtrArray) ids = zookeeper_list(zookeeper, path, error);
    for (guint i = 0; ids && i < ids->len; i++) {
        Pb__ReplicationPeerDescription *peer = read_peer(zookeeper, path, ids->pdata[i], error);
        if (!peer)
            return NULL;
        wire_append(all, peer_desc, peer);
    }
    return ids || error_forgive(error, ERROR_NOT_FOUND) ? g_steal_pointer(&all) : NULL;
}

Pb__ListReplicationPeersResponse *znodes_list_peers(HBase *hbase, GError **error)
{
    g_autofree char *path = path_below(hbase, "zookeeper.znode.replication", "replication", "peers");
    return discover_in_zookeeper(hbase, read_peers, path, error);
}
