/* Operations on replication peers. See hbase/peers.h.
 *
 * The calls that change one have no nonce, and the master refuses a change that is already made as it does any other.
 * So their handlers look first. */
#include "admin/handlers.h"
#include "base/text.h"
#include "hbase/cluster_key.h"
#include "hbase/peers.h"
#include "hbase/schema.h"
#include "hbase/znodes.h"

static Pb__ListReplicationPeersResponse *fetch_peers(HBase *hbase, GError **error)
{
    Pb__ListReplicationPeersRequest request = PB__LIST_REPLICATION_PEERS_REQUEST__INIT;
    RpcCall call = {"ListReplicationPeers", &request, &pb__list_replication_peers_response__descriptor};
    Pb__ListReplicationPeersResponse *all = hbase_call_master(hbase, &call, EFFECT_READS, error);
    return error_forgive(error, ERROR_UNSUPPORTED) ? znodes_list_peers(hbase, error) : all;
}

json_t *handle_describe_peers(HBase *hbase, const json_t *, GError **error)
{
    pb_auto Pb__ListReplicationPeersResponse *reply = fetch_peers(hbase, error);
    if (!reply)
        return NULL;
    json_t *peers = json_array();
    for (size_t i = 0; i < reply->n_peer_desc; i++)
        json_array_append_new(peers, peer_to_json(reply->peer_desc[i]));
    return json_pack("{so}", "peers", peers);
}

/* The ids of the peers that get a table's edits, if its families have a replication scope. */
json_t *handle_list_peers(HBase *hbase, const json_t *input, GError **error)
{
    json_auto_t *all = handle_describe_peers(hbase, NULL, error);
    json_auto_t *ids = json_array();
    json_each (peer, json_object_get(all, "peers")) {
        if (peer_takes(peer, json_text(input, "table"), NULL))
            json_array_append(ids, json_object_get(peer, "id"));
    }
    return all ? json_pack("{sO}", "peers", ids) : NULL;
}

/* Takes a list that may be NULL. */
static const Pb__ReplicationPeerDescription *find_peer(const Pb__ListReplicationPeersResponse *all, const json_t *input,
                                                       GError **error)
{
    for (size_t i = 0; all && i < all->n_peer_desc; i++) {
        if (text_equal(all->peer_desc[i]->id, json_text(input, "id")))
            return all->peer_desc[i];
    }
    return all ? fail_null(error, ERROR_NOT_FOUND, "Unknown peer %.255s!", json_text(input, "id")) : NULL;
}

/* A peer takes every table unless its settings say otherwise, and is enabled likewise. */
json_t *handle_add_peer(HBase *hbase, const json_t *input, GError **error)
{
    const char *id = json_text(input, "id");
    if (!g_regex_match_simple("^\\w[\\w.]{0,254}\\z", id, G_REGEX_RAW, 0) || !g_str_is_ascii(id))
        return fail_null(error, ERROR_USAGE, "A peer's id has 1 to 255 letters, digits, underscores and dots.");
    pb_auto Pb__ReplicationPeer *peer = peer_from_json(input, error);
    pb_auto Pb__ListReplicationPeersResponse *all = peer ? fetch_peers(hbase, error) : NULL;
    if (find_peer(all, input, error))
        return fail_null(error, ERROR_EXISTS, "Replication peer %s already exists", id);
    if (!all || !error_forgive(error, ERROR_NOT_FOUND))
        return NULL;
    Pb__ReplicationState state = PB__REPLICATION_STATE__INIT;
    if (json_is_false(json_object_get(input, "enabled")))
        state.state = PB__REPLICATION_STATE__STATE__DISABLED;
    Pb__AddReplicationPeerRequest request = PB__ADD_REPLICATION_PEER_REQUEST__INIT;
    request.peer_id = (char *)id;
    request.peer_config = peer;
    request.peer_state = &state;
    return start_procedure_as(hbase, "AddReplicationPeer", &request, EFFECT_ONCE, error);
}

/* Replaces the settings that are given. The master adds "config" to what the peer has, and never drops a key. */
json_t *handle_update_peer(HBase *hbase, const json_t *input, GError **error)
{
    pb_auto Pb__ReplicationPeer *changes = peer_from_json(input, error);
    pb_auto Pb__ListReplicationPeersResponse *all = changes ? fetch_peers(hbase, error) : NULL;
    const Pb__ReplicationPeerDescription *current = find_peer(all, input, error);
    if (!current)
        return NULL;
    Pb__ReplicationPeer peer = peer_overlay(current->config, changes, input);
    Pb__UpdateReplicationPeerConfigRequest request = PB__UPDATE_REPLICATION_PEER_CONFIG_REQUEST__INIT;
    request.peer_id = current->id;
    request.peer_config = &peer;
    return start_procedure_as(hbase, "UpdateReplicationPeerConfig", &request, EFFECT_REPEATABLE, error);
}

static json_t *change_by_id(HBase *hbase, const json_t *input, const char *method, GError **error)
{
    pb_auto Pb__ListReplicationPeersResponse *all = fetch_peers(hbase, error);
    const Pb__ReplicationPeerDescription *peer = find_peer(all, input, error);
    if (!peer)
        return NULL;
    bool is_enabled = peer->state->state == PB__REPLICATION_STATE__STATE__ENABLED;
    if (json_object_get(input, "enabled") && json_flag(input, "enabled") == is_enabled)
        return fail_null(error, ERROR_EXISTS, "Replication peer %s has already been %s", peer->id,
                         is_enabled ? "enabled" : "disabled");
    Pb__RemoveReplicationPeerRequest request = PB__REMOVE_REPLICATION_PEER_REQUEST__INIT;
    request.peer_id = peer->id;
    return start_procedure_as(hbase, method, &request, EFFECT_ONCE, error);
}

json_t *handle_switch_peer(HBase *hbase, const json_t *input, GError **error)
{
    const char *method = json_flag(input, "enabled") ? "EnableReplicationPeer" : "DisableReplicationPeer";
    return change_by_id(hbase, input, method, error);
}

json_t *handle_remove_peer(HBase *hbase, const json_t *input, GError **error)
{
    return change_by_id(hbase, input, "RemoveReplicationPeer", error);
}

/* What another cluster's peer needs to reach this one, as far as the site files tell. */
json_t *handle_cluster_key(HBase *hbase, const json_t *, GError **)
{
    g_autofree char *key = cluster_key_of_site(hbase->reach->site);
    return json_pack("{so}", "cluster_key", json_escaped(bytes_of_string(key)));
}

/* The user tables that have families with a replication scope, and the scope of each such family. */
json_t *handle_list_scopes(HBase *hbase, const json_t *, GError **error)
{
    Pb__GetTableDescriptorsRequest request = PB__GET_TABLE_DESCRIPTORS_REQUEST__INIT;
    RpcCall call = {"GetTableDescriptors", &request, &pb__get_table_descriptors_response__descriptor};
    pb_auto Pb__GetTableDescriptorsResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    json_auto_t *tables = json_array();
    for (size_t i = 0; reply && i < reply->n_table_schema; i++) {
        json_auto_t *schema = schema_to_json(reply->table_schema[i]);
        json_auto_t *scopes = json_object();
        json_each (family, json_object_get(schema, "families")) {
            const char *scope = schema_setting(family, "REPLICATION_SCOPE");
            if (scope && !text_equal(scope, "0"))
                json_object_set_new(scopes, json_text(family, "name"), json_integer(g_ascii_strtoll(scope, NULL, 10)));
        }
        if (json_object_size(scopes) > 0)
            json_array_append_new(
                tables,
                json_pack("{so sO}", "name", message_to_json(reply->table_schema[i]->table_name), "scopes", scopes));
    }
    return reply ? json_pack("{sO}", "tables", tables) : NULL;
}

/* "done" means that no change to a peer is under way. */
json_t *handle_get_peer_modification(HBase *hbase, const json_t *, GError **error)
{
    JsonCall ask = {"IsReplicationPeerModificationEnabled",
                    &pb__is_replication_peer_modification_enabled_request__descriptor,
                    &pb__is_replication_peer_modification_enabled_response__descriptor};
    JsonCall list = {"GetReplicationPeerModificationProcedures",
                     &pb__get_replication_peer_modification_procedures_request__descriptor,
                     &pb__get_replication_peer_modification_procedures_response__descriptor};
    json_auto_t *state = call_master(hbase, &ask, EFFECT_READS, error);
    json_auto_t *running = state ? call_master(hbase, &list, EFFECT_READS, error) : NULL;
    return running ? json_pack("{sb sb}", "on", json_flag(state, "enabled"), "done",
                               json_array_size(json_object_get(running, "procedure")) == 0)
                   : NULL;
}

json_t *handle_set_peer_modification(HBase *hbase, const json_t *input, GError **error)
{
    JsonCall call = {"ReplicationPeerModificationSwitch", &pb__replication_peer_modification_switch_request__descriptor,
                     &pb__replication_peer_modification_switch_response__descriptor, json_copy((json_t *)input)};
    json_auto_t *reply = call_master(hbase, &call, EFFECT_REPEATABLE, error);
    return reply ? json_pack("{sb}", "was_on", json_flag(reply, "previous_value")) : NULL;
}

/* Each server's queues as it last reported them, and when it did so by its own clock. */
json_t *handle_replication_reports(HBase *hbase, const json_t *, GError **error)
{
    JsonCall call = {"GetClusterStatus", &pb__get_cluster_status_request__descriptor,
                     &pb__get_cluster_status_response_proto__descriptor,
                     json_pack("{s[s]}", "options", "LIVE_SERVERS")};
    json_auto_t *reply = call_master(hbase, &call, EFFECT_READS, error);
    json_auto_t *servers = json_array();
    json_each (server, json_object_get(json_object_get(reply, "cluster_status"), "live_servers")) {
        const json_t *load = json_object_get(server, "server_load");
        json_array_append_new(servers, json_pack("{ss sI sO}", "name", json_text(server, "server"), "reported",
                                                 (json_int_t)json_int(load, "report_end_time"), "queues",
                                                 json_object_get(load, "repl_load_source")));
    }
    json_sort_by(servers, "name");
    return reply ? json_pack("{sO}", "servers", servers) : NULL;
}
