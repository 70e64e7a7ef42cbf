/* The commands that change one of a peer's settings. */
#include "commands/replication/replication.h"
#include "replication/peers/peers.h"

static json_t *update(Session *session, const json_t *args, json_t *value, GError **error)
{
    return admin_call_new(session_cluster(session), ADMIN_UPDATE_PEER,
                          json_pack("{ss so}", "id", json_text(args, "id"), json_text(args, "setting"), value), error);
}

static json_t *edit_namespaces(const json_t *current, const json_t *args, GError **error)
{
    json_auto_t *names = param_convert(&(Param){"namespaces", PARAM_NAMESPACE, .list = true},
                                       json_object_get(args, "namespaces"), error);
    if (!names)
        return NULL;
    return text_equal(json_text(args, "edit"), "remove") ? names_difference(current, names)
                                                         : names_union(current, names);
}

static json_t *edit_tables(const json_t *current, const json_t *args, GError **error)
{
    json_auto_t *given = table_cfs_parse(json_object_get(args, "table_cfs"), error);
    json_auto_t *tables = current ? json_deep_copy(current) : json_object();
    if (given && text_equal(json_text(args, "edit"), "remove"))
        table_cfs_remove(tables, given, error);
    else
        table_cfs_add(tables, given);
    return *error ? NULL : json_incref(tables);
}

/* As in the stock shell, leaving the list out changes nothing. */
static json_t *edit_list(Session *session, const json_t *args, GError **error)
{
    json_auto_t *peer = peers_find(session_cluster(session), json_text(args, "id"), error);
    bool of_tables = json_object_get(args, "table_cfs") != NULL;
    if (!peer || (!of_tables && !json_object_get(args, "namespaces")))
        return peer ? json_object() : NULL;
    const json_t *current =
        text_equal(json_text(args, "edit"), "set") ? NULL : json_object_get(peer, json_text(args, "setting"));
    json_t *value = (of_tables ? edit_tables : edit_namespaces)(current, args, error);
    return value ? update(session, args, value, error) : NULL;
}

static json_t *set_bandwidth(Session *session, const json_t *args, GError **error)
{
    return update(session, args, json_integer(json_int(args, "bandwidth")), error);
}

static json_t *update_config(Session *session, const json_t *args, GError **error)
{
    json_auto_t *peer = peers_find(session_cluster(session), json_text(args, "id"), error);
    json_auto_t *changes = json_deep_copy(args);
    json_object_update_missing(json_object_get(changes, "config"), json_object_get(peer, "config"));
    json_object_update_missing(json_object_get(changes, "data"), json_object_get(peer, "data"));
    return peer ? command_forward(session, ADMIN_UPDATE_PEER, changes, error) : NULL;
}

static const Param namespace_params[] = {
    PEER_PARAM, {"namespaces", PARAM_SPECS, .complete = COMPLETE_NAMESPACE, .optional = true, .list = true}, {}};
static const Param table_params[] = {
    PEER_PARAM, {"table_cfs", PARAM_SPECS, .complete = COMPLETE_TABLE, .optional = true}, {}};

#define EDIT(command, edit, setting, text, list_params, sample)                                                        \
    {.name = #command,                                                                                                 \
     .summary = (text),                                                                                                \
     .params = (list_params),                                                                                          \
     .example = #command " 'dr', " sample,                                                                             \
     .presets = PRESETS({"edit", #edit}, {"setting", #setting}),                                                       \
     .run = edit_list}
#define NAMESPACES(command, edit, setting, text) EDIT(command, edit, setting, text, namespace_params, "['sales', 'hr']")
#define TABLES(command, edit, setting, text)                                                                           \
    EDIT(command, edit, setting, text, table_params, "{'orders' => [], 'sales:leads' => ['f', 'g']}")

const Command peer_setting_commands[] = {
    NAMESPACES(set_peer_namespaces, set, namespaces, "Choose the namespaces that a peer takes"),
    NAMESPACES(append_peer_namespaces, append, namespaces, "Add to the namespaces that a peer takes"),
    NAMESPACES(remove_peer_namespaces, remove, namespaces, "Stop a peer taking some namespaces"),
    NAMESPACES(set_peer_exclude_namespaces, set, exclude_namespaces,
               "Choose the namespaces that a peer for all tables leaves out"),
    NAMESPACES(append_peer_exclude_namespaces, append, exclude_namespaces,
               "Add to the namespaces that a peer leaves out"),
    NAMESPACES(remove_peer_exclude_namespaces, remove, exclude_namespaces, "Stop a peer leaving out some namespaces"),
    TABLES(set_peer_tableCFs, set, table_cfs, "Choose the tables and families that a peer takes"),
    TABLES(append_peer_tableCFs, append, table_cfs, "Add to the tables and families that a peer takes"),
    TABLES(remove_peer_tableCFs, remove, table_cfs, "Stop a peer taking some tables or families"),
    TABLES(set_peer_exclude_tableCFs, set, exclude_table_cfs,
           "Choose the tables and families that a peer for all tables leaves out"),
    TABLES(append_peer_exclude_tableCFs, append, exclude_table_cfs,
           "Add to the tables and families that a peer leaves out"),
    TABLES(remove_peer_exclude_tableCFs, remove, exclude_table_cfs, "Stop a peer leaving out some tables or families"),
    {
        .name = "set_peer_bandwidth",
        .summary = "Cap the bytes a second that each server sends to a peer, or with 0 use the servers' own setting",
        .params = PARAMS(PEER_PARAM, {"bandwidth", PARAM_SIZE, .optional = true}),
        .example = "set_peer_bandwidth 'dr', 10485760",
        .presets = PRESETS({"setting", "bandwidth"}),
        .run = set_bandwidth,
    },
    {
        .name = "set_peer_replicate_all",
        .summary = "Choose whether a peer takes all tables but those left out, or only those listed",
        .details = "Empty the lists that no longer apply first.",
        .params = PARAMS(PEER_PARAM, {"replicate_all", PARAM_BOOL}),
        .example = "set_peer_replicate_all 'dr', false",
        .operation = ADMIN_UPDATE_PEER,
    },
    {
        .name = "set_peer_serial",
        .summary = "Choose whether a peer gets each region's edits in the order in which they were made",
        .params = PARAMS(PEER_PARAM, {"serial", PARAM_BOOL}),
        .example = "set_peer_serial 'dr', true",
        .operation = ADMIN_UPDATE_PEER,
    },
    {
        .name = "update_peer_config",
        .summary = "Add to or change a peer's configuration and data",
        .params = PARAMS(PEER_PARAM),
        .options = OPTIONS(endpoint_options),
        .example = "update_peer_config 'dr', CONFIG => {'replication.source.nb.capacity' => 5000}",
        .run = update_config,
    },
    {},
};
