/* Tries a key on a sample file, and draws where its rows would go. */
#include "commands/ddl/ddl.h"
#include "commands/dumping/text_options.h"
#include "commands/keys/chart.h"
#include "commands/keys/internal.h"
#include "tabular/keys/reading.h"

enum { DEFAULT_LIMIT = 1000000, MOST_ROWS = 10000000, MOST_DRAWN_REGIONS = 10000 };
enum { FEWEST_ROWS_IN_REGION = 8, FEWEST_ROWS_TO_JUDGE = 100 };

static json_t *choose_splits(Session *session, const json_t *args, const Trial *trial, GError **error)
{
    bool are_given =
        json_object_get(args, "splits") || json_object_get(args, "splits_file") || json_object_get(args, "splitalgo");
    if (json_text(args, "table"))
        return are_given || json_object_get(args, "numregions")
                   ? fail_null(error, ERROR_USAGE, "TABLE gives the regions, and so goes with no other split keys.")
                   : get_splits_run(session, args, error);
    if (are_given) {
        json_auto_t *options = json_copy((json_t *)args);
        json_object_del(options, "key");
        return specs_splits(options, error);
    }
    gint64 most = trial->key->prefix.buckets ? MOST_DRAWN_REGIONS : trial->sample.keys->len / FEWEST_ROWS_IN_REGION;
    gint64 regions = MAX(MIN(prefix_default_regions(trial->key->prefix), most), 2);
    return sample_splits_of_rows(&trial->sample, trial->key->prefix, json_int_or(args, "numregions", regions));
}

static json_t *design_key(Session *session, const json_t *args, GError **error)
{
    g_autoptr(Records) records = records_open(session, json_text(args, "file"), args, error);
    g_autoptr(KeyDesign) key = records ? reading_bind_key(records, json_object_get(args, "key"), error) : NULL;
    if (!key)
        return NULL;
    g_auto(Trial) trial = trial_new(key);
    if (!reading_try(records, (size_t)json_int_or(args, "limit", DEFAULT_LIMIT), &trial, error))
        return NULL;
    sample_sort(&trial.sample);
    json_auto_t *splits = choose_splits(session, args, &trial, error);
    if (json_array_size(splits) >= MOST_DRAWN_REGIONS)
        return fail_null(error, ERROR_USAGE, "It draws at most %d regions. Give NUMREGIONS.", MOST_DRAWN_REGIONS);
    return splits ? trial_report(&trial, splits) : NULL;
}

/* An even spread looks the same, whatever the number of regions. */
static void append_arrival(GString *out, const json_t *region, double stretch_rows, double regions)
{
    static const char shades[] = ".:+#";
    json_each (rows, json_object_get(region, "arrival")) {
        double share = json_number_value(rows) / stretch_rows, times_even = share * regions;
        size_t shade = times_even < 0.5 ? 0 : times_even >= 4 || share > 0.8 ? 3 : times_even >= 2 ? 2 : 1;
        g_string_append_c(out, share > 0 ? shades[shade] : ' ');
    }
}

static void render_spread(GString *out, const json_t *result)
{
    const json_t *regions = json_object_get(result, "regions");
    int width = chart_key_width(regions);
    double rows = (double)json_int(result, "rows"), most = chart_most(regions, "rows");
    size_t stretches = json_array_size(json_object_get(json_array_get(regions, 0), "arrival"));
    chart_append_key(out, NULL, width);
    g_string_append_printf(out, " %8s %-*s IN ORDER OF ARRIVAL\n", "ROWS", CHART_BAR_WIDTH, "OVERALL");
    json_each (region, regions) {
        chart_append_key(out, region, width);
        g_string_append_printf(out, " %8" G_GINT64_FORMAT " ", json_int(region, "rows"));
        chart_append_bar(out, (double)json_int(region, "rows"), most);
        append_arrival(g_string_append(out, " |"), region, rows / (double)stretches, (double)json_array_size(regions));
        g_string_append(out, "|\n");
    }
    g_string_append_printf(out,
                           "Beside an even share, . is less, : the same, + more and # far more.\n"
                           "The rows keep about %.0f of %zu regions busy at a time.\n",
                           json_real_value(json_object_get(result, "regions_at_once")), json_array_size(regions));
    if (rows < FEWEST_ROWS_TO_JUDGE)
        g_string_append(out, "But so few rows say little about the spread.\n");
}

static void render_design(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "%s%" G_GINT64_FORMAT " row(s) give keys of %d bytes on average, such as %s\n\n",
                           json_flag(result, "whole_file") ? "" : "The first ", json_int(result, "rows"),
                           (int)json_int(result, "key_bytes"), json_text(result, "example"));
    render_spread(out, result);
    g_string_append(out, "\nQueries:\n");
    json_each (query, json_object_get(result, "queries"))
        g_string_append_printf(out, "  %s\n", json_text(query, "text"));
    const json_t *findings = json_object_get(result, "findings");
    g_string_append_printf(out, "\n%zu finding(s)\n", json_array_size(findings));
    json_each (finding, findings)
        g_string_append_printf(out, "  %s\n", json_text(finding, "message"));
}

static const Param design_options[] = {
    KEY_OPTION(false),
    {"limit", PARAM_INT, "How many rows to try. The default is a million.", .min = 1, .max = MOST_ROWS},
    {"table", PARAM_TABLE, "Spread the rows over this table's regions.", COMPLETE_TABLE},
    {"numregions", PARAM_INT, "The default is the salt's buckets, or else up to 16.", .min = 2,
     .max = MOST_DRAWN_REGIONS},
    {"splitalgo", PARAM_STRING, "As in create, with NUMREGIONS."},
    {"splits", PARAM_ANY, "As in create.", .list = true},
    {"splits_file", PARAM_STRING, "As in create."},
    {},
};

const Command design_commands[] = {
    {
        .name = "design_key",
        .summary = "Try a row key on sample rows, and show its spread, its faults and the queries that it serves",
        .details = "The rows should be in the order in which they would be written. Unless a table or split keys are "
                   "given, the regions are those that suggest_splits would make.",
        .params = PARAMS({"file", PARAM_STRING}),
        .options = OPTIONS(design_options, text_options),
        .example = "design_key 'orders.csv', KEY => 'id'\ndesign_key 'orders.csv', KEY => {FIELDS => ['user', {NAME => "
                   "'time', REVERSE_TIME => true}], SALT_BUCKETS => 8, HASH_FIELDS => 'user'}",
        .run = design_key,
        .render = render_design,
    },
    {},
};
