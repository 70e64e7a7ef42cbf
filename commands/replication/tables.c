/* Replicating tables, and seeing how far behind that is. */
#include "commands/hash_order.h"
#include "commands/replication/replication.h"
#include "commands/restoring/restoring.h"
#include "commands/units.h"
#include "replication/export/export.h"
#include "replication/peers/lag.h"
#include "replication/peers/peers.h"
#include "replication/peers/replicate.h"

static void render_switched(GString *out, const json_t *args, const json_t *)
{
    if (json_flag(args, "on"))
        g_string_append_printf(out, "The replication of table '%s' successfully enabled\n", json_text(args, "table"));
    else
        g_string_append_printf(out, "Replication of table '%s' successfully disabled.\n", json_text(args, "table"));
}

/* Unlike the stock shell's other patterns, this one may match a part of the name. */
static json_t *list_replicated(Session *session, const json_t *args, GError **error)
{
    const char *pattern = json_text(args, "pattern");
    json_auto_t *filter = json_pack("{so*}", "pattern", pattern ? json_sprintf(".*(?:%s).*", pattern) : NULL);
    json_auto_t *tables = command_fetch(session, ADMIN_LIST_SCOPES, NULL, "tables", error);
    return command_filter(filter, tables, error);
}

static void render_replicated(GString *out, const json_t *, const json_t *result)
{
    size_t rows = 0;
    g_string_append(out, "TABLE:COLUMNFAMILY  ReplicationType\n");
    json_each (table, result) {
        const json_t *scopes = json_object_get(table, "scopes");
        json_auto_t *families = hash_order_of_keys(scopes);
        json_each (family, families)
            g_string_append_printf(out, " %s:%s %s\n", json_text(table, "name"), json_string_value(family),
                                   json_int(scopes, json_string_value(family)) == 1 ? "GLOBAL" : "UNKNOWN");
        rows += json_array_size(families);
    }
    g_string_append_printf(out, "%zu row(s)\n", rows);
}

static json_t *replication_lag(Session *session, const json_t *args, GError **error)
{
    return lag_describe(session_cluster(session), json_text(args, "id"), error);
}

static void append_figures(GString *out, int width, const char *name, const char *state, const json_t *item)
{
    g_autofree char *age = json_is_integer(json_object_get(item, "age_ms"))
                               ? g_strdup_printf("%.1f s", (double)json_int(item, "age_ms") / 1000)
                               : g_strdup("unknown");
    g_string_append_printf(out, "%-*s  %-9s  %5" G_GINT64_FORMAT "  %10s  ", width, name, state, json_int(item, "wals"),
                           age);
    if (json_int(item, "last_shipped"))
        units_append_time(out, json_int(item, "last_shipped"));
    g_string_append(out, json_int(item, "last_shipped") ? "\n" : "-\n");
}

static void render_lag(GString *out, const json_t *args, const json_t *result)
{
    const json_t *queues = json_text(args, "id") ? json_object_get(json_array_get(result, 0), "queues") : NULL;
    int width = (int)strlen("PEER_ID");
    json_each (peer, result)
        width = MAX(width, (int)strlen(json_text(peer, "id")));
    json_each (queue, queues)
        width = MAX(width, 1 + (int)strlen(json_text(queue, "server")));
    g_string_append_printf(out, "%-*s  %-9s  %5s  %10s  %s\n", width, "PEER_ID", "STATE", "WALS", "AGE",
                           "LAST_SHIPPED");
    json_each (peer, result)
        append_figures(out, width, json_text(peer, "id"), json_flag(peer, "enabled") ? "ENABLED" : "DISABLED", peer);
    json_each (queue, queues) {
        g_autofree char *name = g_strconcat(" ", json_text(queue, "server"), NULL);
        append_figures(out, width, name, json_flag(queue, "recovered") ? "RECOVERED" : "", queue);
    }
    command_render_count(out, result);
}

static void render_replica(GString *out, const json_t *args, const json_t *result)
{
    const json_t *copy = json_object_get(result, "copy");
    if (json_is_object(copy))
        g_string_append_printf(out, "Copied %s to %s.\n", json_text(result, "table"), json_text(result, "to"));
    if (json_text(copy, "failsafe"))
        restore_render(out, args, copy);
    g_string_append_printf(out, "Peer %s replicates %s to %s, and %s.\n", json_text(result, "peer"),
                           json_text(result, "table"), json_text(result, "to"),
                           json_flag(result, "caught_up") ? "has caught up" : "may still be catching up");
}

const Command replicated_table_commands[] = {
    {
        .name = "enable_table_replication",
        .summary = "Give all of a table's families a replication scope",
        .details = "Each peer that takes the table must have it with the same schema, and one that lacks it gets an "
                   "empty one. The rows that it has now are not sent: see replicate_table.",
        .params = PARAMS(TABLE_PARAM),
        .example = "enable_table_replication 'orders'",
        .presets = PRESETS({"on", "true"}),
        .run = scopes_switch_run,
        .render = render_switched,
    },
    {
        .name = "disable_table_replication",
        .summary = "Take the replication scope from all of a table's families",
        .params = PARAMS(TABLE_PARAM),
        .example = "disable_table_replication 'orders'",
        .presets = PRESETS({"on", "false"}),
        .run = scopes_switch_run,
        .render = render_switched,
    },
    {
        .name = "list_replicated_tables",
        .summary = "List the families that have a replication scope, in the tables whose name contains a pattern",
        .params = PARAMS({"pattern", PARAM_STRING, .complete = COMPLETE_TABLE, .optional = true}),
        .example = "list_replicated_tables '^sales:'",
        .run = list_replicated,
        .render = render_replicated,
    },
    {
        .name = "replication_lag",
        .summary = "Show each peer's queue and the age of what it is being sent, or one peer's on each server",
        .details = "WALS counts the one that each server is writing. HBase gives no age for a peer that is disabled or "
                   "has not connected. The figures are a few seconds old.",
        .params = PARAMS({"id", PARAM_STRING, .optional = true}),
        .example = "replication_lag\nreplication_lag 'dr'",
        .run = replication_lag,
        .render = render_lag,
    },
    {
        .name = "replicate_table",
        .summary = "Copy a table to another cluster and keep it up to date there, with no gap",
        .details =
            "It adds a disabled peer, sets the table's scope, copies the table, enables the peer, and waits until "
            "every edit made before the copy ended has arrived. If the copy fails, the peer and the scope are put "
            "back. Running it again finishes a run that died, and on a live replica only waits. Bulk loads and "
            "writes that skip the WAL are not replicated.",
        .params = PARAMS(TABLE_PARAM),
        .options = OPTIONS(
            PARAMS({"to", PARAM_STRING, "A cluster.", COMPLETE_CLUSTER, .required = true},
                   {"peer", PARAM_STRING,
                    "An id for the new peer, or that of one which already takes the table there. That one is disabled "
                    "during the copy, and enabled after it."},
                   {"cluster_key", PARAM_BYTES,
                    "How this cluster's servers reach the other. The default is from its site files."},
                   {"wait", PARAM_DURATION,
                    "How long the peer may take to catch up, or 0 not to wait. The default is procedure_timeout."},
                   {"replace", PARAM_BOOL,
                    "Replace a table that is not a copy of this one, or copy a live replica afresh."},
                   {"workers", PARAM_INT, "As in copy_table.", .min = 1, .max = MAX_WORKERS},
                   {"bandwidth", PARAM_INT, "A cap on the copy, in MiB a second.", .max = 1000000}),
            restore_options, online_options),
        .example =
            "replicate_table 'orders', TO => 'dr'\nreplicate_table 'orders', TO => 'dr', PEER => '1', WAIT => '2h'",
        .run = replicate_run,
        .render = render_replica,
        .asks = true,
    },
    {},
};
