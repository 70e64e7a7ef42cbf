/* The commands that make a table or change its schema. */
#include "base/interrupt.h"
#include "commands/ddl/ddl.h"
#include "commands/dialogue.h"
#include "hbase/schema.h"

static const Param *const create_groups[] = {shared_attributes, split_options,       family_attributes,
                                             table_attributes,  obsolete_attributes, NULL};
static const Param *const alter_groups[] = {shared_attributes, alter_options,       family_attributes,
                                            table_attributes,  obsolete_attributes, NULL};

/* Takes over the split keys. */
static json_t *create_table(Session *session, const char *table, json_t *schema, json_t *splits, GError **error)
{
    json_int_t regions = (json_int_t)json_array_size(splits) + 1;
    json_t *input = json_pack("{ss sO so}", "table", table, "schema", schema, "splits", splits);
    return admin_do(session_cluster(session), ADMIN_CREATE_TABLE, input, error)
               ? json_pack("{ss sI}", "table", table, "regions", regions)
               : NULL;
}

static json_t *create(Session *session, const json_t *args, GError **error)
{
    json_auto_t *schema = json_pack("{s{} s{} s[]}", "attributes", "configuration", "families");
    json_auto_t *rest = json_object();
    json_t *splits = specs_apply(json_object_get(args, "family"), create_groups, schema, rest, error)
                         ? specs_splits(rest, error)
                         : NULL;
    if (!splits)
        return NULL;
    if (json_text(rest, "splits_file"))
        json_object_set_new(json_object_get(schema, "attributes"), "SPLITS_FILE",
                            json_escaped(json_contents(json_object_get(rest, "splits_file"))));
    return create_table(session, json_text(args, "table"), schema, splits, error);
}

static void render_create(GString *out, const json_t *args, const json_t *)
{
    g_string_append_printf(out, "Created table %s\n", json_text(args, "table"));
}

static json_t *reword_absent(const char *table, GError **error)
{
    if (error_is(*error, ERROR_NOT_FOUND))
        error_set(error, ERROR_NOT_FOUND, "Can't find a table: %s", table);
    return NULL;
}

static json_t *alter(Session *session, const json_t *args, GError **error)
{
    Cluster *cluster = session_cluster(session);
    const char *table = json_text(args, "table");
    json_auto_t *schema = command_forward(session, ADMIN_GET_SCHEMA, args, error);
    if (!schema)
        return reword_absent(table, error);
    json_auto_t *rest = json_pack("{ss sO}", "table", table, "schema", schema);
    if (!specs_apply(json_object_get(args, "change"), alter_groups, schema, rest, error))
        return NULL;
    const char *deleted = json_text(rest, "deleted");
    g_autofree char *consequence =
        deleted ? g_strdup_printf("These families of %s will be deleted, with their data: %s.", table, deleted) : NULL;
    if (deleted && !session_confirm_if_protected(session, cluster, consequence, error))
        return NULL;
    json_auto_t *modified = command_forward(session, ADMIN_MODIFY_TABLE, rest, error);
    json_auto_t *progress = modified ? command_forward(session, ADMIN_ALTER_PROGRESS, args, error) : NULL;
    bool reopened = !json_is_false(json_object_get(rest, "reopen_regions"));
    return progress
               ? json_pack("{ss sI sb}", "table", table, "regions", json_int(progress, "regions"), "reopened", reopened)
               : NULL;
}

static void render_updated(GString *out, const json_t *, const json_t *result)
{
    int regions = (int)json_int(result, "regions");
    if (regions)
        g_string_append_printf(out, "%d/%d regions updated.\nDone.\n", regions, regions);
    else
        g_string_append(out, "All regions updated.\nDone.\n");
}

static void render_alter(GString *out, const json_t *args, const json_t *result)
{
    if (json_flag(result, "reopened"))
        render_updated(g_string_append(out, "Updating all regions with the new schema...\n"), args, result);
    else
        g_string_append(out, "WARNING: Each region keeps the old schema until it is next opened.\n");
}

static json_t *alter_status(Session *session, const json_t *args, GError **error)
{
    const char *table = json_text(args, "table");
    if (!ddl_known_state(session, table, error))
        return reword_absent(table, error);
    for (Retry retry = retry_within(cluster_patience(session_cluster(session))); !retry_expired(&retry);) {
        json_auto_t *progress = command_forward(session, ADMIN_ALTER_PROGRESS, args, error);
        if (json_int(progress, "pending") == 0)
            return json_incref(progress);
        dialogue_say(session, "%" G_GINT64_FORMAT "/%" G_GINT64_FORMAT " regions updated.",
                     json_int(progress, "regions") - json_int(progress, "pending"), json_int(progress, "regions"));
        if (!interrupt_sleep(G_TIME_SPAN_SECOND, error))
            return NULL;
    }
    return fail_null(error, ERROR_BUSY, "Some regions of %s are still not open. See rit.", table);
}

static json_t *change_sft(Session *session, const json_t *args, GError **error)
{
    json_auto_t *input = json_copy((json_t *)args);
    if (!json_text(input, "tracker")) {
        json_object_set(input, "tracker", json_object_get(input, "family"));
        json_object_del(input, "family");
    }
    if (!json_text(input, "tracker"))
        return fail_null(error, ERROR_USAGE, "The tracker is missing.");
    return schema_check_tracker(json_text(input, "tracker"), error)
               ? command_forward(session, ADMIN_CHANGE_TRACKER, input, error)
               : NULL;
}

static json_t *clone_table_schema(Session *session, const json_t *args, GError **error)
{
    json_auto_t *schema = ddl_known_state(session, json_text(args, "table"), error)
                              ? command_forward(session, ADMIN_GET_SCHEMA, args, error)
                              : NULL;
    if (!schema)
        return NULL;
    json_t *splits =
        json_is_false(json_object_get(args, "preserve_splits")) ? json_array() : get_splits_run(session, args, error);
    return splits ? create_table(session, json_text(args, "new_table"), schema, splits, error) : NULL;
}

const Command ddl_schema_commands[] = {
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
        .name = "alter_async",
        .summary = "Do as alter does, without reporting on the regions",
        .details = "It returns once the master has finished, so that the next command sees the change.",
        .params = PARAMS(TABLE_PARAM, {"change", PARAM_SPECS, .complete = COMPLETE_FAMILY}),
        .options = alter_groups,
        .example = "alter_async 'orders', NAME => 'f', VERSIONS => 5",
        .run = alter,
    },
    {
        .name = "alter_status",
        .summary = "Wait until all of a table's regions are open, as after an alter",
        .params = PARAMS(TABLE_PARAM),
        .example = "alter_status 'orders'",
        .run = alter_status,
        .render = render_updated,
        .render_item = dialogue_render,
        .is_slow = true,
    },
    {
        .name = "change_sft",
        .summary = "Change the store file tracker of a table or of one family",
        .details = "The tracker, which always comes last, is DEFAULT, FILE or a class.",
        .params = PARAMS(TABLE_PARAM, {"family", PARAM_BYTES, .complete = COMPLETE_FAMILY, .optional = true},
                         {"tracker", PARAM_STRING, .optional = true}),
        .example = "change_sft 'orders', 'FILE'\nchange_sft 'orders', 'f', 'DEFAULT'",
        .run = change_sft,
    },
    {
        .name = "clone_table_schema",
        .summary = "Create an empty table like another, with its split keys unless told false",
        .params = PARAMS(TABLE_PARAM, {"new_table", PARAM_TABLE}, {"preserve_splits", PARAM_BOOL, .optional = true}),
        .example = "clone_table_schema 'orders', 'orders_next'\nclone_table_schema 'orders', 'orders_small', false",
        .run = clone_table_schema,
    },
    {
        .name = "create",
        .summary = "Create a table, and pre-split it",
        .details = "Each family is a name or a hash with NAME. Other hashes give the table's attributes and its "
                   "splits. A family attribute in a hash with no NAME applies to every family. The hashes that "
                   "describe prints will do.",
        .params = PARAMS({"table", PARAM_TABLE}, {"family", PARAM_SPECS}),
        .options = create_groups,
        .example = "create 'orders', {NAME => 'f', COMPRESSION => 'GZ'}, {NUMREGIONS => 32, SPLITALGO => "
                   "'HexStringSplit'}\ncreate 'users', 'f', SPLITS => ['g', 'p', '\\x80']\ncreate 'events', 'f', "
                   "SALT_BUCKETS => 16",
        .run = create,
        .render = render_create,
        .returns = RETURNS_TABLE,
        .aim_holds = ERROR_EXISTS,
    },
    {},
};
