#include "commands/ddl/ddl.h"
#include "commands/groups.h"
#include "commands/quotas/quotas.h"
#include "hbase/names.h"

static const Param settings_param = {"properties", PARAM_MAP};

static const Param alter_methods[] = {
    {"method", PARAM_STRING, "Whether to set the hash's other keys, or to unset NAME.", .choices = "set|unset"},
    {"name", PARAM_BYTES, "The properties to unset.", .list = true},
    {},
};

static json_t *create_namespace(Session *session, const json_t *args, GError **error)
{
    json_t *properties = json_object();
    specs_merge(properties, json_object_get(args, "properties"));
    json_each (hash, json_object_get(args, "more"))
        specs_merge(properties, hash);
    json_t *input = json_pack("{ss so}", "namespace", json_text(args, "namespace"), "properties", properties);
    return admin_call_new(session_cluster(session), ADMIN_CREATE_NAMESPACE, input, error);
}

/* KEY=VALUE, which suits argv, stands for a hash that sets it. */
static json_t *hash_of(json_t *change, GError **error)
{
    if (json_is_object(change))
        return json_copy(change);
    g_auto(GStrv) parts = g_strsplit(json_is_string(change) ? json_string_value(change) : "", "=", 2);
    json_t *hash = g_strv_length(parts) == 2 ? json_pack("{ss ss}", "METHOD", "set", parts[0], parts[1]) : NULL;
    return hash ? hash : fail_null(error, ERROR_USAGE, "After the namespace come hashes with a METHOD, or KEY=VALUE.");
}

static bool apply_change(json_t *properties, json_t *hash, GError **error)
{
    const char *key = json_object_get(hash, "METHOD") ? "METHOD" : "method";
    if (!json_object_get(hash, key))
        return fail(error, ERROR_USAGE, "Each hash needs METHOD => 'set' or 'unset'.");
    json_auto_t *method = param_convert(&alter_methods[0], json_object_get(hash, key), error);
    json_object_del(hash, key);
    if (text_equal(json_string_value(method), "set")) {
        json_auto_t *settings = param_convert(&settings_param, hash, error);
        specs_merge(properties, settings);
        return settings != NULL;
    }
    json_auto_t *options = json_object();
    if (!method || !options_bind(OPTIONS(alter_methods), hash, options, error))
        return false;
    json_each (name, json_object_get(options, "name"))
        json_object_del(properties, json_string_value(name));
    return json_object_get(options, "name") || fail(error, ERROR_USAGE, "NAME parameter missing for unset method");
}

static json_t *alter_namespace(Session *session, const json_t *args, GError **error)
{
    json_auto_t *space = command_forward(session, ADMIN_GET_NAMESPACE, args, error);
    json_each (change, space ? json_object_get(args, "change") : NULL) {
        json_auto_t *hash = hash_of(change, error);
        if (!hash || !apply_change(json_object_get(space, "properties"), hash, error))
            return NULL;
    }
    return space ? command_forward(session, ADMIN_MODIFY_NAMESPACE, space, error) : NULL;
}

static json_t *describe_namespace(Session *session, const json_t *args, GError **error)
{
    json_auto_t *result = command_forward(session, ADMIN_GET_NAMESPACE, args, error);
    return result && describe_add_quotas(session, "namespace", result, error) ? json_incref(result) : NULL;
}

static void render_description(GString *out, const json_t *args, const json_t *result)
{
    const char *key;
    json_t *value;
    g_string_append_printf(out, "DESCRIPTION\n{NAME => '%s'", json_text(args, "namespace"));
    json_object_foreach (json_object_get(result, "properties"), key, value)
        g_string_append_printf(out, ", %s => '%s'", key, json_string_value(value));
    g_string_append(out, "}\n");
    const json_t *quotas = json_object_get(result, "quotas");
    size_t start = out->len;
    if (quotas)
        quotas_render(out, quotas);
    if (json_is_array(quotas))
        g_string_insert(out, (gssize)(start + strlen("QUOTAS\n")), "0\n"); /* the stock shell prints a stray 0 */
}

static json_t *list_namespace_tables(Session *session, const json_t *args, GError **error)
{
    json_auto_t *tables = command_fetch(session, ADMIN_NAMESPACE_TABLES, args, "tables", error);
    json_t *qualifiers = tables ? json_array() : NULL;
    json_each (table, tables) {
        Bytes qualifier = name_split_table(json_is_string(table) ? json_string_value(table) : "").qualifier;
        json_array_append_new(qualifiers, json_stringn((char *)qualifier.data, qualifier.len));
    }
    return qualifiers;
}

static json_t *list_namespace(Session *session, const json_t *args, GError **error)
{
    json_auto_t *names = command_fetch(session, ADMIN_LIST_NAMESPACES, NULL, "namespaces", error);
    return command_filter(args, names, error);
}

static void render_list(GString *out, const json_t *, const json_t *result)
{
    command_render_names(out, "NAMESPACE", result);
}

// clang-format off
#define NAMESPACE_PARAM {"namespace", PARAM_NAMESPACE, .complete = COMPLETE_NAMESPACE}
// clang-format on

static const Command commands[] = {
    {
        .name = "alter_namespace",
        .summary = "Set or unset a namespace's properties",
        .details = "Each change is a hash with a METHOD, or KEY=VALUE.",
        .params = PARAMS(NAMESPACE_PARAM, {"change", PARAM_SPECS}),
        .options = OPTIONS(alter_methods),
        .example = "alter_namespace 'sales', METHOD => 'set', 'hbase.namespace.quota.maxtables' => 8\n"
                   "alter_namespace 'sales', METHOD => 'unset', NAME => 'hbase.namespace.quota.maxtables'",
        .run = alter_namespace,
    },
    {
        .name = "create_namespace",
        .summary = "Create a namespace",
        .params = PARAMS({"namespace", PARAM_NAMESPACE}, {"properties", PARAM_MAP, .optional = true},
                         {"more", PARAM_MAP, .optional = true, .list = true}),
        .example = "create_namespace 'sales'\ncreate_namespace 'small', {'hbase.namespace.quota.maxtables' => 5}",
        .run = create_namespace,
        .aim_holds = ERROR_EXISTS,
    },
    {
        .name = "describe_namespace",
        .summary = "Show a namespace's properties and quotas",
        .params = PARAMS(NAMESPACE_PARAM),
        .example = "describe_namespace 'sales'",
        .run = describe_namespace,
        .render = render_description,
    },
    {
        .name = "drop_namespace",
        .summary = "Delete an empty namespace",
        .params = PARAMS(NAMESPACE_PARAM),
        .example = "drop_namespace 'sales'",
        .operation = ADMIN_DROP_NAMESPACE,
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
    {
        .name = "list_namespace_tables",
        .summary = "List a namespace's tables",
        .params = PARAMS(NAMESPACE_PARAM),
        .example = "list_namespace_tables 'sales'",
        .run = list_namespace_tables,
        .render = ddl_render_tables,
        .returns = RETURNS_VALUE,
    },
    {},
};

const Command *const namespace_tables[] = {commands, NULL};
