#include "commands/command.h"

static json_t *create_namespace(Session *session, const json_t *args, GError **error)
{
    return admin_call(session_cluster(session), ADMIN_CREATE_NAMESPACE, args, error);
}

static json_t *drop_namespace(Session *session, const json_t *args, GError **error)
{
    return admin_call(session_cluster(session), ADMIN_DROP_NAMESPACE, args, error);
}

static json_t *list_namespace(Session *session, const json_t *args, GError **error)
{
    json_auto_t *names = command_fetch(session, ADMIN_LIST_NAMESPACES, NULL, "namespaces", error);
    return command_filter(args, names, error);
}

static void render_list(GString *out, G_GNUC_UNUSED const json_t *args, const json_t *result)
{
    command_render_names(out, "NAMESPACE", result);
}

static const Command commands[] = {
    {
        .name = "create_namespace",
        .summary = "Create a namespace",
        .params = PARAMS({"namespace", PARAM_NAMESPACE}, {"properties", PARAM_MAP, .optional = true}),
        .example = "create_namespace 'sales'\ncreate_namespace 'small', {'hbase.namespace.quota.maxtables' => 5}",
        .run = create_namespace,
        .aim_holds = ERROR_EXISTS,
    },
    {
        .name = "drop_namespace",
        .summary = "Delete an empty namespace",
        .params = PARAMS({"namespace", PARAM_NAMESPACE, .complete = COMPLETE_NAMESPACE}),
        .example = "drop_namespace 'sales'",
        .run = drop_namespace,
        .destroys = true,
        .aim_holds = ERROR_NOT_FOUND,
    },
    {
        .name = "list_namespace",
        .summary = "List the namespaces, or those whose whole name matches a pattern",
        .params = PARAMS({"pattern", PARAM_STRING, .complete = COMPLETE_NAMESPACE, .optional = true}),
        .example = "list_namespace",
        .run = list_namespace,
        .render = render_list,
    },
    {0},
};

const Command *const namespace_tables[] = {commands, NULL};
