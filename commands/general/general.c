#include "commands/general/general.h"

static json_t *status(Session *session, G_GNUC_UNUSED const json_t *args, GError **error)
{
    return admin_call(session_cluster(session), ADMIN_STATUS, NULL, error);
}

static json_t *version(Session *session, G_GNUC_UNUSED const json_t *args, GError **error)
{
    json_t *of_hbase = command_fetch(session, ADMIN_CLUSTER, NULL, "version", error);
    return of_hbase ? json_pack("{so ss}", "hbase", of_hbase, "hbsh", HBSH_VERSION) : NULL;
}

static void render_version(GString *out, G_GNUC_UNUSED const json_t *args, const json_t *result)
{
    g_string_append_printf(out, "%s, hbsh %s\n", json_text(result, "hbase"), json_text(result, "hbsh"));
}

static json_t *help(G_GNUC_UNUSED Session *session, const json_t *args, GError **error)
{
    g_autofree char *text = help_text(json_text(args, "topic"), error);
    return text ? json_string(text) : NULL;
}

static void render_help(GString *out, G_GNUC_UNUSED const json_t *args, const json_t *result)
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
        .name = "status",
        .summary = "Show the cluster's servers and load",
        .params = PARAMS({"format", PARAM_STRING, .choices = "summary|simple|detailed", .optional = true}),
        .example = "status\nstatus 'detailed'",
        .run = status,
        .render = status_render,
    },
    {
        .name = "version",
        .summary = "Show the versions of the cluster's HBase and of hbsh",
        .example = "version",
        .run = version,
        .render = render_version,
    },
    {0},
};

const Command *const general_tables[] = {commands, NULL};
