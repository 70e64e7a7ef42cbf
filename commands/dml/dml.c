#include "commands/command.h"
#include "commands/dml/cells.h"

enum { DEFAULT_INTERVAL = 1000 };

static void copy_as(json_t *input, const char *field, const json_t *args, const char *option)
{
    json_object_set(input, field, json_object_get(args, option));
}

static json_t *put(Session *session, const json_t *args, GError **error)
{
    return admin_call(session_cluster(session), ADMIN_PUT, args, error);
}

/* The fields that choose cells, for a get or a scan. */
static json_t *cell_input(const json_t *args, GError **error)
{
    const json_t *range = json_object_get(args, "timerange");
    json_int_t from = json_integer_value(json_array_get(range, 0));
    json_int_t to = json_integer_value(json_array_get(range, 1));
    if (range && (json_array_size(range) != 2 || from > to))
        return fail_null(error, ERROR_USAGE, "TIMERANGE is [FROM, TO], in rising order.");
    if (!range && json_object_get(args, "timestamp")) {
        from = json_int(args, "timestamp");
        to = from + 1;
    }
    json_t *input = range || to ? json_pack("{sI sI}", "min_time", from, "max_time", to) : json_object();
    json_t *columns = json_array();
    json_array_extend(columns, json_object_get(args, "column"));
    json_array_extend(columns, json_object_get(args, "columns"));
    json_object_set_new(input, "columns", columns);
    static const char *const same[] = {"table", "row", "versions", "attributes", "raw", "reversed", "cache_blocks"};
    for (size_t i = 0; i < G_N_ELEMENTS(same); i++)
        copy_as(input, same[i], args, same[i]);
    return input;
}

static json_t *get(Session *session, const json_t *args, GError **error)
{
    json_t *input = cell_input(args, error);
    return input ? admin_call_new(session_cluster(session), ADMIN_GET, input, error) : NULL;
}

/* The keys with a prefix run from it up to the first key that is greater and does not have it. */
static void set_prefix(json_t *input, const json_t *prefix, bool reversed)
{
    g_autoptr(GString) end = json_unescaped(prefix);
    while (end->len > 0 && (guint8)end->str[end->len - 1] == 0xFF)
        g_string_truncate(end, end->len - 1);
    if (end->len > 0)
        ((guint8 *)end->str)[end->len - 1]++;
    json_object_set(input, reversed ? "stop" : "start", (json_t *)prefix);
    json_object_set_new(input, reversed ? "start" : "stop", json_escaped(bytes_of_buffer(end)));
    json_object_set_new(input, "skip_start", json_boolean(reversed && end->len > 0));
    json_object_set_new(input, "include_stop", json_boolean(reversed));
}

static json_t *scan_input(const json_t *args, GError **error)
{
    json_auto_t *input = cell_input(args, error);
    copy_as(input, "start", args, "startrow");
    copy_as(input, "stop", args, "endrow");
    copy_as(input, "stop", args, "stoprow");
    const json_t *start = json_object_get(input, "start");
    const json_t *stop = json_object_get(input, "stop");
    if (json_object_get(args, "rowprefixfilter") && (start || stop))
        return fail_null(error, ERROR_USAGE, "Give either ROWPREFIXFILTER, or STARTROW and STOPROW.");
    /* As in HBase, a scan from a row to itself reads that row. */
    if (json_string_length(start) > 0 && json_equal(start, stop))
        json_object_set_new(input, "include_stop", json_true());
    if (json_object_get(args, "rowprefixfilter"))
        set_prefix(input, json_object_get(args, "rowprefixfilter"), json_flag(args, "reversed"));
    return json_incref(input);
}

/* Emits every `interval`th row, a page at a time, and gives the number of rows. */
static json_t *each_row(Session *session, json_t *input, gint64 limit, gint64 interval, GError **error)
{
    gint64 count = 0;
    for (;;) {
        json_object_set_new(input, "limit", json_integer(limit - count));
        json_auto_t *page = admin_call(session_cluster(session), ADMIN_SCAN, input, error);
        if (!page)
            return NULL;
        json_each (row, json_object_get(page, "rows")) {
            if (++count % interval != 0)
                continue;
            if (json_flag(input, "keys_only"))
                json_object_set_new(row, "count", json_integer(count));
            if (!session->console->emit(session->console, row, error))
                return NULL;
        }
        if (count >= limit || json_object_update(input, json_object_get(page, "next")) != 0)
            return json_integer(count);
    }
}

static gint64 limit_of(const json_t *args)
{
    return json_int(args, "limit") > 0 ? json_int(args, "limit") : G_MAXINT64;
}

static json_t *scan(Session *session, const json_t *args, GError **error)
{
    json_auto_t *input = scan_input(args, error);
    json_t *count = input ? each_row(session, input, limit_of(args), 1, error) : NULL;
    return count ? json_pack("{so}", "count", count) : NULL;
}

static json_t *count(Session *session, const json_t *args, GError **error)
{
    json_auto_t *input = scan_input(args, error);
    json_object_update_new(input,
                           json_pack("{sb sb}", "keys_only", true, "cache_blocks", json_flag(args, "cache_blocks")));
    return input ? each_row(session, input, limit_of(args), json_int_or(args, "interval", DEFAULT_INTERVAL), error)
                 : NULL;
}

static void render_count(GString *out, G_GNUC_UNUSED const json_t *args, const json_t *result)
{
    g_string_append_printf(out, "%" G_GINT64_FORMAT " row(s)\n",
                           json_int_or(result, "count", json_integer_value(result)));
}

static void render_milestone(GString *out, G_GNUC_UNUSED const json_t *args, const json_t *row)
{
    g_string_append_printf(out, "Current count: %" G_GINT64_FORMAT ", row: %s\n", json_int(row, "count"),
                           json_text(row, "row"));
}

static const Param cell_options[] = {
    {"columns", PARAM_BYTES, "Families, or columns as 'family:qualifier'.", COMPLETE_COLUMN, .list = true},
    {"column", PARAM_BYTES, "The same.", COMPLETE_COLUMN, .list = true},
    {"timestamp", PARAM_INT, "Only the cells with this timestamp.", .max = G_MAXINT64 - 1},
    {"timerange", PARAM_INT, "[FROM, TO]: only the cells from one timestamp up to another.", .list = true},
    {"versions", PARAM_INT, "How many versions of each cell to read. The default is 1.", .min = 1},
    {"maxlength", PARAM_INT, "Cut the text of each cell to this length.", .min = -1},
    {"attributes", PARAM_MAP, "Attributes for coprocessors."},
    {0},
};

static const Param range_options[] = {
    {"startrow", PARAM_BYTES, "The first row."},
    {"stoprow", PARAM_BYTES, "The row to stop before."},
    {"endrow", PARAM_BYTES, "The same."},
    {"rowprefixfilter", PARAM_BYTES, "Only the rows with this prefix."},
    {"limit", PARAM_INT, "At most this many rows.", .min = -1},
    {"reversed", PARAM_BOOL, "Go from the last row to the first."},
    {"cache_blocks", PARAM_BOOL, "Keep the blocks that are read in the servers' caches."},
    {"cache", PARAM_INT, "Accepted and unused: hbsh sizes its batches by bytes."},
    {0},
};

static const Command commands[] = {
    {
        .name = "count",
        .summary = "Count a table's rows",
        .params = PARAMS(TABLE_PARAM, {"interval", PARAM_INT, .min = 1, .optional = true}),
        .options = OPTIONS(
            PARAMS({"interval", PARAM_INT, "Show the count after each so many rows. The default is 1000.", .min = 1}),
            range_options, cell_options),
        .example = "count 'orders', INTERVAL => 100000",
        .run = count,
        .render_item = render_milestone,
        .render = render_count,
        .returns = RETURNS_VALUE,
    },
    {
        .name = "get",
        .summary = "Read one row",
        .params = PARAMS(TABLE_PARAM, {"row", PARAM_BYTES},
                         {"column", PARAM_BYTES, .complete = COMPLETE_COLUMN, .optional = true, .list = true}),
        .options = OPTIONS(cell_options),
        .example = "get 'orders', 'row-1'\nget 'orders', 'row-1', COLUMN => 'f:total', VERSIONS => 3",
        .run = get,
        .render = cells_render_get,
    },
    {
        .name = "put",
        .summary = "Write one cell",
        .params = PARAMS(TABLE_PARAM, {"row", PARAM_BYTES}, {"column", PARAM_BYTES, .complete = COMPLETE_COLUMN},
                         {"value", PARAM_BYTES}, {"timestamp", PARAM_INT, .optional = true}),
        .options = OPTIONS(PARAMS({"timestamp", PARAM_INT, "In milliseconds. The default is the server's time."},
                                  {"ttl", PARAM_INT, "The cell's own time to live, in milliseconds."},
                                  {"attributes", PARAM_MAP, "Attributes for coprocessors."})),
        .example =
            "put 'orders', 'row-1', 'f:total', '42'\nput 'orders', \"\\x00\\xFF\", 'f:total', '7', 1700000000000",
        .run = put,
    },
    {
        .name = "scan",
        .summary = "Read a table's rows",
        .params = PARAMS(TABLE_PARAM),
        .options = OPTIONS(range_options, cell_options,
                           PARAMS({"raw", PARAM_BOOL, "Show delete markers, and the cells that they hide."})),
        .example = "scan 'orders', LIMIT => 10\nscan 'orders', COLUMNS => ['f:total'], STARTROW => 'a', STOPROW => 'b'",
        .run = scan,
        .heading = "ROW  COLUMN+CELL\n",
        .render_item = cells_render_scanned,
        .items_key = "rows",
        .render = render_count,
    },
    {0},
};

const Command *const dml_tables[] = {commands, NULL};
