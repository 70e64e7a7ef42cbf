#include "commands/ddl/ddl.h"

#include "base/text.h"
#include "commands/groups.h"
#include "hbase/dependents.h"
#include "replication/location.h"

void ddl_render_tables(GString *out, const json_t *, const json_t *result)
{
    command_render_names(out, "TABLE", result);
}

static json_t *exists(Session *session, const json_t *args, GError **error)
{
    const char *state = admin_table_state(session_cluster(session), json_text(args, "table"), error);
    return state ? json_boolean(!text_equal(state, "ABSENT")) : NULL;
}

static void render_exists(GString *out, const json_t *args, const json_t *result)
{
    g_string_append_printf(out, "Table %s does %sexist\n", json_text(args, "table"),
                           json_is_true(result) ? "" : "not ");
}

const char *ddl_known_state(Session *session, const char *table, GError **error)
{
    const char *state = admin_table_state(session_cluster(session), table, error);
    return text_equal(state, "ABSENT") ? fail_null(error, ERROR_NOT_FOUND, "Unknown table %s!", table) : state;
}

static json_t *has_state(Session *session, const json_t *args, GError **error)
{
    const char *state = ddl_known_state(session, json_text(args, "table"), error);
    return state ? json_boolean(text_equal(state, json_text(args, "state"))) : NULL;
}

static json_t *get_table(Session *, const json_t *args, GError **)
{
    return json_copy((json_t *)args);
}

/* Only a dry run looks, since the search needs the files and takes a call for each linked one. */
static bool plan_clones(Session *session, const char *table, GError **error)
{
    g_autoptr(GError) problem = NULL;
    const Location *root = location_find(session, NULL, &problem);
    json_auto_t *clones = root ? dependents_find_clones(root->files, table, &problem) : NULL;
    json_each (clone, clones)
        session_plan(session, "Leave in the archive the files that table %s links to.", json_string_value(clone));
    if (error_is(problem, ERROR_INTERRUPTED))
        g_propagate_error(error, g_steal_pointer(&problem));
    if (problem)
        session_notice(session, "Could not look for clones of %s. %s", table, problem->message);
    return !*error;
}

static json_t *drop(Session *session, const json_t *args, GError **error)
{
    json_auto_t *result = admin_call(session_cluster(session), ADMIN_DROP_TABLE, args, error);
    return result && (!session->plan || plan_clones(session, json_text(args, "table"), error)) ? json_incref(result)
                                                                                               : NULL;
}

static const Command commands[] = {
    {
        .name = "disable",
        .summary = "Take a table offline",
        .params = PARAMS(TABLE_PARAM),
        .example = "disable 'orders'",
        .operation = ADMIN_DISABLE_TABLE,
        .aim_holds = ERROR_NOT_FOUND,
    },
    {
        .name = "drop",
        .summary = "Delete a disabled table",
        .params = PARAMS(TABLE_PARAM),
        .example = "drop 'orders'",
        .run = drop,
        .destroys = true,
        .aim_holds = ERROR_NOT_FOUND,
    },
    {
        .name = "enable",
        .summary = "Bring a table online",
        .params = PARAMS(TABLE_PARAM),
        .example = "enable 'orders'",
        .operation = ADMIN_ENABLE_TABLE,
    },
    {
        .name = "exists",
        .summary = "Say whether a table exists",
        .params = PARAMS(TABLE_PARAM),
        .example = "exists 'orders'",
        .run = exists,
        .render = render_exists,
        .returns = RETURNS_VALUE,
    },
    {
        .name = "get_table",
        .summary = "Give an object whose methods are the commands on a table",
        .params = PARAMS(TABLE_PARAM),
        .example = "get_table('orders').count",
        .run = get_table,
        .returns = RETURNS_TABLE,
    },
    {
        .name = "is_disabled",
        .summary = "Say whether a table is disabled",
        .params = PARAMS(TABLE_PARAM),
        .example = "is_disabled 'orders'",
        .run = has_state,
        .presets = PRESETS({"state", "DISABLED"}),
        SHOWS_VALUE,
    },
    {
        .name = "is_enabled",
        .summary = "Say whether a table is enabled",
        .params = PARAMS(TABLE_PARAM),
        .example = "is_enabled 'orders'",
        .run = has_state,
        .presets = PRESETS({"state", "ENABLED"}),
        SHOWS_VALUE,
    },
    {
        .name = "list",
        .summary = "List the tables, or those whose whole name matches a pattern",
        .params = PARAMS({"pattern", PARAM_STRING, .complete = COMPLETE_TABLE, .optional = true}),
        .example = "list\nlist 'sales:.*'",
        .operation = ADMIN_LIST_TABLES,
        .member = "tables",
        .render = ddl_render_tables,
        .returns = RETURNS_VALUE,
    },
    {
        .name = "list_disabled_tables",
        .summary = "List the tables that are disabled",
        .example = "list_disabled_tables",
        .operation = ADMIN_LIST_TABLES,
        .member = "tables",
        .presets = PRESETS({"state", "DISABLED"}),
        .render = ddl_render_tables,
        .returns = RETURNS_VALUE,
    },
    {
        .name = "list_enabled_tables",
        .summary = "List the tables that are enabled",
        .example = "list_enabled_tables",
        .operation = ADMIN_LIST_TABLES,
        .member = "tables",
        .presets = PRESETS({"state", "ENABLED"}),
        .render = ddl_render_tables,
        .returns = RETURNS_VALUE,
    },
    {},
};

const Command *const ddl_tables[] = {commands,          ddl_schema_commands,  ddl_bulk_commands,
                                     describe_commands, region_list_commands, NULL};
