/* Commands that list, drain and stop servers. */
#include "base/text.h"
#include "commands/tools/tools.h"

static void render_servers(GString *out, const json_t *args, const json_t *names)
{
    command_render_names(out, json_text(args, "heading"), names);
}

static void render_uncleared(GString *out, const json_t *, const json_t *names)
{
    if (json_array_size(names) > 0)
        command_render_names(out, "Some dead server clear failed\nSERVERNAME", names);
    else
        g_string_append(out, "true\n");
}

static json_t *decommission(Session *session, const json_t *args, GError **error)
{
    bool offload;
    json_t *servers = tool_names_and_flag(args, "server", &offload, error);
    json_t *input = servers ? json_pack("{so sb}", "servers", servers, "offload", offload) : NULL;
    return input ? admin_call_new(session_cluster(session), ADMIN_DECOMMISSION, input, error) : NULL;
}

static json_t *recommission(Session *session, const json_t *args, GError **error)
{
    json_auto_t *input = json_pack("{sO s[]}", "server", json_object_get(args, "server"), "regions");
    json_each (name, json_object_get(args, "regions")) {
        g_autofree char *encoded = tool_encode_region(json_string_value(name), error);
        if (!encoded)
            return NULL;
        json_array_append_new(json_object_get(input, "regions"), json_string(encoded));
    }
    return admin_call(session_cluster(session), ADMIN_RECOMMISSION, input, error);
}

static json_t *stop(Session *session, const json_t *args, GError **error)
{
    const char *server = json_text(args, "server");
    g_autofree char *consequence =
        g_strdup_printf("This stops %.200s, and hbsh cannot start it again.", server ? server : "the active master");
    if (!session_confirm_if_protected(session, session_cluster(session), consequence, error))
        return NULL;
    return command_forward(session, server ? ADMIN_STOP_SERVER : ADMIN_STOP_MASTER, args, error);
}

static void append_lines(GString *out, const char *indent, const json_t *lines)
{
    json_each (line, lines)
        g_string_append_printf(out, "%s%s\n", indent, json_string_value(line));
}

static const char *text_or_null(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "null";
}

static void render_zookeeper(GString *out, const json_t *, const json_t *dump)
{
    g_string_append_printf(out, "HBase is rooted at %s\nActive master address: \n %s\nBackup master addresses:\n",
                           json_text(dump, "root"), text_or_null(json_object_get(dump, "master")));
    append_lines(out, " ", json_object_get(dump, "backup_masters"));
    g_string_append(out, "Region server holding hbase:meta:\n");
    json_each (server, json_object_get(dump, "meta")) {
        if (server_index > 0)
            g_string_append_printf(out, " replica%zu:", server_index);
        g_string_append_printf(out, " %s\n", text_or_null(server));
    }
    append_lines(g_string_append(out, "Region servers:\n"), " ", json_object_get(dump, "servers"));
    json_each (znode, json_object_get(dump, "replication"))
        g_string_append_printf(out, "%s: %s\n", json_text(znode, "path"), json_text(znode, "value"));
    g_string_append(out, "Quorum Server Statistics:\n");
    json_each (member, json_object_get(dump, "quorum")) {
        g_string_append_printf(out, " %s\n", json_text(member, "name"));
        append_lines(out, "  ", json_object_get(member, "statistics"));
    }
}

// clang-format off
#define LISTING(command, kind, heading, what) \
    {.name = (command), .summary = (what), .example = (command), .operation = ADMIN_SERVER_NAMES, \
     .member = "servers", .presets = PRESETS({"kind", kind}, {"heading", heading}), .render = render_servers}
// clang-format on

const Command server_tools[] = {
    LISTING("list_liveservers", "live", "SERVERNAME", "List the live region servers"),
    LISTING("list_deadservers", "dead", "SERVERNAME", "List the region servers that the master knows to be dead"),
    LISTING("list_unknownservers", "unknown", "SERVERNAME",
            "List the servers that have regions by hbase:meta, but are neither live nor dead"),
    LISTING("list_decommissioned_regionservers", "decommissioned", "DECOMMISSIONED REGION SERVERS",
            "List the region servers that are to get no regions"),
    {
        .name = "clear_deadservers",
        .summary = "Have the master forget all dead servers or some, and give those that it would not",
        .params = PARAMS({"servers", PARAM_BYTES, .optional = true, .list = true}),
        .example = "clear_deadservers\nclear_deadservers 'rs7.example,16020,1798761600000'",
        .operation = ADMIN_CLEAR_DEAD_SERVERS,
        .member = "servers",
        .render = render_uncleared,
        .returns = RETURNS_VALUE,
    },
    {
        .name = "decommission_regionservers",
        .summary = "Keep the master from giving regions to some servers",
        .details = "With true at the end, the master also starts to move their regions away. " SERVER_DETAILS,
        .params = PARAMS({"server", PARAM_SPECS}),
        .example = "decommission_regionservers 'rs7.example'\n"
                   "decommission_regionservers ['rs7.example', 'rs8.example'], true",
        .run = decommission,
    },
    {
        .name = "recommission_regionserver",
        .summary = "Let a server have regions again, and start to move some to it",
        .details = SERVER_DETAILS,
        .params = PARAMS(SERVER_PARAM, {"regions", PARAM_BYTES, .optional = true, .list = true}),
        .example = "recommission_regionserver 'rs7.example'\n"
                   "recommission_regionserver 'rs7.example', ['5e0c1c7bd8a3f1f6a2d94be07c6a11d3']",
        .run = recommission,
    },
    {
        .name = "stop_master",
        .summary = "Stop the active master",
        .details = "A protected cluster asks for its name first.",
        .example = "stop_master",
        .run = stop,
    },
    {
        .name = "stop_regionserver",
        .summary = "Stop a region server",
        .details = "Its regions are away until the master reopens them, so move them first with "
                   "decommission_regionservers. A protected cluster asks for its name first.",
        .params = PARAMS(SERVER_PARAM),
        .example = "stop_regionserver 'rs7.example:16020'",
        .run = stop,
    },
    {
        .name = "wal_roll",
        .alias = "hlog_roll",
        .summary = "Have a region server start a new write-ahead log",
        .details = SERVER_DETAILS,
        .params = PARAMS(SERVER_PARAM),
        .example = "wal_roll 'rs7.example,16020'",
        .operation = ADMIN_ROLL_WAL,
    },
    {
        .name = "zk_dump",
        .summary = "Show the servers and the replication queues as ZooKeeper has them",
        .details = "It needs no master.",
        .example = "zk_dump",
        .operation = ADMIN_DUMP_ZOOKEEPER,
        .render = render_zookeeper,
    },
    {},
};
