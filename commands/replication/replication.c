/* Adding, listing, switching and removing peers. */
#include "commands/replication/replication.h"

#include "commands/groups.h"
#include "commands/hash_order.h"
#include "replication/peers/peers.h"

static json_t *add_peer(Session *session, const json_t *args, GError **error)
{
    const json_t *typed_tables = json_object_get(args, "table_cfs");
    if (!json_text(args, "cluster_key") && !json_text(args, "endpoint_classname"))
        return fail_null(error, ERROR_USAGE, "Either ENDPOINT_CLASSNAME or CLUSTER_KEY must be specified.");
    json_auto_t *peer = json_copy((json_t *)args);
    if (typed_tables)
        json_object_set_new(peer, "table_cfs", table_cfs_parse(typed_tables, error));
    /* Masters before 2.4 want a key, even for an endpoint that has no use for one. */
    if (!*error && !json_text(args, "cluster_key"))
        json_object_set_new(peer, "cluster_key", peers_key_of(session_cluster(session), error));
    json_object_update_new(peer, json_pack("{ss* sb sb}", "endpoint", json_text(args, "endpoint_classname"), "enabled",
                                           !text_equal(json_text(args, "state"), "DISABLED"), "replicate_all",
                                           !typed_tables && !json_object_get(args, "namespaces")));
    return *error ? NULL : command_forward(session, ADMIN_ADD_PEER, peer, error);
}

static json_t *list_peers(Session *session, const json_t *, GError **error)
{
    return peers_list(session_cluster(session), error);
}

static json_t *get_peer(Session *session, const json_t *args, GError **error)
{
    return peers_find(session_cluster(session), json_text(args, "id"), error);
}

/* A peer for all tables shows what it leaves out, after an exclamation mark. */
static void append_lists(GString *out, const json_t *peer)
{
    bool excludes = json_flag(peer, "replicate_all");
    json_auto_t *spaces = json_array();
    json_each (name, json_object_get(peer, excludes ? "exclude_namespaces" : "namespaces"))
        json_array_append_new(spaces, json_pack("{sO}", "name", name));
    json_sort_by(spaces, "name");
    const char *mark = excludes ? "!" : "";
    json_each (space, spaces)
        g_string_append_printf(out, "%s%s", space_index ? ";" : mark, json_text(space, "name"));
    const json_t *tables = json_object_get(peer, excludes ? "exclude_table_cfs" : "table_cfs");
    g_string_append_printf(out, " %s", json_object_size(tables) ? mark : "");
    table_cfs_append_text(out, tables);
}

static void render_peers(GString *out, const json_t *, const json_t *result)
{
    g_string_append(
        out, " PEER_ID CLUSTER_KEY ENDPOINT_CLASSNAME STATE REPLICATE_ALL NAMESPACES TABLE_CFS BANDWIDTH SERIAL\n");
    json_each (peer, result) {
        const char *key = json_text(peer, "cluster_key");
        const char *endpoint = json_text(peer, "endpoint");
        g_string_append_printf(out, " %s %s %s %s %s ", json_text(peer, "id"), key ? key : "", endpoint ? endpoint : "",
                               json_flag(peer, "enabled") ? "ENABLED" : "DISABLED",
                               json_flag(peer, "replicate_all") ? "true" : "false");
        append_lists(out, peer);
        g_string_append_printf(out, " %" G_GINT64_FORMAT " %s\n", json_int(peer, "bandwidth"),
                               json_flag(peer, "serial") ? "true" : "false");
    }
    command_render_count(out, result);
}

static void render_config(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, " Cluster Key %s\n",
                           json_text(result, "cluster_key") ? json_text(result, "cluster_key") : "");
    if (json_text(result, "endpoint"))
        g_string_append_printf(out, " Replication Endpoint %s\n", json_text(result, "endpoint"));
    const json_t *config = json_object_get(result, "config");
    json_auto_t *keys = hash_order_of_keys(config);
    json_each (key, keys)
        g_string_append_printf(out, " %s %s\n", json_string_value(key), json_text(config, json_string_value(key)));
}

static json_t *list_configs(Session *session, const json_t *, GError **error)
{
    json_auto_t *peers = peers_list(session_cluster(session), error);
    json_auto_t *ordered = hash_order(peers, "id");
    json_t *by_id = peers ? json_object() : NULL;
    json_each (peer, ordered)
        json_object_set(by_id, json_text(peer, "id"), peer);
    return by_id;
}

static void render_configs(GString *out, const json_t *args, const json_t *result)
{
    const char *id;
    json_t *peer;
    json_object_foreach ((json_t *)result, id, peer) {
        g_string_append_printf(out, " PeerId %s\n", id);
        render_config(out, args, peer);
        g_string_append(out, " \n");
    }
}

static json_t *show_tables(Session *session, const json_t *args, GError **error)
{
    json_auto_t *peer = get_peer(session, args, error);
    g_autoptr(GString) text = g_string_new(NULL);
    table_cfs_append_text(text, json_object_get(peer, "table_cfs"));
    if (!peer)
        return NULL;
    return text->len ? json_string(text->str) : json_null();
}

static void render_text(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "%s\n", json_is_string(result) ? json_string_value(result) : "");
}

static json_t *switch_modification(Session *session, const json_t *args, GError **error)
{
    Cluster *cluster = session_cluster(session);
    json_auto_t *reply = command_forward(session, ADMIN_SET_PEER_MODIFICATION, args, error);
    bool drains = json_flag(args, "drain") && !json_flag(args, "on") && !session->plan;
    return reply && (!drains ||
                     admin_await(cluster, ADMIN_GET_PEER_MODIFICATION, NULL, cluster_patience(cluster), error))
               ? json_boolean(json_flag(reply, "was_on"))
               : NULL;
}

const Param endpoint_options[] = {
    {"config", PARAM_MAP, "Settings that override the servers' own, for this peer."},
    {"data", PARAM_MAP, "Keys and values for a custom endpoint to read."},
    {},
};

static const Command commands[] = {
    {
        .name = "add_peer",
        .summary = "Add a cluster, or a custom endpoint, to replicate to",
        .details = "It gets later edits of the families that have a replication scope, and none of the rows that are "
                   "there now: see replicate_table. With neither NAMESPACES nor TABLE_CFS, it takes every table.",
        .params = PARAMS(PEER_PARAM),
        .options = OPTIONS(
            PARAMS(
                {"cluster_key", PARAM_BYTES, "The other cluster's ZooKeeper, as HOSTS:PORT:ZNODE."},
                {"endpoint_classname", PARAM_BYTES, "A Java class that takes the edits."},
                {"namespaces", PARAM_NAMESPACE, "The namespaces that it takes.", COMPLETE_NAMESPACE, .list = true},
                {"table_cfs", PARAM_ANY, "A hash of the tables that it takes, each with its families or [] for all."},
                {"state", PARAM_STRING, "A disabled peer queues its edits.", .choices = "ENABLED|DISABLED"},
                {"serial", PARAM_BOOL, "Send each region's edits in the order in which they were made."}),
            endpoint_options),
        .example = "add_peer 'dr', CLUSTER_KEY => 'zk1.example,zk2.example:2181:/hbase', TABLE_CFS => {'orders' => []}",
        .run = add_peer,
        .aim_holds = ERROR_EXISTS,
    },
    {
        .name = "remove_peer",
        .summary = "Remove a peer, and the edits that are queued for it",
        .params = PARAMS(PEER_PARAM),
        .example = "remove_peer 'dr'",
        .operation = ADMIN_REMOVE_PEER,
        .destroys = true,
        .aim_holds = ERROR_NOT_FOUND,
    },
    {
        .name = "enable_peer",
        .summary = "Send a peer its edits again, from where it stopped",
        .params = PARAMS(PEER_PARAM),
        .example = "enable_peer 'dr'",
        .operation = ADMIN_SWITCH_PEER,
        .presets = PRESETS({"enabled", "true"}),
        .aim_holds = ERROR_EXISTS,
    },
    {
        .name = "disable_peer",
        .summary = "Stop sending to a peer, and keep the WALs for it",
        .params = PARAMS(PEER_PARAM),
        .example = "disable_peer 'dr'",
        .operation = ADMIN_SWITCH_PEER,
        .presets = PRESETS({"enabled", "false"}),
        .aim_holds = ERROR_EXISTS,
    },
    {
        .name = "list_peers",
        .summary = "List the peers and what each takes",
        .example = "list_peers",
        .run = list_peers,
        .render = render_peers,
    },
    {
        .name = "get_peer_config",
        .summary = "Show a peer's cluster key, endpoint and configuration",
        .params = PARAMS(PEER_PARAM),
        .example = "get_peer_config 'dr'",
        .run = get_peer,
        .render = render_config,
    },
    {
        .name = "list_peer_configs",
        .summary = "Show every peer's cluster key, endpoint and configuration",
        .example = "list_peer_configs",
        .run = list_configs,
        .render = render_configs,
    },
    {
        .name = "show_peer_tableCFs",
        .summary = "Show the tables and families that a peer takes",
        .params = PARAMS(PEER_PARAM),
        .example = "show_peer_tableCFs 'dr'",
        .run = show_tables,
        .render = render_text,
        .returns = RETURNS_VALUE,
    },
    {
        .name = "peer_modification_switch",
        .summary = "Allow or forbid changes to peers",
        .details = "With DRAIN true, forbidding them waits for those that are under way.",
        .params = PARAMS({"on", PARAM_BOOL}, {"drain", PARAM_BOOL, .optional = true}),
        .example = "peer_modification_switch false, true",
        .run = switch_modification,
        .presets = PRESETS({"label", "Previous peer modification state : "}),
        SHOWS_VALUE,
    },
    {
        .name = "peer_modification_enabled",
        .summary = "Say whether peers may be changed",
        .example = "peer_modification_enabled",
        .operation = ADMIN_GET_PEER_MODIFICATION,
        .member = "on",
        SHOWS_VALUE,
    },
    {},
};

const Command *const replication_tables[] = {commands, peer_setting_commands, replicated_table_commands, NULL};
