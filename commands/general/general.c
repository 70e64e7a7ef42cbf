#include "commands/general/general.h"

#include "commands/groups.h"

static json_t *status(Session *session, const json_t *args, GError **error)
{
    bool tasks = text_equal(json_text(args, "format"), "tasks");
    /* A gateway, which has no identity, would show no replication at all. */
    if (text_equal(json_text(args, "format"), "replication") && !cluster_identity(session_cluster(session), error))
        return NULL;
    return admin_call(session_cluster(session), tasks ? ADMIN_LIST_TASKS : ADMIN_STATUS, NULL, error);
}

static void render_status(GString *out, const json_t *args, const json_t *result)
{
    if (text_equal(json_text(args, "format"), "tasks"))
        status_render_tasks(out, args, result);
    else if (text_equal(json_text(args, "format"), "replication"))
        status_render_replication(out, args, result);
    else
        status_render(out, args, result);
}

static void render_whoami(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "%s (auth:%s)", json_text(result, "user"), json_text(result, "authentication"));
    json_each (group, json_object_get(result, "groups"))
        g_string_append_printf(out, "%s%s", group_index ? ", " : "\n    groups: ", json_string_value(group));
    g_string_append_c(out, '\n');
}

static json_t *table_help(Session *, const json_t *, GError **)
{
    return json_string("create and get_table return an object for the table. Its methods are the commands that take a\n"
                       "table, without that argument:\n\n"
                       "  t = get_table 'orders'\n"
                       "  t.put 'row-1', 'f:total', '42'\n"
                       "  t.scan LIMIT => 10\n"
                       "  t.describe\n\n"
                       "The object only holds the name, and the table need not exist until a method is called.\n");
}

static json_t *version(Session *session, const json_t *, GError **error)
{
    json_t *of_hbase = command_fetch(session, ADMIN_CLUSTER, NULL, "version", error);
    return of_hbase ? json_pack("{so ss}", "hbase", of_hbase, "hbsh", HBSH_VERSION) : NULL;
}

static void render_version(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "%s, hbsh %s\n", json_text(result, "hbase"), json_text(result, "hbsh"));
}

static json_t *help(Session *, const json_t *args, GError **error)
{
    g_autofree char *text = help_text(json_text(args, "topic"), error);
    return text ? json_string(text) : NULL;
}

static void render_help(GString *out, const json_t *, const json_t *result)
{
    g_string_append(out, json_string_value(result));
}

static const Command commands[] = {
    {
        .name = "help",
        .summary = "List the commands, or explain one command or group",
        .params = PARAMS({"topic", PARAM_STRING, .complete = COMPLETE_COMMAND, .optional = true}),
        .example = "help 'copy_table'",
        .run = help,
        .render = render_help,
    },
    {
        .name = "processlist",
        .summary = "List the region servers' tasks",
        .details = "The filter is general (the default: all but RPC handlers), all, handler, rpc (busy handlers) or "
                   "operation (those that read or write rows). A server is HOST, HOST,PORT or its whole name.",
        .params = PARAMS({"filter", PARAM_STRING, .optional = true},
                         {"server", PARAM_STRING, .optional = true, .list = true}),
        .example = "processlist\nprocesslist 'rpc', 'rs1.example'",
        .run = processlist_run,
        .render = processlist_render,
    },
    {
        .name = "status",
        .summary = "Show the cluster's servers, and their load, replication or tasks",
        .details = "The format is summary, simple, detailed, replication or tasks. The side of replication is source, "
                   "sink or both.",
        .params =
            PARAMS({"format", PARAM_STRING, .choices = "summary|simple|detailed|replication|tasks", .optional = true},
                   {"side", PARAM_STRING, .choices = "source|sink|both", .optional = true}),
        .example = "status\nstatus 'detailed'\nstatus 'replication', 'source'",
        .run = status,
        .render = render_status,
    },
    {
        .name = "table_help",
        .summary = "Explain the objects that stand for tables",
        .example = "table_help",
        .run = table_help,
        .render = render_help,
    },
    {
        .name = "version",
        .summary = "Show the versions of the cluster's HBase and of hbsh",
        .example = "version",
        .run = version,
        .render = render_version,
    },
    {
        .name = "whoami",
        .summary = "Show the user that the cluster sees, with its groups",
        .details = "Through hbsh serve, that is the server's user.",
        .example = "whoami",
        .operation = ADMIN_WHOAMI,
        .render = render_whoami,
    },
    {},
};

const Command *const general_tables[] = {commands, NULL};
