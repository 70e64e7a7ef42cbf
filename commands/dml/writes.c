/* The commands that change cells, and get_counter, which reads what incr writes. */
#include "base/text.h"
#include "commands/dml/dml.h"
#include "commands/dml/formats.h"
#include "commands/dml/pager.h"
#include "commands/dml/query.h"

enum { MAX_DELETE_BATCH = 1000 };

/* The arguments, with the column as the server knows it. An empty one is none. */
static json_t *with_plain_column(const json_t *args, GError **error)
{
    json_auto_t *copy = json_copy((json_t *)args);
    const json_t *column = json_object_get(args, "column");
    if (json_string_length(column) == 0)
        json_object_del(copy, "column");
    else
        json_object_set_new(copy, "column", formats_split_column(column, NULL, error));
    return *error ? NULL : json_incref(copy);
}

static json_t *change(Session *session, AdminOperation operation, const json_t *args, GError **error)
{
    json_auto_t *plain = with_plain_column(args, error);
    if (plain && !json_text(plain, "column"))
        return fail_null(error, ERROR_USAGE, "The column is empty.");
    return plain ? command_forward(session, operation, plain, error) : NULL;
}

static json_t *put(Session *session, const json_t *args, GError **error)
{
    return change(session, ADMIN_PUT, args, error);
}

static json_t *first_value(const json_t *row)
{
    return json_object_get(json_array_get(json_object_get(row, "cells"), 0), "value");
}

static json_t *append(Session *session, const json_t *args, GError **error)
{
    json_auto_t *row = change(session, ADMIN_APPEND, args, error);
    return row ? json_pack("{sO?}", "value", first_value(row)) : NULL;
}

static void render_appended(GString *out, const json_t *, const json_t *result)
{
    if (json_text(result, "value"))
        g_string_append_printf(out, "CURRENT VALUE = %s\n", json_text(result, "value"));
}

static json_t *counter_in(const json_t *row, GError **error)
{
    if (!first_value(row))
        return row ? json_pack("{sn}", "value") : NULL;
    g_autoptr(GString) bytes = json_unescaped(first_value(row));
    if (bytes->len != sizeof(gint64))
        return fail_null(error, ERROR_FAILED, "The cell is no counter: it has %zu byte(s), and not 8.", bytes->len);
    return json_pack("{sI}", "value", (json_int_t)wire_get_u64(&(WireReader){.rest = bytes_of_buffer(bytes)}));
}

static json_t *incr(Session *session, const json_t *args, GError **error)
{
    json_int_t amount = json_int_or(args, "amount", 1);
    json_auto_t *input = json_copy((json_t *)args);
    json_object_update_new(input, json_pack("{sI sb}", "amount", ABS(amount), "subtract", amount < 0));
    json_auto_t *row = change(session, ADMIN_INCREMENT, input, error);
    return counter_in(row, error);
}

static json_t *get_counter(Session *session, const json_t *args, GError **error)
{
    json_auto_t *column = formats_split_column(json_object_get(args, "column"), NULL, error);
    if (!column)
        return NULL;
    json_auto_t *input = json_copy((json_t *)args);
    const char *colon = strchr(json_string_value(column), ':') ? "" : ":";
    json_object_set_new(input, "columns", json_pack("[s+]", json_string_value(column), colon));
    json_auto_t *row = command_forward(session, ADMIN_GET, input, error);
    return counter_in(row, error);
}

static void render_counter(GString *out, const json_t *, const json_t *result)
{
    if (json_is_integer(json_object_get(result, "value")))
        g_string_append_printf(out, "COUNTER VALUE = %" G_GINT64_FORMAT "\n", json_int(result, "value"));
    else
        g_string_append(out, "No counter found at specified coordinates\n");
}

/* Empties the input's "rows". A dry run's plan would otherwise hold every key. */
static bool delete_batch(Session *session, json_t *input, GError **error)
{
    json_t *rows = json_object_get(input, "rows");
    json_auto_t *result = json_array_size(rows) > 0 && !session->plan
                              ? command_forward(session, ADMIN_DELETE_CELLS, input, error)
                              : json_object();
    json_array_clear(rows);
    return result != NULL;
}

static json_t *delete_prefixed(Session *session, json_t *input, GError **error)
{
    if (text_equal(json_text(input, "table"), META_TABLE))
        return fail_null(error, ERROR_USAGE, "deleteall with ROWPREFIXFILTER in hbase:meta is not allowed.");
    json_auto_t *range = json_object();
    query_copy(range, "table", input, "table");
    query_copy(range, "rowprefixfilter", input, "rowprefixfilter");
    g_auto(Pager) pager = {session_cluster(session), query_input(range, error)};
    json_object_update_new(pager.input, json_pack("{sb sb}", "keys_only", true, "cache_blocks", false));
    json_t *rows = json_array();
    json_object_set_new(input, "rows", rows);
    size_t batch = (size_t)MIN(json_int_or(input, "cache", MAX_DELETE_BATCH), MAX_DELETE_BATCH);
    json_int_t count = 0;
    while (!pager.done) {
        json_auto_t *page = pager_next(&pager, error);
        const char *end;
        for (const char *key = json_text(page, "keys"); key && (end = strchr(key, '\n')); key = end + 1, count++) {
            json_array_append_new(rows, json_stringn(key, (size_t)(end - key)));
            if (json_array_size(rows) == batch && !delete_batch(session, input, error))
                return NULL;
        }
        if (!page || !delete_batch(session, input, error))
            return NULL;
    }
    if (session->plan)
        session_plan(session, "Delete %s from the %" JSON_INTEGER_FORMAT " row(s) of %s that begin with '%s'.",
                     json_text(input, "column") ? json_text(input, "column") : "all columns", count,
                     json_text(input, "table"), json_text(input, "rowprefixfilter"));
    return json_pack("{sI}", "rows", count);
}

static json_t *deleteall(Session *session, const json_t *args, GError **error)
{
    json_t *row = json_object_get(args, "row");
    if (!row == !json_object_get(args, "rowprefixfilter"))
        return fail_null(error, ERROR_USAGE, "Give either a row or ROWPREFIXFILTER.");
    json_auto_t *input = with_plain_column(args, error);
    if (!input || !row)
        return input ? delete_prefixed(session, input, error) : NULL;
    json_object_set_new(input, "rows", json_pack("[O]", row));
    return command_forward(session, ADMIN_DELETE_CELLS, input, error);
}

static json_t *delete_version(Session *session, const json_t *args, GError **error)
{
    return *json_text(args, "column") ? change(session, ADMIN_DELETE_VERSION, args, error)
                                      : deleteall(session, args, error);
}

// clang-format off
#define VALUE_PARAM {"value", PARAM_BYTES}
#define TIMESTAMP_PARAM {"timestamp", PARAM_INT, .optional = true}
// clang-format on

static const Param write_options[] = {
    {"durability", PARAM_STRING, "How the change reaches the write-ahead log. The default is the table's way.",
     .choices = "USE_DEFAULT|SKIP_WAL|ASYNC_WAL|SYNC_WAL|FSYNC_WAL"},
    {"visibility", PARAM_STRING, "An expression of visibility labels, for a cluster that enforces them."},
    ATTRIBUTES_OPTION,
    {},
};

static const Param ttl_option[] = {{"ttl", PARAM_INT, "The cell's own time to live, in milliseconds."}, {}};

const Command write_commands[] = {
    {
        .name = "put",
        .summary = "Write one cell",
        .params = PARAMS(TABLE_PARAM, ROW_PARAM, COLUMN_PARAM, VALUE_PARAM, TIMESTAMP_PARAM),
        .options = OPTIONS(PARAMS({"timestamp", PARAM_INT, "In milliseconds. The default is the server's time."}),
                           ttl_option, write_options),
        .example = "put 'orders', 'row-1', 'f:total', '42'\n"
                   "put 'orders', \"\\x00\\xFF\", 'f:total', '7', 1700000000000, DURABILITY => 'ASYNC_WAL'",
        .run = put,
    },
    {
        .name = "append",
        .summary = "Add bytes to the end of a cell's value",
        .params = PARAMS(TABLE_PARAM, ROW_PARAM, COLUMN_PARAM, VALUE_PARAM),
        .options = OPTIONS(ttl_option, write_options),
        .example = "append 'orders', 'row-1', 'f:notes', ' and paid'",
        .run = append,
        .render = render_appended,
    },
    {
        .name = "incr",
        .summary = "Add to a counter",
        .details = "A counter is a cell of 8 bytes. One that does not exist starts at 0. The default amount is 1.",
        .params =
            PARAMS(TABLE_PARAM, ROW_PARAM, COLUMN_PARAM, {"amount", PARAM_INT, .min = -G_MAXINT64, .optional = true}),
        .options = OPTIONS(ttl_option, write_options),
        .example = "incr 'orders', 'row-1', 'f:views'\nincr 'orders', 'row-1', 'f:stock', -3",
        .run = incr,
        .render = render_counter,
    },
    {
        .name = "get_counter",
        .summary = "Read a counter",
        .params = PARAMS(TABLE_PARAM, ROW_PARAM, COLUMN_PARAM),
        .example = "get_counter 'orders', 'row-1', 'f:views'",
        .run = get_counter,
        .render = render_counter,
    },
    {
        .name = "delete",
        .summary = "Delete one version of a cell",
        .details =
            "Without a timestamp, it is the newest version, and an older one may then show. Given a family, this "
            "deletes only its cells with that very timestamp. For all versions, use deleteall.",
        .params = PARAMS(TABLE_PARAM, ROW_PARAM, COLUMN_PARAM, TIMESTAMP_PARAM),
        .options = OPTIONS(PARAMS({"timestamp", PARAM_INT, "That of the version."}), write_options),
        .example = "delete 'orders', 'row-1', 'f:total'\ndelete 'orders', 'row-1', 'f:total', 1700000000000",
        .run = delete_version,
        .destroys = true,
    },
    {
        .name = "deleteall",
        .summary = "Delete a row, or all versions in one of its families or columns",
        .params = PARAMS(TABLE_PARAM, {"row", PARAM_BYTES, .optional = true},
                         {"column", PARAM_BYTES, .complete = COMPLETE_COLUMN, .optional = true}, TIMESTAMP_PARAM),
        .options = OPTIONS(PARAMS({"rowprefixfilter", PARAM_BYTES, "In place of a row: all rows with this prefix."},
                                  {"cache", PARAM_INT, "How many of those go in one call, up to 1000.", .min = 1},
                                  {"column", PARAM_BYTES, "A family or a column. '' means all.", COMPLETE_COLUMN},
                                  {"timestamp", PARAM_INT, "Spare the versions that are newer than this."}),
                           write_options),
        .example = "deleteall 'orders', 'row-1'\ndeleteall 'orders', {ROWPREFIXFILTER => '2019-'}, 'f:card'",
        .run = deleteall,
        .destroys = true,
    },
    {},
};
