#include "commands/maintenance/maintenance.h"

#include "base/text.h"
#include "commands/groups.h"
#include "commands/units.h"
#include "replication/compaction/run.h"
#include "replication/locality/locality.h"
#include "replication/retention/hold.h"
#include "replication/retention/prune.h"

static void render_compacted(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out,
                           "Compacted %" G_GINT64_FORMAT " regions of %" G_GINT64_FORMAT
                           " tables, and skipped %" G_GINT64_FORMAT ".\n",
                           json_int(result, "compacted"), json_int(result, "tables"), json_int(result, "skipped"));
}

static const char *text_or_empty(const json_t *holder, const char *key)
{
    return json_text(holder, key) ? json_text(holder, key) : "";
}

static void render_compactions(GString *out, const json_t *, const json_t *result)
{
    const json_t *run = json_object_get(result, "run");
    if (json_is_object(run)) {
        g_string_append_printf(out, "compact_tables '%s' began at ", text_or_empty(run, "pattern"));
        units_append_time(out, json_int(run, "started"));
        g_string_append_printf(out, " (%s): %" G_GINT64_FORMAT " regions compacted, %" G_GINT64_FORMAT " left.\n",
                               json_text(run, "state"), json_int(run, "compacted"), json_int(run, "left"));
    }
    json_each (failure, json_object_get(run, "failures"))
        g_string_append_printf(out, "  %s %s: %s\n", text_or_empty(failure, "table"), text_or_empty(failure, "region"),
                               text_or_empty(failure, "message"));
    g_string_append_printf(out, "%-7s  %-5s  %4s  %-32s  %s\n", "STATE", "KIND", "DONE", "REGION", "SERVER  TABLE");
    json_each (region, json_object_get(result, "regions"))
        g_string_append_printf(out, "%-7s  %-5s  %3d%%  %-32s  %s  %s\n", json_text(region, "state"),
                               json_text(region, "kind"),
                               (int)(json_number_value(json_object_get(region, "progress")) * 100),
                               json_text(region, "region"), json_text(region, "server"), json_text(region, "table"));
    g_string_append_printf(out, "%zu row(s)\n", json_array_size(json_object_get(result, "regions")));
}

static void render_pruned(GString *out, const json_t *, const json_t *result)
{
    json_each (snapshot, json_object_get(result, "kept"))
        g_string_append_printf(out, "Kept %s: %s\n", json_text(snapshot, "name"), json_text(snapshot, "kept"));
    json_each (name, json_object_get(result, "deleted"))
        g_string_append_printf(out, "Deleted %s\n", json_string_value(name));
    g_string_append_printf(out, "%zu kept, %zu deleted.\n", json_array_size(json_object_get(result, "kept")),
                           json_array_size(json_object_get(result, "deleted")));
}

static void render_hold(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "Snapshot %s is %s", json_text(result, "name"),
                           json_int(result, "until") ? "held until " : "not held");
    if (json_int(result, "until"))
        units_append_time(out, json_int(result, "until"));
    g_string_append(out, ".\n");
}

static void render_balanced(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "Moved %" G_GINT64_FORMAT " of the %" G_GINT64_FORMAT " regions of %s.\n",
                           json_int(result, "moved"), json_int(result, "regions"), json_text(result, "table"));
}

const Param retention_options[] = {
    {"keep", PARAM_INT, "Keep this many of each table's newest.", .max = 1000000},
    {"keep_daily", PARAM_INT, "Keep the newest of each of this many days that have any.", .max = 1000000},
    {"keep_weekly", PARAM_INT, "Likewise for weeks, which begin on Monday.", .max = 1000000},
    {"keep_monthly", PARAM_INT, "Likewise for months.", .max = 1000000},
    {"max_delete", PARAM_INT, "Delete none if more than this many would go. The default is 20."},
    {},
};

static const Param compact_options[] = {
    {"per_server", PARAM_INT, "How many at once on each server. The default is 1.", .min = 1, .max = 1000},
    {"window", PARAM_STRING, "Start compactions only at these times of day, as in '22:00-04:00'."},
    TIME_ZONE_OPTION,
    {"min_age", PARAM_DURATION, "Only regions whose last major compaction is at least this old.", .max = UNITS_FOREVER},
    {"min_files", PARAM_INT, "Only regions with at least this many files in a store.", .min = 1},
    {"max_locality", PARAM_FRACTION, "Only regions whose locality is at most this."},
    {"family", PARAM_BYTES, "Only this column family.", COMPLETE_FAMILY},
    {"max_queue", PARAM_INT,
     "Wait while this many other regions are compacting or queued on a server. The default is 3.", .min = 1},
    {"deadline", PARAM_DURATION, "Give up on a region after this long. The default is 6 hours.", .min = 1,
     .max = UNITS_FOREVER},
    {},
};

static const Command commands[] = {
    {
        .name = "balance_table",
        .summary = "Spread one table's regions evenly, with the fewest moves",
        .details = "Of the regions that could move, it picks those that lose the least locality.",
        .params = PARAMS(TABLE_PARAM),
        .example = "balance_table 'orders'",
        .run = locality_balance_run,
        .render = render_balanced,
    },
    {
        .name = "compact_tables",
        .summary = "Major-compact the tables that match a pattern, a few regions at a time",
        .details =
            "It takes the oldest first, skips those with nothing to gain, and counts a region only once its files "
            "have been rewritten. If the window closes first, the exit status is 75, and the next run goes on.",
        .params = PARAMS({"pattern", PARAM_STRING, .complete = COMPLETE_TABLE}),
        .options = OPTIONS(compact_options),
        .example = "compact_tables 'orders|users', PER_SERVER => 1, WINDOW => '01:00-05:00', MIN_AGE => '7d'",
        .run = compact_tables_run,
        .render = render_compacted,
    },
    {
        .name = "compactions",
        .summary = "Show the compactions that are running, queued or stuck, and how far compact_tables has got",
        .example = "compactions",
        .run = compactions_run,
        .render = render_compactions,
    },
    {
        .name = "hold_snapshot",
        .summary = "Keep a snapshot from being pruned for a while",
        .params = PARAMS(SNAPSHOT_PARAM),
        .options = OPTIONS(
            PARAMS({"for", PARAM_DURATION, "How long, or 0 to end every hold.", .max = UNITS_FOREVER, .required = true},
                   AT_OPTION)),
        .example = "hold_snapshot 'orders-0102', FOR => '12h'",
        .run = hold_run,
        .render = render_hold,
    },
    {
        .name = "prune_snapshots",
        .summary = "Delete the older of the snapshots that match a pattern",
        .details = "The rules apply to each table's own. It never deletes the newest good one, one that is held, one "
                   "that a policy has yet to export, or one that a table needs.",
        .params = PARAMS({"pattern", PARAM_STRING, .complete = COMPLETE_SNAPSHOT}),
        .options = OPTIONS(
            retention_options,
            PARAMS({"tables", PARAM_STRING, "Only snapshots of the tables that match this pattern.", COMPLETE_TABLE},
                   AT_OPTION, TIME_ZONE_OPTION)),
        .example = "prune_snapshots 'orders-.*', KEEP => 3, KEEP_DAILY => 7, KEEP_MONTHLY => 12",
        .run = prune_run,
        .render = render_pruned,
        .asks = true,
    },
    {},
};

const Command *const maintenance_tables[] = {commands, NULL};
