#include "commands/general/general.h"

#include "commands/groups.h"

static void render_whoami(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "%s (auth:%s)", json_text(result, "user"), json_text(result, "authentication"));
    json_each (group, json_object_get(result, "groups"))
        g_string_append_printf(out, "%s%s", group_index ? ", " : "\n    groups: ", json_string_value(group));
    g_string_append_c(out, '\n');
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

static const Command commands[] = {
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

const Command *const general_tables[] = {commands, help_commands, status_commands, task_commands, NULL};
