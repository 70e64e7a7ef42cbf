/* The master's switches, and the chores that they govern. */
#include "base/text.h"
#include "commands/tools/tools.h"

/* A dry run gives the true state too, since scripts keep it to put it back. */
static json_t *set_switch(Session *session, const json_t *args, GError **error)
{
    json_auto_t *was_on = command_fetch(session, ADMIN_SET_SWITCH, args, "was_on", error);
    return json_is_null(was_on) ? command_fetch(session, ADMIN_GET_SWITCH, args, "on", error) : json_incref(was_on);
}

static json_t *balancer(Session *session, const json_t *args, GError **error)
{
    const json_t *modes = json_object_get(args, "modes");
    json_auto_t *input =
        json_pack("{sb sb}", "ignore_rit", json_has_string(modes, "force") || json_has_string(modes, "ignore_rit"),
                  "dry_run", json_has_string(modes, "dry_run"));
    return command_forward(session, ADMIN_BALANCE, input, error);
}

static json_t *balancer_ran(const json_t *, const json_t *reply)
{
    return json_boolean(json_flag(reply, "balancer_ran"));
}

/* The words that came with HBase 2.5 get the text that came with them. */
static void render_balance(GString *out, const json_t *args, const json_t *reply)
{
    const json_t *modes = json_object_get(args, "modes");
    if (!json_has_string(modes, "dry_run") && !json_has_string(modes, "ignore_rit"))
        command_render_value(out, args, json_object_get(reply, "balancer_ran"));
    else if (json_flag(reply, "balancer_ran"))
        g_string_append_printf(
            out, "Balancer ran\nMoves calculated: %" G_GINT64_FORMAT ", moves executed: %" G_GINT64_FORMAT "\n",
            json_int(reply, "moves_calculated"), json_int(reply, "moves_executed"));
    else
        g_string_append(out, "Balancer did not run. See logs for details.\n");
}

static json_t *normalize(Session *session, const json_t *args, GError **error)
{
    json_auto_t *input = json_deep_copy(args);
    if (!json_object_get(input, "table_names"))
        json_object_set_new(input, "table_names", json_array());
    json_array_append(json_object_get(input, "table_names"), json_object_get(args, "table_name"));
    return command_fetch(session, ADMIN_NORMALIZE, input, "normalizer_ran", error);
}

static const Param normalize_options[] = {
    {"table_name", PARAM_TABLE, "Only this table.", COMPLETE_TABLE},
    {"table_names", PARAM_TABLE, "Only these tables.", COMPLETE_TABLE, .list = true},
    {"regex", PARAM_STRING, "Only the tables that match this pattern."},
    {"namespace", PARAM_NAMESPACE, "Only the tables of this namespace.", COMPLETE_NAMESPACE},
    {},
};

// clang-format off
#define SWITCH(setter, getter, which, label, what) \
    {.name = (setter), .summary = "Turn " what " on or off, and show how it was", .params = PARAMS({"on", PARAM_BOOL}), \
     .example = setter " false", .run = set_switch, .presets = PRESETS({"switch", which}, {"label", label}), \
     SHOWS_VALUE}, \
    {.name = (getter), .summary = "Show whether " what " is on", .example = (getter), \
     .operation = ADMIN_GET_SWITCH, .member = "on", .presets = PRESETS({"switch", which}), SHOWS_VALUE}
#define CHORE(command, which, what, returned) \
    {.name = (command), .summary = (what), .example = (command), .operation = ADMIN_RUN_CHORE, .member = "result", \
     .presets = PRESETS({"chore", which}), .returns = (returned)}
#define SPLIT_OR_MERGE {"switch", PARAM_STRING, .choices = "split|merge"}
// clang-format on

const Command switch_tools[] = {
    SWITCH("balance_switch", "balancer_enabled", "balancer", "Previous balancer state : ", "the balancer"),
    SWITCH("catalogjanitor_switch", "catalogjanitor_enabled", "janitor", "", "the catalog janitor"),
    SWITCH("cleaner_chore_switch", "cleaner_chore_enabled", "cleaner", "", "the cleaner of old HFiles and WALs"),
    SWITCH("normalizer_switch", "normalizer_enabled", "normalizer", "", "the region normalizer"),
    SWITCH("snapshot_cleanup_switch", "snapshot_cleanup_enabled", "snapshot-cleanup",
           "Previous snapshot cleanup state : ", "the deletion of expired snapshots"),
    CHORE("catalogjanitor_run", "janitor", "Clear away the parents of splits and merges now, and count them",
          RETURNS_VALUE),
    CHORE("cleaner_chore_run", "cleaner", "Delete the old HFiles and WALs that nothing needs now", RETURNS_VALUE),
    CHORE("flush_master_store", "master-flush", "Write the memstore of the master's own store to files",
          RETURNS_QUIETLY),
    CHORE("hbck_chore_run", "hbck", "Have the master renew its report of inconsistent regions", RETURNS_VALUE),
    {
        .name = "splitormerge_switch",
        .summary = "Allow or forbid splits or merges, and show how it was",
        .params = PARAMS(SPLIT_OR_MERGE, {"on", PARAM_BOOL}),
        .example = "splitormerge_switch 'SPLIT', false",
        .run = set_switch,
        SHOWS_VALUE,
    },
    {
        .name = "splitormerge_enabled",
        .summary = "Show whether splits or merges are allowed",
        .params = PARAMS(SPLIT_OR_MERGE),
        .example = "splitormerge_enabled 'MERGE'",
        .operation = ADMIN_GET_SWITCH,
        .member = "on",
        SHOWS_VALUE,
    },
    {
        .name = "is_in_maintenance_mode",
        .summary = "Show whether the master was started in maintenance mode",
        .example = "is_in_maintenance_mode",
        .operation = ADMIN_GET_SWITCH,
        .member = "on",
        .presets = PRESETS({"switch", "maintenance"}),
        SHOWS_VALUE,
    },
    {
        .name = "balancer",
        .summary = "Run the balancer now, and show whether it ran",
        .details = "It does not run while it is switched off, or while regions are in transition. 'ignore_rit', or "
                   "'force', overrides the second. 'dry_run' counts the moves and makes none, even while it is off.",
        .params =
            PARAMS({"modes", PARAM_STRING, .choices = "dry_run|ignore_rit|force", .optional = true, .list = true}),
        .example = "balancer\nbalancer 'dry_run', 'ignore_rit'",
        .run = balancer,
        .render = render_balance,
        .value = balancer_ran,
    },
    {
        .name = "normalize",
        .summary = "Ask the normalizer to even out the sizes of regions, and show whether it will",
        .details = "It must be switched on, and works only on tables with NORMALIZATION_ENABLED.",
        .options = OPTIONS(normalize_options),
        .example = "normalize\nnormalize NAMESPACE => 'sales', REGEX => '.*_log'",
        .run = normalize,
        SHOWS_VALUE,
    },
    {},
};
