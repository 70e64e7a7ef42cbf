/* Operations on replication peers. */
#include "admin/handlers.h"
#include "base/text.h"
#include "hbase/replication.pb-c.h"

static bool may_take(const Pb__ReplicationPeer *peer, const char *table)
{
    for (size_t i = 0; i < peer->n_namespaces; i++) {
        if (bytes_compare(peer->namespaces[i], name_split_table(table).namespace_) == 0)
            return true;
    }
    for (size_t i = 0; i < peer->n_table_cfs; i++) {
        g_autofree char *named =
            peer->table_cfs[i]->table_name ? name_join_table(peer->table_cfs[i]->table_name) : NULL;
        if (text_equal(named, table))
            return true;
    }
    return peer->replicate_all || !peer->has_replicate_all;
}

/* The ids of the peers that may get a table's edits, if its families have a replication scope. */
json_t *handle_list_peers(HBase *hbase, const json_t *input, GError **error)
{
    Pb__ListReplicationPeersRequest request = PB__LIST_REPLICATION_PEERS_REQUEST__INIT;
    RpcCall call = {"ListReplicationPeers", &request, &pb__list_replication_peers_response__descriptor};
    pb_auto Pb__ListReplicationPeersResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    if (!reply)
        return NULL;
    json_t *peers = json_array();
    for (size_t i = 0; i < reply->n_peer_desc; i++) {
        const Pb__ReplicationPeerDescription *peer = reply->peer_desc[i];
        if (!text_equal(peer->id, "region_replica_replication") && may_take(peer->config, json_text(input, "table")))
            json_array_append_new(peers, json_valid_string(peer->id));
    }
    return json_pack("{so}", "peers", peers);
}
