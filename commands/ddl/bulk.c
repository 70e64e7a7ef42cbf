/* The commands on every table that a pattern matches. */
#include "commands/ddl/ddl.h"
#include "commands/dialogue.h"
#include "hbase/schema.h"

static json_t *on_matching(Session *session, const json_t *args, Bulk bulk, const char *participle, GError **error)
{
    json_auto_t *list = command_forward(session, ADMIN_LIST_TABLES, args, error);
    bulk.names = json_object_get(list, "tables");
    bulk.noun = "tables";
    bulk.field = "table";
    json_each (name, bulk.names)
        dialogue_say(session, "%s", json_string_value(name));
    json_auto_t *result = list ? dialogue_run_bulk(session, &bulk, args, error) : NULL;
    if (json_object_get(result, "done") && !session->plan)
        dialogue_say(session, "%zu tables successfully %s", json_array_size(json_object_get(result, "done")),
                     participle);
    return dialogue_end_bulk(&bulk, result, participle, error);
}

static json_t *disable_all(Session *session, const json_t *args, GError **error)
{
    return on_matching(session, args, (Bulk){.verb = "Disable", .operation = ADMIN_DISABLE_TABLE}, "disabled", error);
}

static json_t *enable_all(Session *session, const json_t *args, GError **error)
{
    return on_matching(session, args, (Bulk){.verb = "Enable", .operation = ADMIN_ENABLE_TABLE}, "enabled", error);
}

static json_t *drop_all(Session *session, const json_t *args, GError **error)
{
    return on_matching(session, args, (Bulk){.verb = "Drop", .operation = ADMIN_DROP_TABLE}, "dropped", error);
}

static json_t *change_sft_all(Session *session, const json_t *args, GError **error)
{
    Bulk bulk = {.verb = "Change", .operation = ADMIN_CHANGE_TRACKER};
    return schema_check_tracker(json_text(args, "tracker"), error) ? on_matching(session, args, bulk, "changed", error)
                                                                   : NULL;
}

static void render_unmatched(GString *out, const json_t *args, const json_t *result)
{
    if (json_array_size(json_object_get(result, "matched")) == 0)
        g_string_append_printf(out, "No tables matched the regex %s\n", json_text(args, "pattern"));
}

// clang-format off
#define PATTERN_PARAM {"pattern", PARAM_STRING, .complete = COMPLETE_TABLE}
#define IN_BULK(command) .name = #command, .run = (command), .render = render_unmatched, .render_item = dialogue_render, \
    .details = "It lists the tables and asks. A piped script answers with y on its next line, and so does --yes."
// clang-format on

const Command ddl_bulk_commands[] = {
    {
        IN_BULK(change_sft_all),
        .summary = "Change the store file tracker of the tables that match a pattern",
        .params = PARAMS(PATTERN_PARAM, {"tracker", PARAM_STRING}),
        .example = "change_sft_all 'sales:.*', 'FILE'",
    },
    {
        IN_BULK(disable_all),
        .summary = "Take the tables that match a pattern offline",
        .params = PARAMS(PATTERN_PARAM),
        .example = "disable_all 'sales:.*'",
    },
    {
        IN_BULK(drop_all),
        .summary = "Delete the disabled tables that match a pattern",
        .params = PARAMS(PATTERN_PARAM),
        .example = "drop_all 'scratch_.*'",
        .destroys = true,
    },
    {
        IN_BULK(enable_all),
        .summary = "Bring the tables that match a pattern online",
        .params = PARAMS(PATTERN_PARAM),
        .example = "enable_all 'sales:.*'",
    },
    {},
};
