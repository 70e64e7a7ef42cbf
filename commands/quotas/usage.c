/* How much space tables and snapshots take, as space quotas count it. */
#include "commands/hash_order.h"
#include "commands/quotas/quotas.h"

json_t *quotas_require(json_t *listing, GError **error)
{
    return json_is_null(listing)
               ? fail_null(error, ERROR_FAILED, "Quota Support disabled. Please enable in configuration.")
               : listing;
}

static json_t *list_sizes(Session *session, const json_t *args, GError **error)
{
    bool of_tables = text_equal(json_text(args, "of"), "table");
    json_auto_t *sizes =
        quotas_require(command_fetch(session, of_tables ? ADMIN_QUOTA_TABLE_SIZES : ADMIN_QUOTA_SNAPSHOT_SIZES, NULL,
                                     of_tables ? "tables" : "snapshots", error),
                       error);
    return sizes ? hash_order(sizes, json_text(args, "of")) : NULL;
}

static void render_sizes(GString *out, const json_t *args, const json_t *result)
{
    g_autofree char *heading = g_ascii_strup(json_text(args, "of"), -1);
    g_string_append_printf(out, "%s  SIZE\n", heading);
    json_each (item, result)
        g_string_append_printf(out, " %s %" G_GINT64_FORMAT "\n", json_text(item, json_text(args, "of")),
                               json_int(item, "size"));
    command_render_count(out, result);
}

static bool is_wanted(const json_t *args, const char *table)
{
    Pb__TableName name = name_split_table(table);
    const char *wanted = json_text(args, "table");
    const char *space = json_text(args, "namespace");
    return (!wanted || text_equal(wanted, table) || bytes_compare(name.qualifier, bytes_of_string(wanted)) == 0) &&
           (!space || bytes_compare(name.namespace_, bytes_of_string(space)) == 0);
}

static json_t *list_usage(Session *session, const json_t *args, GError **error)
{
    json_auto_t *input = json_pack("{ss*}", "server", json_text(args, "regionserver"));
    json_auto_t *all = quotas_require(command_fetch(session, ADMIN_QUOTA_USAGE, input, "tables", error), error);
    json_auto_t *ordered = hash_order(all, "table");
    json_t *chosen = all ? json_array() : NULL;
    json_each (item, ordered) {
        if (is_wanted(args, json_text(item, "table")))
            json_array_append(chosen, item);
    }
    return chosen;
}

static void render_usage(GString *out, const json_t *, const json_t *result)
{
    g_string_append(out, " TABLE USAGE LIMIT IN_VIOLATION POLICY\n");
    json_each (item, result)
        g_string_append_printf(out, " %s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s %s\n", json_text(item, "table"),
                               json_int(item, "usage"), json_int(item, "limit"),
                               json_flag(item, "in_violation") ? "true" : "false",
                               json_text(item, "policy") ? json_text(item, "policy") : "None");
    command_render_count(out, result);
}

const Command quota_usage_commands[] = {
    {
        .name = "list_quota_snapshots",
        .summary = "Show how much of its space quota each table uses",
        .details = "HBase works these out about once a minute.",
        .options = OPTIONS(
            PARAMS({"table", PARAM_TABLE, "Only this table, or those of this name in any namespace.", COMPLETE_TABLE},
                   {"namespace", PARAM_NAMESPACE, "Only the tables in this namespace.", COMPLETE_NAMESPACE},
                   {"regionserver", PARAM_STRING, "Show what this server knows. Its name is host,port,start code."})),
        .example = "list_quota_snapshots NAMESPACE => 'sales'",
        .run = list_usage,
        .render = render_usage,
    },
    {
        .name = "list_quota_table_sizes",
        .summary = "Show the size of each table, as space quotas count it",
        .example = "list_quota_table_sizes",
        .presets = PRESETS({"of", "table"}),
        .run = list_sizes,
        .render = render_sizes,
    },
    {
        .name = "list_snapshot_sizes",
        .summary = "Show the bytes that each snapshot adds to its table's use of a space quota",
        .example = "list_snapshot_sizes",
        .presets = PRESETS({"of", "snapshot"}),
        .run = list_sizes,
        .render = render_sizes,
    },
    {},
};
