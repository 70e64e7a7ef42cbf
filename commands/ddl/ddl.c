#include "commands/ddl/ddl.h"

#include "base/text.h"
#include "hbase/clones.h"
#include "replication/location.h"

static const Param *const create_groups[] = {shared_attributes, split_options, family_attributes, table_attributes,
                                             NULL};
static const Param *const alter_groups[] = {shared_attributes, alter_options, family_attributes, table_attributes,
                                            NULL};

static json_t *create(Session *session, const json_t *args, GError **error)
{
    json_auto_t *schema = json_pack("{s{} s{} s[]}", "attributes", "configuration", "families");
    json_auto_t *rest = json_object();
    json_t *splits = specs_apply(json_object_get(args, "family"), create_groups, schema, rest, error)
                         ? specs_splits(rest, error)
                         : NULL;
    if (!splits)
        return NULL;
    const char *table = json_text(args, "table");
    json_int_t regions = (json_int_t)json_array_size(splits) + 1;
    if (json_text(rest, "splits_file"))
        json_object_set_new(json_object_get(schema, "attributes"), "SPLITS_FILE",
                            json_escaped(json_contents(json_object_get(rest, "splits_file"))));
    json_t *input = json_pack("{ss sO so}", "table", table, "schema", schema, "splits", splits);
    return admin_do(session_cluster(session), ADMIN_CREATE_TABLE, input, error)
               ? json_pack("{ss sI}", "table", table, "regions", regions)
               : NULL;
}

static void render_create(GString *out, const json_t *args, G_GNUC_UNUSED const json_t *result)
{
    g_string_append_printf(out, "Created table %s\n", json_text(args, "table"));
}

static json_t *alter(Session *session, const json_t *args, GError **error)
{
    Cluster *cluster = session_cluster(session);
    const char *table = json_text(args, "table");
    json_auto_t *input = json_pack("{ss}", "table", table);
    json_auto_t *schema = admin_call(cluster, ADMIN_GET_SCHEMA, input, error);
    json_auto_t *rest = json_object();
    if (error_is(*error, ERROR_NOT_FOUND))
        error_set(error, ERROR_NOT_FOUND, "Can't find a table: %s", table);
    if (!schema || !specs_apply(json_object_get(args, "change"), alter_groups, schema, rest, error))
        return NULL;
    const char *deleted = json_text(rest, "deleted");
    g_autofree char *consequence =
        deleted ? g_strdup_printf("Family %s of %s will be deleted, with its data.", deleted, table) : NULL;
    if ((deleted && !session_confirm_if_protected(session, cluster, consequence, error)) ||
        !admin_do(cluster, ADMIN_MODIFY_TABLE, json_pack("{ss sO}", "table", table, "schema", schema), error))
        return NULL;
    json_auto_t *regions = command_fetch(session, ADMIN_LIST_REGIONS, input, "regions", error);
    const char *replicas = json_text(json_object_get(schema, "attributes"), "REGION_REPLICATION");
    json_int_t count =
        (json_int_t)json_array_size(regions) * (replicas ? (guint16)g_ascii_strtoll(replicas, NULL, 10) : 1);
    return regions ? json_pack("{ss sI}", "table", table, "regions", count) : NULL;
}

static void render_alter(GString *out, G_GNUC_UNUSED const json_t *args, const json_t *result)
{
    int regions = (int)json_int(result, "regions");
    g_string_append_printf(out, "Updating all regions with the new schema...\n%d/%d regions updated.\nDone.\n", regions,
                           regions);
}

static json_t *list(Session *session, const json_t *args, GError **error)
{
    return command_fetch(session, ADMIN_LIST_TABLES, args, "tables", error);
}

static void render_list(GString *out, G_GNUC_UNUSED const json_t *args, const json_t *result)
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

static json_t *has_state(Session *session, const json_t *args, const char *wanted, GError **error)
{
    const char *state = admin_table_state(session_cluster(session), json_text(args, "table"), error);
    if (text_equal(state, "ABSENT"))
        return fail_null(error, ERROR_NOT_FOUND, "Unknown table %s!", json_text(args, "table"));
    return state ? json_boolean(text_equal(state, wanted)) : NULL;
}

static json_t *is_enabled(Session *session, const json_t *args, GError **error)
{
    return has_state(session, args, "ENABLED", error);
}

static json_t *is_disabled(Session *session, const json_t *args, GError **error)
{
    return has_state(session, args, "DISABLED", error);
}

static void render_boolean(GString *out, G_GNUC_UNUSED const json_t *args, const json_t *result)
{
    g_string_append(out, json_is_true(result) ? "true\n" : "false\n");
}

static json_t *enable(Session *session, const json_t *args, GError **error)
{
    return admin_call(session_cluster(session), ADMIN_ENABLE_TABLE, args, error);
}

static json_t *disable(Session *session, const json_t *args, GError **error)
{
    return admin_call(session_cluster(session), ADMIN_DISABLE_TABLE, args, error);
}

/* Only a dry run looks, since the search needs the files and takes a call for each linked one. */
static bool plan_clones(Session *session, const char *table, GError **error)
{
    g_autoptr(GError) problem = NULL;
    const Location *root = location_find(session, NULL, &problem);
    json_auto_t *clones = root ? clones_find(root->files, table, &problem) : NULL;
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
        .name = "alter",
        .summary = "Add, change or delete column families, or change a table's attributes",
        .details = "Each change is a family's name or a hash. A family attribute in a hash with no NAME applies to the "
                   "families that the command names.",
        .params = PARAMS(TABLE_PARAM, {"change", PARAM_SPECS, .complete = COMPLETE_FAMILY}),
        .options = alter_groups,
        .example = "alter 'orders', NAME => 'f', VERSIONS => 5\nalter 'orders', 'g', {MAX_FILESIZE => '20GB'}\nalter "
                   "'orders', NAME => 'g', METHOD => 'delete'",
        .run = alter,
        .render = render_alter,
    },
    {
        .name = "create",
        .summary = "Create a table, and pre-split it",
        .details = "Each family is a name or a hash with NAME. Other hashes give the table's attributes and its "
                   "splits. A family attribute in a hash with no NAME applies to every family.",
        .params = PARAMS({"table", PARAM_TABLE}, {"family", PARAM_SPECS}),
        .options = create_groups,
        .example = "create 'orders', {NAME => 'f', COMPRESSION => 'GZ'}, {NUMREGIONS => 32, SPLITALGO => "
                   "'HexStringSplit'}\ncreate 'users', 'f', SPLITS => ['g', 'p', '\\x80']",
        .run = create,
        .render = render_create,
        .returns = RETURNS_TABLE,
        .aim_holds = ERROR_EXISTS,
    },
    {
        .name = "describe",
        .summary = "Show a table's families and attributes",
        .params = PARAMS(TABLE_PARAM),
        .example = "describe 'orders'",
        .run = describe_run,
        .render = describe_render,
    },
    {
        .name = "disable",
        .summary = "Take a table offline",
        .params = PARAMS(TABLE_PARAM),
        .example = "disable 'orders'",
        .run = disable,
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
        .run = enable,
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
        .name = "get_splits",
        .summary = "List a table's split keys",
        .params = PARAMS(TABLE_PARAM),
        .example = "get_splits 'orders'",
        .run = get_splits_run,
        .render = get_splits_render,
        .returns = RETURNS_VALUE,
    },
    {
        .name = "is_disabled",
        .summary = "Say whether a table is disabled",
        .params = PARAMS(TABLE_PARAM),
        .example = "is_disabled 'orders'",
        .run = is_disabled,
        .render = render_boolean,
        .returns = RETURNS_VALUE,
    },
    {
        .name = "is_enabled",
        .summary = "Say whether a table is enabled",
        .params = PARAMS(TABLE_PARAM),
        .example = "is_enabled 'orders'",
        .run = is_enabled,
        .render = render_boolean,
        .returns = RETURNS_VALUE,
    },
    {
        .name = "list",
        .summary = "List the tables, or those whose whole name matches a pattern",
        .params = PARAMS({"pattern", PARAM_STRING, .complete = COMPLETE_TABLE, .optional = true}),
        .example = "list\nlist 'sales:.*'",
        .run = list,
        .render = render_list,
        .returns = RETURNS_VALUE,
    },
    {
        .name = "list_regions",
        .summary = "List a table's regions, with their servers, sizes and locality",
        .params = PARAMS(TABLE_PARAM, {"server_name", PARAM_STRING, .optional = true},
                         {"columns", PARAM_STRING, .choices = REGION_COLUMNS, .optional = true, .list = true}),
        .options =
            OPTIONS(PARAMS({"server_name", PARAM_STRING, "Only the regions on servers whose names begin with this."},
                           {"locality_threshold", PARAM_FRACTION, "Only the regions with at most this locality."},
                           {"columns", PARAM_STRING, "The columns to show.", .choices = REGION_COLUMNS, .list = true})),
        .example =
            "list_regions 'orders'\nlist_regions 'orders', {LOCALITY_THRESHOLD => 0.8}, ['SERVER_NAME', 'LOCALITY']",
        .run = list_regions_run,
        .render = list_regions_render,
    },
    {0},
};

const Command *const ddl_tables[] = {commands, NULL};
