#include "commands/compare/compare.h"

#include "base/text.h"
#include "commands/compare/rows.h"
#include "commands/dml/query.h"

enum { DEFAULT_SETTLE_SECONDS = 2 };

static const struct {
    const char *name, *text;
} verdicts[VERDICT_COUNT] = {
    [VERDICT_SAME] = {"same"},
    [VERDICT_CAUGHT_UP] = {"caught_up"},
    [VERDICT_CHANGING] = {"changing", "not judged: it changed during the comparison"},
    [VERDICT_ONLY_HERE] = {"missing", "missing from the other table"},
    [VERDICT_ONLY_THERE] = {"extra", "only in the other table"},
    [VERDICT_DIFFERENT] = {"different", "has different cells"},
};

typedef struct {
    Comparison comparison;
    Console *console;
    gint64 limit;
    gint64 rows[VERDICT_COUNT];
} Tally;

static gint64 differing(const Tally *tally)
{
    return tally->rows[VERDICT_ONLY_HERE] + tally->rows[VERDICT_ONLY_THERE] + tally->rows[VERDICT_DIFFERENT];
}

static bool take_verdict(void *context, const char *line, GError **error)
{
    Tally *tally = context;
    int verdict = g_ascii_digit_value(line[0]);
    tally->rows[verdict] += verdict == VERDICT_SAME ? g_ascii_strtoll(line + 1, NULL, 10) : 1;
    if (!verdicts[verdict].text)
        return true;
    json_auto_t *item = json_pack("{ss ss}", "row", line + 1, "verdict", verdicts[verdict].name);
    return (!tally->console || tally->console->emit(tally->console, item, error)) && differing(tally) < tally->limit;
}

static json_t *conclude(const Tally *tally, GError **error)
{
    gint64 changing = tally->rows[VERDICT_CHANGING];
    gint64 matching = tally->rows[VERDICT_SAME] + tally->rows[VERDICT_CAUGHT_UP];
    if (differing(tally) == 0 && changing == 0)
        return json_pack("{sI sI}", "matching", (json_int_t)matching, "caught_up",
                         (json_int_t)tally->rows[VERDICT_CAUGHT_UP]);
    error_set(error, differing(tally) > 0 ? ERROR_FAILED : ERROR_BUSY,
              "%" G_GINT64_FORMAT " row(s) differ, and %" G_GINT64_FORMAT " match.", differing(tally), matching);
    if (changing > 0)
        error_append(error,
                     "%" G_GINT64_FORMAT " changed during the comparison and could not be judged: compare again, "
                     "or raise SETTLE.",
                     changing);
    if (differing(tally) >= tally->limit)
        error_append(error, "The comparison stopped at its LIMIT.");
    return NULL;
}

json_t *compare_run(Session *session, Console *console, const json_t *args, GError **error)
{
    Cluster *here = session_cluster(session);
    Cluster *there = json_text(args, "with") ? session_find_cluster(session, json_text(args, "with"), error) : here;
    const char *other_table = json_text(args, json_text(args, "as") ? "as" : "table");
    if (!there)
        return NULL;
    if (text_equal(other_table, json_text(args, "table")) && cluster_is_same(here, there))
        return fail_null(error, ERROR_USAGE,
                         "That compares %s with itself. Give another cluster as WITH, or another "
                         "table as AS.",
                         other_table);
    json_each (family, json_object_get(args, "families")) {
        if (strchr(json_string_value(family), ':'))
            return fail_null(error, ERROR_USAGE, "FAMILIES takes whole families, and not %s.",
                             json_string_value(family));
    }
    if (!admin_do(there, ADMIN_REGION_EDGES, json_pack("{ss}", "table", other_table), error)) {
        g_prefix_error(error, "On %s: ", cluster_name(there));
        return NULL;
    }
    json_auto_t *input = query_input(args, error);
    json_object_del(input, "limit");
    query_copy(input, "columns", args, "families");
    json_object_update_new(input, json_pack("{sb sb}", "digests", true, "cache_blocks", false));
    Tally tally = {
        {other_table, g_get_real_time() / G_TIME_SPAN_MILLISECOND,
         json_int_or(args, "settle", DEFAULT_SETTLE_SECONDS) * G_TIME_SPAN_SECOND},
        console,
        json_int_or(args, "limit", G_MAXINT64),
    };
    RangeRun run = {
        .clusters = {here, there},
        .input = input,
        .workers = (unsigned)json_int_or(args, "workers", DEFAULT_RANGE_WORKERS),
        .work = compare_range,
        .take = take_verdict,
        .context = &tally,
    };
    if (input && ranges_run(session, &run, error))
        return conclude(&tally, error);
    /* A closed pipe ends a command quietly, which here would pass for a match. */
    return error_is(*error, ERROR_INTERRUPTED) && !*(*error)->message
               ? fail_null(error, ERROR_FAILED, "The tables do not match, and the output was closed before the end.")
               : NULL;
}

static json_t *compare_tables(Session *session, const json_t *args, GError **error)
{
    return compare_run(session, session->console, args, error);
}

static void render_verdict(GString *out, const json_t *, const json_t *item)
{
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++) {
        if (text_equal(verdicts[i].name, json_text(item, "verdict")))
            g_string_append_printf(out, " %s %s\n", json_text(item, "row"), verdicts[i].text);
    }
}

static void render_match(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "%" G_GINT64_FORMAT " row(s) match, each as it was when it was read.\n",
                           json_int(result, "matching"));
    if (json_int(result, "caught_up") > 0)
        g_string_append_printf(out, "%" G_GINT64_FORMAT " of them changed meanwhile, and matched at a second look.\n",
                               json_int(result, "caught_up"));
}

static const Param compare_options[] = {
    {"with", PARAM_STRING, "The other table's cluster. The default is this one.", COMPLETE_CLUSTER},
    {"as", PARAM_TABLE, "The other table's name. The default is the same name.", COMPLETE_TABLE},
    {"families", PARAM_BYTES, "Only these families.", COMPLETE_FAMILY, .list = true},
    {"timerange", PARAM_INT, "[FROM, TO]: only the cells from one timestamp up to another.", .list = true},
    {"versions", PARAM_INT, "How many versions of each cell to compare. The default is 1.", .min = 1},
    {"startrow", PARAM_BYTES, "The first row."},
    {"stoprow", PARAM_BYTES, "The row to stop before."},
    {"settle", PARAM_DURATION, "How long replication gets before a second look at a row. The default is 2 seconds.",
     .max = 3600},
    {"limit", PARAM_INT, "Stop after this many rows that differ.", .min = 1},
    RANGE_WORKERS_OPTION,
    {},
};

const Command compare_commands[] = {
    {
        .name = "compare_tables",
        .summary = "Name the rows in which two tables differ",
        .details = "Rows match if their columns, timestamps and values do. One that does not is read again after "
                   "SETTLE. If it was written or deleted since the start, by this machine's clock, and still differs, "
                   "it is named as not judged. A change to a row that has been compared is not seen. The exit status "
                   "is 1 if rows differ, and otherwise 75 if some were not judged.",
        .params = PARAMS(TABLE_PARAM),
        .options = OPTIONS(compare_options),
        .example =
            "compare_tables 'orders', WITH => 'dr'\ncompare_tables 'orders', AS => 'orders_copy', FAMILIES => ['f']",
        .run = compare_tables,
        .render_item = render_verdict,
        .items_key = "rows",
        .render = render_match,
    },
    {},
};
