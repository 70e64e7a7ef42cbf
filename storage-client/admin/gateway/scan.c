/* Scans through the gateway. Each page is read afresh from where the last one ended. */
#include "admin/gateway/ending.h"
#include "admin/gateway/query.h"
#include "admin/page.h"

enum { FIRST_ROWS = 100, MAX_ROWS = 20000, MAX_GROWTH = 8, PAGE_SIZE = 2 << 20 };

typedef struct {
    const json_t *input;
    Query query;
    Span span;
    Page page;
    bool reversed, done;
    gint64 count;      /* how many rows to ask for */
    bool only_lists;   /* the gateway's scanners have proved unusable */
    bool was_listed;   /* the rows came by a listing */
    gint64 taken;      /* rows */
    size_t taken_size; /* bytes */
} Walk;

static json_t *read_rows(Walk *walk, GError **error)
{
    const Query *query = &walk->query;
    bool listable = query_can_list(query, &walk->span, walk->reversed);
    if (query->scanner && !walk->reversed && !walk->only_lists && (!listable || walk->count > FIRST_ROWS)) {
        json_t *rows = query_scan(query, &walk->span, walk->count, error);
        if (rows || *error)
            return rows;
        walk->only_lists = true;
    }
    walk->was_listed = listable;
    /* In reverse, the first row may be the last of the page before. */
    if (listable)
        return query_list(query, &walk->span, walk->reversed, walk->count + walk->reversed, error);
    const char *hindrance = walk->reversed ? "in reverse" : "with this filter";
    return gateway_lacks(query->remote, error, "Reading %s %s",
                         query->listing ? "keys that are not short text" : "by a filter that is not short text",
                         walk->only_lists ? "where the gateway gives no scanner, as a read-only one does," : hindrance);
}

static void append_cell(GByteArray *block, Bytes row, const json_t *from)
{
    g_autoptr(GString) column = gateway_decode(json_object_get(from, "column"));
    g_autoptr(GString) value = gateway_decode(json_object_get(from, "$"));
    size_t family = MIN(strcspn(column->str, ":"), G_MAXINT8);
    size_t qualifier = MIN(family + 1, column->len);
    Pb__Cell cell = PB__CELL__INIT;
    cell.row = row;
    cell.family = (Bytes){family, (guint8 *)column->str};
    cell.qualifier = (Bytes){column->len - qualifier, (guint8 *)column->str + qualifier};
    cell.timestamp = (guint64)json_int(from, "timestamp");
    cell.cell_type = PB__CELL_TYPE__PUT;
    g_autoptr(GByteArray) key = g_byte_array_new();
    cells_make_key(key, &cell);
    guint start = wire_begin_frame(block);
    wire_put_u32(block, key->len);
    wire_put_u32(block, (guint32)value->len);
    g_byte_array_append(block, key->data, key->len);
    g_byte_array_append(block, (guint8 *)value->str, (guint)value->len);
    wire_end_frame(block, start);
}

static void take_rows(Walk *walk, const json_t *rows)
{
    g_autoptr(GByteArray) block = g_byte_array_new();
    json_each (row, rows) {
        g_autoptr(GString) key = gateway_decode(json_object_get(row, "key"));
        int place = span_place(&walk->span, bytes_of_buffer(key));
        walk->done |= (walk->reversed ? place < 0 : place > 0) || page_is_at_limit(&walk->page);
        if (walk->done || place != 0 || key->len == 0 || key->len > MAX_ROW_LENGTH)
            continue;
        g_byte_array_set_size(block, 0);
        json_each (cell, json_object_get(row, "Cell"))
            append_cell(block, bytes_of_buffer(key), cell);
        page_add(&walk->page, &(RowPiece){bytes_of_array(block)});
        span_pass(&walk->span, bytes_of_buffer(key), walk->reversed);
        walk->taken++;
        walk->taken_size += block->len;
    }
    walk->done |= page_is_at_limit(&walk->page) || span_is_empty(&walk->span);
}

static bool advance(Walk *walk, GError **error)
{
    json_auto_t *rows = read_rows(walk, error);
    if (!rows)
        return false;
    take_rows(walk, rows);
    /* A listing that has nothing new to give has not failed, or it would have said so. */
    walk->done |= walk->was_listed && walk->taken == 0;
    if (walk->done || walk->taken >= walk->count)
        return true;
    Ending ending = ending_find(walk->query.remote, walk->input, &walk->span, walk->was_listed, error);
    walk->done = ending == ENDING_REACHED;
    if (ending == ENDING_AHEAD && walk->taken == 0)
        error_set(error, ERROR_FAILED, "The gateway at %s ended the scan of %s before its last row. Its log says why.",
                  walk->query.remote->url, walk->query.table);
    return !*error;
}

static json_t *write_next(const Walk *walk)
{
    gint64 fitting = walk->taken * PAGE_SIZE / (gint64)MAX(walk->taken_size, 1);
    gint64 count = walk->taken ? MIN(fitting, walk->count * MAX_GROWTH) : walk->count;
    json_t *next = span_to_scan(&walk->span, walk->reversed);
    json_object_update_new(next, json_pack("{so* s{sI sb}}", "limit",
                                           json_object_get(walk->input, "limit") ? json_integer(walk->page.room) : NULL,
                                           "cursor", "rows", count, "only_lists", walk->only_lists));
    return next;
}

/* Returns what handle_scan does. */
json_t *gateway_scan(Remote *remote, const json_t *input, GError **error)
{
    const json_t *cursor = json_object_get(input, "cursor");
    pb_auto Pb__Scan *scan = wire_new(&pb__scan__descriptor);
    Walk walk = {input, .span = span_of_scan(input), .page = page_new(scan, input),
                 .reversed = json_flag(input, "reversed"), .only_lists = json_flag(cursor, "only_lists")};
    walk.count = MIN(CLAMP(json_int_or(cursor, "rows", FIRST_ROWS), 1, MAX_ROWS), walk.page.room);
    walk.done = walk.count == 0 || span_is_empty(&walk.span);
    json_t *result = NULL;
    if (query_prepare(&walk.query, remote, input, error)) {
        if (walk.done ? gateway_require_serving(remote, walk.query.table, error) : advance(&walk, error))
            result = page_to_json(&walk.page, walk.done);
        else
            gateway_explain(remote, input, error);
    }
    if (result && !walk.done)
        json_object_set_new(result, "next", write_next(&walk));
    query_clear(&walk.query);
    span_clear(&walk.span);
    page_clear(&walk.page);
    return result;
}
