#include "replication/peers/peers.h"

#include "admin/fetch.h"
#include "base/text.h"
#include "hbase/cluster_key.h"
#include "hbase/peers.h"

json_t *peers_list(Cluster *cluster, GError **error)
{
    return admin_fetch(cluster, ADMIN_DESCRIBE_PEERS, NULL, "peers", error);
}

json_t *peers_find(Cluster *cluster, const char *id, GError **error)
{
    json_auto_t *peers = peers_list(cluster, error);
    json_t *peer = json_find(peers, "id", id);
    return peer || !peers ? json_incref(peer) : fail_null(error, ERROR_NOT_FOUND, "Unknown peer %.255s!", id);
}

bool peers_switch(Cluster *cluster, const char *id, bool enabled, GError **error)
{
    return admin_do(cluster, ADMIN_SWITCH_PEER, json_pack("{ss sb}", "id", id, "enabled", enabled), error) ||
           error_forgive(error, ERROR_EXISTS);
}

json_t *peers_key_of(Cluster *cluster, GError **error)
{
    return admin_fetch(cluster, ADMIN_CLUSTER_KEY, NULL, "cluster_key", error);
}

/* A peer with an endpoint of its own may have any key, and sends the edits somewhere else. */
bool peer_leads_to(const json_t *peer, const json_t *key)
{
    const char *endpoint = json_text(peer, "endpoint");
    return (!endpoint || g_str_has_suffix(endpoint, ".HBaseInterClusterReplicationEndpoint")) &&
           cluster_key_is_same(json_text(peer, "cluster_key"), json_string_value(key));
}

bool peers_check_none_feeds(Cluster *source, Cluster *target, const char *table, GError **error)
{
    json_auto_t *schema = admin_table_schema(source, table, error);
    if (!schema || scopes_are(schema, "0"))
        return schema || error_forgive(error, ERROR_NOT_FOUND);
    json_auto_t *peers = peers_list(source, error);
    json_auto_t *key = json_array_size(peers) > 0 ? peers_key_of(target, error) : NULL;
    json_each (peer, key ? peers : NULL) {
        if (json_flag(peer, "enabled") && peer_takes(peer, table, NULL) && peer_leads_to(peer, key))
            return fail(error, ERROR_FAILED,
                        "Peer %s replicates %s to %s, and a copy would lose the edits that it sends meanwhile. Use "
                        "replicate_table with REPLACE, which pauses the peer.",
                        json_text(peer, "id"), table, cluster_name(target));
    }
    return !*error;
}
