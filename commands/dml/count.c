#include "commands/dml/cells.h"
#include "commands/dml/dml.h"
#include "commands/dml/pager.h"
#include "commands/dml/query.h"
#include "commands/dml/ranges.h"

enum { DEFAULT_INTERVAL = 1000 };

typedef struct {
    Console *console;
    gint64 interval, rows;
} Tally;

/* Which keys are milestones depends on the regions before, so all are handed on. No key is empty, so an empty line can
 * say that the filter has ended the whole scan. */
static bool list_keys(void *, Cluster *const *clusters, const json_t *input, Range *range, GError **error)
{
    g_auto(Pager) pager = {clusters[0], json_copy((json_t *)input)};
    while (!pager.done) {
        json_auto_t *page = pager_next(&pager, error);
        range_add_lines(range, json_contents(json_object_get(page, "keys")));
        if (json_flag(page, "cut_short"))
            range_add_lines(range, bytes_of_string("\n"));
    }
    return !*error;
}

static bool count_key(void *context, const char *key, GError **error)
{
    Tally *tally = context;
    if (!*key || ++tally->rows % tally->interval != 0)
        return *key;
    json_auto_t *milestone = json_pack("{ss sI}", "row", key, "count", (json_int_t)tally->rows);
    return tally->console->emit(tally->console, milestone, error);
}

static json_t *count(Session *session, const json_t *args, GError **error)
{
    json_auto_t *input = query_input(args, error);
    json_object_update_new(input,
                           json_pack("{sb sb}", "keys_only", true, "cache_blocks", json_flag(args, "cache_blocks")));
    Tally tally = {session->console, json_int_or(args, "interval", DEFAULT_INTERVAL)};
    RangeRun run = {
        .clusters = {session_cluster(session)},
        .input = input,
        .workers = (unsigned)json_int_or(args, "workers", DEFAULT_RANGE_WORKERS),
        .work = list_keys,
        .take = count_key,
        .context = &tally,
    };
    return input && ranges_run(session, &run, error) ? json_integer(tally.rows) : NULL;
}

static void render_milestone(GString *out, const json_t *, const json_t *row)
{
    g_string_append_printf(out, "Current count: %" G_GINT64_FORMAT ", row: %s\n", json_int(row, "count"),
                           json_text(row, "row"));
}

static const Param count_options[] = {
    {"interval", PARAM_INT, "Show the count after each so many rows. The default is 1000.", .min = 1},
    RANGE_WORKERS_OPTION,
    {},
};

const Command count_commands[] = {
    {
        .name = "count",
        .summary = "Count a table's rows",
        .details = "This counts the rows that scan would show. It reads regions side by side, unless LIMIT or REVERSED "
                   "is given, and keeps the keys of those that are ahead of their turn under $TMPDIR.",
        .params = PARAMS(TABLE_PARAM, {"interval", PARAM_INT, .min = 1, .optional = true}),
        .options = OPTIONS(count_options, query_row_options, query_cell_options),
        .example = "count 'orders', INTERVAL => 100000\ncount 'orders', FILTER => \"ValueFilter(=, 'binary:open')\"",
        .run = count,
        .render_item = render_milestone,
        .render = cells_render_footer,
        .returns = RETURNS_VALUE,
    },
    {},
};
