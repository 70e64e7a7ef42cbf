/* A table's request rates and sizes, region by region. */
#include "base/interrupt.h"
#include "commands/keys/chart.h"
#include "commands/keys/internal.h"
#include "commands/prompt/prompt.h"
#include "replication/regions.h"

enum { DEFAULT_MIN_RATE = 100 };

BalanceLimits hotspots_limits(Cluster *cluster, const json_t *schema, const json_t *args)
{
    return (BalanceLimits){(gint64)(regions_size_limit(cluster, schema) >> 20),
                           (double)json_int_or(args, "min_rate", DEFAULT_MIN_RATE)};
}

/* Gives the rows that top would show, by the regions' whole names. */
static json_t *measure(Cluster *cluster, const json_t *args, GError **error)
{
    json_auto_t *earlier = loads_sample(cluster, error);
    gint64 delay = json_int_or(args, "delay", TOP_DEFAULT_DELAY) * G_TIME_SPAN_SECOND;
    json_auto_t *later = earlier && interrupt_sleep(delay, error) ? loads_sample(cluster, error) : NULL;
    if (!later)
        return NULL;
    json_auto_t *frame = loads_frame(earlier, later, &(LoadsView){"regions", loads_find_figure("name")});
    json_t *by_name = json_object();
    json_each (row, json_object_get(frame, "rows"))
        json_object_set(by_name, json_text(row, "name"), row);
    return by_name;
}

static json_t *describe_region(const json_t *region, const json_t *row)
{
    static const char *const figures[] = {"server", "requests", "reads", "writes"};
    json_t *item = json_pack("{ss ss ss so}", "encoded", json_text(region, "encoded"), "start",
                             json_text(region, "start"), "end", json_text(region, "end"), "size_mb",
                             row ? json_integer(json_int(row, "size_mb") + json_int(row, "memstore_mb")) : json_null());
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        json_object_set(item, figures[i], row ? json_object_get(row, figures[i]) : json_null());
    return item;
}

static json_t *hotspots(Session *session, const json_t *args, GError **error)
{
    Cluster *cluster = session_cluster(session);
    const char *table = json_text(args, "table");
    json_auto_t *schema = admin_table_schema(cluster, table, error);
    const char *state = schema ? admin_table_state(cluster, table, error) : NULL;
    if (state && !text_equal(state, "ENABLED"))
        return fail_null(error, ERROR_DISABLED, "Table %s is not enabled, so no server has figures for it.", table);
    json_auto_t *rows = state ? measure(cluster, args, error) : NULL;
    json_auto_t *regions = rows ? regions_list(cluster, table, error) : NULL;
    if (!regions)
        return NULL;
    json_t *list = json_array();
    json_each (region, regions)
        json_array_append_new(list, describe_region(region, json_object_get(rows, json_text(region, "name"))));
    /* That one cannot be split. */
    json_t *advice =
        text_equal(table, "hbase:meta") ? json_array() : balance_advise(list, hotspots_limits(cluster, schema, args));
    return json_pack("{ss so so}", "table", table, "regions", list, "advice", advice);
}

static void render_hotspots(GString *out, const json_t *, const json_t *result)
{
    const json_t *regions = json_object_get(result, "regions");
    int width = chart_key_width(regions);
    double most_requests = chart_most(regions, "requests"), most_mb = chart_most(regions, "size_mb");
    chart_append_key(out, NULL, width);
    g_string_append_printf(out, " %8s %8s %*s %10s %*s SERVER\n", "READ/S", "WRITE/S", CHART_BAR_WIDTH, "", "SIZE",
                           CHART_BAR_WIDTH, "");
    json_each (region, regions) {
        chart_append_key(out, region, width);
        if (!json_text(region, "server")) {
            g_string_append(out, " not open\n");
            continue;
        }
        g_autofree char *size = text_of_size((guint64)json_int(region, "size_mb") << 20);
        g_string_append_printf(out, " %8.0f %8.0f ", json_number_value(json_object_get(region, "reads")),
                               json_number_value(json_object_get(region, "writes")));
        chart_append_bar(out, json_number_value(json_object_get(region, "requests")), most_requests);
        g_string_append_printf(out, " %10s ", size);
        chart_append_bar(out, (double)json_int(region, "size_mb"), most_mb);
        g_string_append_printf(out, " %s\n", json_text(region, "server"));
    }
    json_each (advice, json_object_get(result, "advice"))
        g_string_append_printf(out, "%s\n    %s\n", json_text(advice, "reason"), json_text(advice, "command"));
    if (json_array_size(json_object_get(result, "advice")) == 0)
        g_string_append(out, "No region needs a split or a merge.\n");
}

const Command hotspot_commands[] = {
    {
        .name = "hotspots",
        .summary = "Draw each region's request rate and size, and name those to split or merge",
        .details = "It changes nothing. A size counts the files and the memstore.",
        .params = PARAMS(TABLE_PARAM),
        .options = OPTIONS(PARAMS(
            {"delay", PARAM_DURATION, "How long to count requests. The default is 3 seconds.", .min = 1, .max = 86400},
            {"min_rate", PARAM_INT, "The fewest requests a second that make a region hot. The default is 100."})),
        .example = "hotspots 'orders'\nhotspots 'orders', DELAY => 60",
        .run = hotspots,
        .render = render_hotspots,
    },
    {},
};
