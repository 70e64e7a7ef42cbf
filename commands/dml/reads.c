/* get and scan. Both read by pages, so that neither a long table nor a wide row is ever held whole. */
#include "commands/dml/cells.h"
#include "commands/dml/dml.h"
#include "commands/dml/formats.h"
#include "commands/dml/pager.h"
#include "commands/dml/query.h"
#include "hbase/cells.h"

/* A row that takes more memory than this is emitted in pieces. */
enum { MAX_ITEM_WEIGHT = 8 << 20, CELL_WEIGHT = 500 };

typedef struct {
    Console *console;
    json_t *formats;
    bool by_cell;
    gint64 batch;
    gint64 count, cells_in_row;
    GString *key; /* of the last cell */
    json_t *held; /* what has not been emitted of its row */
    size_t weight;
    json_t *metrics;
    bool stale;
} Reader;

static void reader_clear(Reader *reader)
{
    json_decref(reader->formats);
    json_decref(reader->held);
    json_decref(reader->metrics);
    g_string_free(reader->key, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

static bool emit_held(Reader *reader, GError **error)
{
    json_auto_t *row = g_steal_pointer(&reader->held);
    reader->weight = 0;
    if (!row || (reader->formats && !formats_apply(reader->formats, row, error)))
        return !row;
    json_each (cell, reader->by_cell ? json_object_get(row, "cells") : NULL) {
        if (!reader->console->emit(reader->console, cell, error))
            return false;
    }
    return reader->by_cell || reader->console->emit(reader->console, row, error);
}

static bool take_cell(Reader *reader, const Pb__Cell *cell, GError **error)
{
    bool continued = bytes_compare(cell->row, bytes_of_buffer(reader->key)) == 0;
    if ((!continued || reader->by_cell || reader->weight > MAX_ITEM_WEIGHT) && !emit_held(reader, error))
        return false;
    if (!continued) {
        g_string_append_len(g_string_truncate(reader->key, 0), (char *)cell->row.data, (gssize)cell->row.len);
        reader->cells_in_row = 0;
    }
    if (!reader->held) {
        reader->held = json_object();
        json_object_set_new_nocheck(reader->held, "row", json_escaped(cell->row));
        json_object_set_new_nocheck(reader->held, "cells", json_array());
        if (continued)
            json_object_set_new_nocheck(reader->held, "continued", json_true());
    }
    json_array_append_new(json_object_get(reader->held, "cells"), cell_to_json(cell));
    reader->weight += CELL_WEIGHT + cell->row.len + cell->qualifier.len + cell->value.len;
    reader->count += reader->batch > 0 ? reader->cells_in_row++ % reader->batch == 0 : !continued;
    return true;
}

static bool take_page(Reader *reader, const json_t *page, GError **error)
{
    WireReader block = {json_contents(json_object_get(page, ATTACHMENT))};
    for (Pb__Cell cell; cells_read(&block, &cell);) {
        if (!take_cell(reader, &cell, error))
            return false;
    }
    if (block.failed || !json_object_get(page, ATTACHMENT))
        return fail(error, ERROR_FAILED, "The server's answer does not hold a block of cells.");
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(page, "metrics"), name, value)
        json_object_set_new(reader->metrics, name,
                            json_integer(json_int(reader->metrics, name) + json_integer_value(value)));
    reader->stale |= json_flag(page, "stale");
    return json_flag(page, "partial") || emit_held(reader, error);
}

/* All of them means those that the stock shell has. Newer servers give more, to a user who names them. */
static json_t *choose_metrics(const json_t *args, json_t *metrics)
{
    static const char *const usual[] = {"BYTES_IN_REMOTE_RESULTS",
                                        "BYTES_IN_RESULTS",
                                        "MILLIS_BETWEEN_NEXTS",
                                        "NOT_SERVING_REGION_EXCEPTION",
                                        "REGIONS_SCANNED",
                                        "REMOTE_RPC_CALLS",
                                        "REMOTE_RPC_RETRIES",
                                        "ROWS_FILTERED",
                                        "ROWS_SCANNED",
                                        "RPC_CALLS",
                                        "RPC_RETRIES",
                                        NULL};
    const json_t *wanted = json_object_get(args, "metrics");
    json_t *chosen = json_array();
    const char *name;
    json_t *value;
    json_object_foreach (metrics, name, value) {
        if (json_array_size(wanted) ? json_has_string(wanted, name) : g_strv_contains(usual, name))
            json_array_append_new(chosen, json_pack("{ss sO}", "name", name, "value", value));
    }
    json_sort_by(chosen, "name");
    return chosen;
}

static json_t *scan(Session *session, const json_t *args, GError **error)
{
    g_auto(Pager) pager = {session_cluster(session), query_input(args, error), .reads_ahead = true};
    if (!pager.input)
        return NULL;
    json_t *row = json_object_get(args, "row");
    bool measures = json_flag(args, "all_metrics") || json_object_get(args, "metrics");
    json_object_update_new(pager.input, json_pack("{sb sb}", "cell_block", true, "metrics", measures));
    if (row)
        json_object_update_new(pager.input, json_pack("{sO sO sb}", "start", row, "stop", row, "include_stop", true));
    g_auto(Reader) reader = {session->console,        formats_choose(args),      row != NULL,
                             json_int(args, "batch"), .key = g_string_new(NULL), .metrics = json_object()};
    while (!pager.done) {
        json_auto_t *page = pager_next(&pager, error);
        if (!page || !take_page(&reader, page, error))
            return NULL;
    }
    return json_pack("{sO* sI so* so*}", "row", row, "count", (json_int_t)reader.count, "stale",
                     reader.stale ? json_true() : NULL, "metrics",
                     measures ? choose_metrics(args, reader.metrics) : NULL);
}

static json_t *get(Session *session, const json_t *args, GError **error)
{
    /* To a scan, that would mean every row. */
    return *json_text(args, "row") ? scan(session, args, error)
                                   : fail_null(error, ERROR_USAGE, "The row key is empty.");
}

static const Param scan_options[] = {
    {"batch", PARAM_INT, "Count each so many cells of a row as one row, as the stock shell does.", .min = -1},
    {"all_metrics", PARAM_BOOL, "Show what the scan cost."},
    {"metrics", PARAM_STRING, "The same, but only these figures, such as 'ROWS_SCANNED'.", .list = true},
    {},
};

const Command read_commands[] = {
    {
        .name = "get",
        .summary = "Read one row",
        .params = PARAMS(TABLE_PARAM, ROW_PARAM,
                         {"column", PARAM_BYTES, .complete = COMPLETE_COLUMN, .optional = true, .list = true}),
        .options = OPTIONS(query_cell_options, query_format_options),
        .example = "get 'orders', 'row-1'\n"
                   "get 'orders', 'row-1', COLUMN => 'f:total:toLong', VERSIONS => 3\n"
                   "get 'orders', 'row-1', FILTER => \"ColumnPrefixFilter('item')\"",
        .run = get,
        .heading = "COLUMN  CELL\n",
        .render_item = cells_render_got,
        .items_key = "cells",
        .render = cells_render_footer,
    },
    {
        .name = "scan",
        .summary = "Read a table's rows",
        .details = "With --json, a row of more than a few megabytes comes as several items, and each but the first "
                   "has \"continued\".",
        .params = PARAMS(TABLE_PARAM),
        .options = OPTIONS(query_row_options, query_cell_options, query_format_options, scan_options),
        .example = "scan 'orders', LIMIT => 10, FORMATTER => 'toString'\n"
                   "scan 'orders', COLUMNS => ['f:total'], STARTROW => 'a', STOPROW => 'b'\n"
                   "scan 'orders', FILTER => \"SingleColumnValueFilter('f', 'state', =, 'binary:open')\"",
        .run = scan,
        .heading = "ROW  COLUMN+CELL\n",
        .render_item = cells_render_scanned,
        .items_key = "rows",
        .render = cells_render_footer,
    },
    {},
};
