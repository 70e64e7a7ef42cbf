#include "commands/restoring/restoring.h"

#include "base/text.h"
#include "commands/groups.h"
#include "replication/locality/locality.h"
#include "replication/restore/restore.h"

/* Rounded down, so that 1.00 means all. */
static double locality_of(const json_t *holder)
{
    return (int)(json_number_value(json_object_get(holder, "locality")) * 100) / 100.0;
}

void restore_render(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "Restored %s from %s, and read from its %" G_GINT64_FORMAT " regions.\n",
                           json_text(result, "table"), json_text(result, "snapshot"), json_int(result, "regions"));
    if (json_object_get(result, "pause_ms"))
        g_string_append_printf(
            out, json_flag(result, "online") ? "Its clients waited %.1f s.\n" : "It was offline for %.1f s.\n",
            (double)json_int(result, "pause_ms") / 1000);
    if (json_object_get(result, "locality"))
        g_string_append_printf(out, "Its locality is %.2f.\n", locality_of(result));
    if (json_text(result, "failsafe"))
        g_string_append_printf(out, "What it held is kept for a day in %s.\n", json_text(result, "failsafe"));
}

static void append_locality(GString *out, int width, const char *name, const json_t *holder)
{
    g_autofree char *size = text_of_size((guint64)json_int(holder, "bytes"));
    g_string_append_printf(out, "%-*s  %7" G_GINT64_FORMAT "  %10s  %8.2f\n", width, name, json_int(holder, "regions"),
                           size, locality_of(holder));
}

static void render_locality(GString *out, const json_t *, const json_t *result)
{
    const json_t *servers = json_object_get(result, "servers");
    int width = (int)strlen("SERVER");
    json_each (server, servers)
        width = MAX(width, (int)strlen(json_text(server, "server")));
    if (json_object_get(result, "moved"))
        g_string_append_printf(out, "Moved %" G_GINT64_FORMAT " regions, and compacted %" G_GINT64_FORMAT ".\n",
                               json_int(result, "moved"), json_int(result, "compacted"));
    g_string_append_printf(out, "%-*s  %7s  %10s  %8s\n", width, "SERVER", "REGIONS", "SIZE", "LOCALITY");
    json_each (server, servers)
        append_locality(out, width, json_text(server, "server"), server);
    append_locality(out, width, "all", result);
}

const Param online_options[] = {
    {"online", PARAM_BOOL, "Keep the table enabled, so that its clients wait a moment and none fails."},
    {"max_pause", PARAM_DURATION,
     "With ONLINE, the longest that clients may have to wait. The default is 60; they give up after about 128.",
     .min = 2, .max = 120},
    {},
};

const Param restore_options[] = {
    {"keep_schema", PARAM_BOOL,
     "Keep the table's own tuning. Its families, and their TTL and versions, still come from the snapshot."},
    {"max_filesize", PARAM_SIZE, "The size above which the restored table's regions split.", .min = 1},
    {"restore_acl", PARAM_BOOL, "Add the grants that the snapshot holds."},
    {},
};

static const Command commands[] = {
    {
        .name = "locality",
        .summary = "Show how much of a table lies on the hosts that serve it",
        .params = PARAMS(TABLE_PARAM),
        .options = OPTIONS(PARAMS(
            {"fix", PARAM_BOOL, "Move regions to their blocks, evenly, and compact those that moving cannot mend."})),
        .example = "locality 'orders'\nlocality 'orders', FIX => true",
        .run = locality_run,
        .render = render_locality,
    },
    {
        .name = "restore_table",
        .summary = "Restore a table from a snapshot, and bring it back into service",
        .details = "It takes a failsafe snapshot, restores, reads from every region, and moves the regions to their "
                   "blocks. If anything fails, the table is rolled back. Without ONLINE, it is disabled meanwhile.",
        .params = PARAMS(SNAPSHOT_PARAM),
        .options = OPTIONS(
            PARAMS({"as", PARAM_TABLE, "Restore into this table, in place of the snapshot's own.", COMPLETE_TABLE}),
            online_options, restore_options),
        .example = "restore_table 'orders-0102', ONLINE => true\nrestore_table 'orders-0102', AS => 'orders_check'",
        .run = restore_table_run,
        .render = restore_render,
        .asks = true,
    },
    {
        .name = "rollback_table",
        .summary = "Return a table to the failsafe of its last restore",
        .details = "What the table holds now is kept for a day, as a snapshot called hbsh-rejected-TABLE-TIME.",
        .params = PARAMS(TABLE_PARAM),
        .options = OPTIONS(online_options),
        .example = "rollback_table 'orders', ONLINE => true",
        .run = restore_rollback_run,
        .render = restore_render,
        .asks = true,
    },
    {},
};

const Command *const restoring_tables[] = {commands, rebuild_commands, NULL};
