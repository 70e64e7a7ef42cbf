/* Grants, which need the AccessController coprocessor. */
#include "commands/groups.h"
#include "commands/security/cell_grants.h"
#include "hbase/grants.h"

// clang-format off
#define PLACE_PARAMS {"table", PARAM_STRING, .complete = COMPLETE_TABLE, .optional = true}, \
    {"family", PARAM_BYTES, .complete = COMPLETE_FAMILY, .optional = true}, {"qualifier", PARAM_BYTES, .optional = true}
// clang-format on

static void render_capabilities(GString *out, const json_t *, const json_t *result)
{
    json_each (name, result)
        g_string_append_printf(out, "%s\n", json_string_value(name));
}

/* With the coprocessor loaded but authorization off, the master would keep grants that nothing enforces. */
static bool check_available(Session *session, GError **error)
{
    json_auto_t *capabilities = command_fetch(session, ADMIN_SECURITY, NULL, "capabilities", error);
    return capabilities && (json_has_string(capabilities, "AUTHORIZATION") ||
                            fail(error, ERROR_FAILED, "DISABLED: Security features are not available"));
}

static bool check_namespace(Session *session, const json_t *place, GError **error)
{
    const char *space = json_text(place, "namespace");
    if (json_text(place, "family"))
        return fail(error, ERROR_USAGE, "A family belongs to a table, and @%.100s is a namespace.", space);
    json_auto_t *all = command_fetch(session, ADMIN_LIST_NAMESPACES, NULL, "namespaces", error);
    return all &&
           (json_has_string(all, space) || fail(error, ERROR_NOT_FOUND, "Can't find a namespace: %.255s", space));
}

static bool check_table(Session *session, const json_t *place, GError **error)
{
    const char *family = json_text(place, "family");
    json_auto_t *schema = command_forward(session, ADMIN_GET_SCHEMA, place, error);
    if (error_is(*error, ERROR_NOT_FOUND))
        return fail(error, ERROR_NOT_FOUND, "Can't find a table: %s", json_text(place, "table"));
    return schema && (!family || json_find(json_object_get(schema, "families"), "name", family) ||
                      fail(error, ERROR_NOT_FOUND, "Can't find a family: %.255s", family));
}

/* The arguments, with '@name' as a "namespace". The master would accept a place that does not exist. */
static json_t *find_place(Session *session, const json_t *args, GError **error)
{
    const char *table = json_text(args, "table");
    if (!*json_text(args, "user"))
        return fail_null(error, ERROR_USAGE, "The user's name is empty.");
    if ((json_text(args, "family") && !table) || (json_text(args, "qualifier") && !json_text(args, "family")))
        return fail_null(error, ERROR_USAGE, "A qualifier needs its family, and a family its table.");
    json_auto_t *place = json_copy((json_t *)args);
    if (table && table[0] == '@') {
        json_object_set_new(place, "namespace", json_string(table + 1));
        json_object_del(place, "table");
    }
    return check_available(session, error) &&
                   (!table || (table[0] == '@' ? check_namespace : check_table)(session, place, error))
               ? json_incref(place)
               : NULL;
}

static json_t *grant(Session *session, const json_t *args, GError **error)
{
    const json_t *words = json_object_get(args, "actions_and_place");
    if (json_is_object(json_array_get(words, 0)))
        return check_available(session, error) ? cell_grants_run(session, json_object_get(args, "user"), words, error)
                                               : NULL;
    json_auto_t *named = params_bind(PARAMS({"actions", PARAM_STRING}, PLACE_PARAMS), NULL, words, error);
    json_object_set(named, "user", json_object_get(args, "user"));
    json_auto_t *place = named ? find_place(session, named, error) : NULL;
    return place ? command_forward(session, json_text(place, "table") ? ADMIN_GRANT : ADMIN_GRANT_WIDELY, place, error)
                 : NULL;
}

static void render_grant(GString *out, const json_t *, const json_t *result)
{
    if (json_object_get(result, "rows"))
        g_string_append_printf(out, "%" G_GINT64_FORMAT " row(s)\n", json_int(result, "rows"));
}

static json_t *revoke_grant(Session *session, const json_t *args, GError **error)
{
    json_auto_t *place = find_place(session, args, error);
    return place ? command_forward(session, ADMIN_REVOKE, place, error) : NULL;
}

static json_t *user_permission(Session *session, const json_t *args, GError **error)
{
    const char *pattern = json_text(args, "pattern");
    json_auto_t *input = json_object();
    if (pattern && *pattern)
        json_object_set_new(input, *pattern == '@' ? "namespaces" : "tables", json_string(pattern + (*pattern == '@')));
    return check_available(session, error) ? command_fetch(session, ADMIN_FIND_GRANTS, input, "grants", error) : NULL;
}

static const char *text_or_nothing(const json_t *item, const char *key)
{
    return json_text(item, key) ? json_text(item, key) : "";
}

static void render_grants(GString *out, const json_t *, const json_t *result)
{
    g_string_append(out, "User  Namespace,Table,Family,Qualifier:Permission\n");
    json_each (item, result) {
        const char *table = json_text(item, "table");
        g_autofree char *space = table ? bytes_escape(name_split_table(table).namespace_) : NULL;
        g_string_append_printf(out, " %s %s,%s,%s,%s: [Permission: actions=", json_text(item, "user"),
                               table ? space : text_or_nothing(item, "namespace"), table ? table : "",
                               text_or_nothing(item, "family"), text_or_nothing(item, "qualifier"));
        g_autoptr(GError) none = NULL;
        json_auto_t *actions = grants_name_actions(text_or_nothing(item, "actions"), &none);
        json_each (action, actions)
            g_string_append_printf(out, "%s%s", action_index ? "," : "", json_string_value(action));
        g_string_append(out, "]\n");
    }
    command_render_count(out, result);
}

static const Command commands[] = {
    {
        .name = "grant",
        .summary = "Let a user or a @group do more",
        .details = "The actions are letters: R to read, W to write, X to call coprocessors, C to create and alter, and "
                   "A to administer. A @namespace may follow, or a table, its family and a qualifier. With none, the "
                   "grant is on the whole cluster. It adds to what the user has there. A table, a hash of users and "
                   "their actions, and a hash of scan's options instead write the cells that the scan finds again, "
                   "with those grants in place of their own, and without any TTL or label that they had.",
        .params = PARAMS({"user", PARAM_BYTES}, {"actions_and_place", PARAM_SPECS, .complete = COMPLETE_TABLE}),
        .example = "grant 'etl', 'RW', 'orders'\ngrant '@analysts', 'R', '@sales'\n"
                   "grant 'audit', 'R', 'orders', 'f', 'total'\ngrant 'orders', {'audit' => 'R'}, {COLUMNS => 'f', "
                   "ROWPREFIXFILTER => 'eu-'}",
        .run = grant,
        .render = render_grant,
    },
    {
        .name = "list_security_capabilities",
        .summary = "List the kinds of authentication and authorization that are on",
        .example = "list_security_capabilities",
        .operation = ADMIN_SECURITY,
        .member = "capabilities",
        .render = render_capabilities,
        .returns = RETURNS_VALUE,
    },
    {
        .name = "revoke",
        .summary = "Take back a grant on the cluster, a @namespace, a table, a family or a column",
        .details = "Grants on wider or narrower places stay.",
        .params = PARAMS({"user", PARAM_BYTES}, PLACE_PARAMS),
        .example = "revoke 'etl', 'orders'\nrevoke '@analysts', '@sales'",
        .run = revoke_grant,
    },
    {
        .name = "user_permission",
        .summary = "List the grants on the cluster, or on the tables or @namespaces that match a pattern",
        .params = PARAMS({"pattern", PARAM_STRING, .complete = COMPLETE_TABLE, .optional = true}),
        .example = "user_permission 'sales:.*'\nuser_permission '@sales'",
        .run = user_permission,
        .render = render_grants,
    },
    {},
};

const Command *const security_tables[] = {commands, NULL};
