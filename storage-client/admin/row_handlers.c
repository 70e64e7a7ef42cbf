/* Operations on rows. A row is {"row": KEY, "cells": [{"column", "timestamp", "value" or "type"}]}. */
#include "admin/handlers.h"
#include "base/text.h"
#include "hbase/meta.h"
#include "hbase/scanner.h"

enum { PAGE_BYTES = 2 << 20, PAGE_ROWS = 20000 };

static const gint64 PAGE_TIME = G_TIME_SPAN_SECOND;

static Bytes copy_bytes(const void *data, size_t length)
{
    return (Bytes){length, g_memdup2(data, length)};
}

/* "f" is a whole family, and "f:" its empty qualifier. */
static Pb__Column *parse_column(const json_t *text)
{
    g_autoptr(GString) bytes = json_unescaped(text);
    const char *colon = memchr(bytes->str, ':', bytes->len);
    Pb__Column *column = wire_new(&pb__column__descriptor);
    column->family = copy_bytes(bytes->str, colon ? (size_t)(colon - bytes->str) : bytes->len);
    if (colon) {
        column->n_qualifier = 1;
        column->qualifier = g_new(Bytes, 1);
        column->qualifier[0] = copy_bytes(colon + 1, bytes->len - column->family.len - 1);
    }
    return column;
}

/* The server lets a later mention of a family undo an earlier one, so whole families go last. */
static Pb__Column **parse_columns(const json_t *input, size_t *count)
{
    const json_t *texts = json_object_get(input, "columns");
    *count = json_array_size(texts);
    Pb__Column **columns = g_new(Pb__Column *, *count);
    size_t front = 0;
    size_t back = *count;
    json_each (text, texts) {
        Pb__Column *column = parse_column(text);
        columns[column->n_qualifier ? front++ : --back] = column;
    }
    return columns;
}

static Pb__TimeRange *parse_time_range(const json_t *input)
{
    Pb__TimeRange *range = wire_new(&pb__time_range__descriptor);
    range->from = (guint64)json_int(input, "min_time");
    range->to = (guint64)json_int_or(input, "max_time", G_MAXINT64);
    return range;
}

static guint32 parse_versions(const json_t *input)
{
    return (guint32)CLAMP(json_int(input, "versions"), 1, G_MAXINT32);
}

static Pb__NameBytesPair *new_attribute(const char *name, Bytes value)
{
    Pb__NameBytesPair *pair = wire_new(&pb__name_bytes_pair__descriptor);
    pair->name = g_strdup(name);
    pair->value = value;
    return pair;
}

/* Some options travel as attributes too. */
static Pb__NameBytesPair **parse_attributes(const json_t *input, size_t *count)
{
    json_t *map = json_object_get(input, "attributes");
    Pb__NameBytesPair **pairs = g_new(Pb__NameBytesPair *, json_object_size(map) + 2);
    const char *name;
    json_t *value;
    json_object_foreach (map, name, value)
        pairs[(*count)++] = new_attribute(name, json_take_bytes(value));
    if (json_flag(input, "raw"))
        pairs[(*count)++] = new_attribute("_raw_", copy_bytes("\xFF", 1));
    if (json_object_get(input, "ttl"))
        pairs[(*count)++] = new_attribute("_ttl", copy_bytes(&(gint64){GINT64_TO_BE(json_int(input, "ttl"))}, 8));
    return pairs;
}

static json_t *cells_to_json(Pb__Cell *const *cells, size_t count)
{
    static const char *const markers[] = {
        [PB__CELL_TYPE__DELETE] = "Delete",
        [PB__CELL_TYPE__DELETE_FAMILY_VERSION] = "DeleteFamilyVersion",
        [PB__CELL_TYPE__DELETE_COLUMN] = "DeleteColumn",
        [PB__CELL_TYPE__DELETE_FAMILY] = "DeleteFamily",
    };
    json_t *list = json_array();
    g_autoptr(GString) column = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const Pb__Cell *cell = cells[i];
        bytes_append_escaped(g_string_truncate(column, 0), cell->family);
        bytes_append_escaped(g_string_append_c(column, ':'), cell->qualifier);
        const char *marker = (size_t)cell->cell_type < G_N_ELEMENTS(markers) ? markers[cell->cell_type] : NULL;
        json_array_append_new(list, json_pack("{ss sI so}", "column", column->str, "timestamp",
                                              (json_int_t)cell->timestamp, marker ? "type" : "value",
                                              marker ? json_string(marker) : json_escaped(cell->value)));
    }
    return list;
}

/* The server's own message spells out the whole schema. */
static void *explain(HBase *hbase, const json_t *input, GError **error)
{
    g_autoptr(GError) ignored = NULL;
    json_auto_t *schema = strstr((*error)->message, "Column family") ? handle_get_schema(hbase, input, &ignored) : NULL;
    if (!schema || !error_is(*error, ERROR_NOT_FOUND))
        return NULL;
    g_autoptr(GString) names = g_string_new(NULL);
    json_each (family, json_object_get(schema, "families"))
        g_string_append_printf(names, "%s%s:*", family_index ? ", " : "", json_text(family, "name"));
    return fail_null(error, ERROR_NOT_FOUND, "Unknown column family! Valid column names: %s", names->str);
}

typedef struct {
    RpcCall call;
    Pb__RegionSpecifier **specifier;
    void *reply;
} RowCall;

static bool call_region(HBase *hbase, const Region *region, void *context, GError **error)
{
    RowCall *row_call = context;
    Pb__RegionSpecifier specifier = region_specifier(region);
    *row_call->specifier = &specifier;
    row_call->reply = hbase_call(hbase, &region->server, SERVICE_CLIENT, &row_call->call, error);
    *row_call->specifier = NULL;
    return row_call->reply != NULL;
}

static void *call_row(HBase *hbase, const json_t *input, Bytes row, Effect effect, RowCall call, GError **error)
{
    if (row.len == 0 || row.len > MAX_ROW_LENGTH)
        return fail_null(error, ERROR_USAGE, "A row key has 1 to %d bytes, not %zu.", MAX_ROW_LENGTH, row.len);
    RowAction action = {json_text(input, "table"), row, false, effect, call_region, &call};
    return meta_with_region(hbase, &action, error) ? call.reply : explain(hbase, input, error);
}

json_t *handle_put(HBase *hbase, const json_t *input, GError **error)
{
    pb_auto Pb__Column *column = parse_column(json_object_get(input, "column"));
    g_autoptr(GString) value = json_unescaped(json_object_get(input, "value"));
    Pb__MutationProto__ColumnValue__QualifierValue cell = PB__MUTATION_PROTO__COLUMN_VALUE__QUALIFIER_VALUE__INIT;
    cell.qualifier = column->n_qualifier ? column->qualifier[0] : (Bytes){0};
    cell.value = bytes_of_buffer(value);
    cell.timestamp = (guint64)json_int_or(input, "timestamp", G_MAXINT64); /* the largest means now */
    Pb__MutationProto__ColumnValue__QualifierValue *cells[] = {&cell};
    Pb__MutationProto__ColumnValue family = PB__MUTATION_PROTO__COLUMN_VALUE__INIT;
    family.family = column->family;
    family.n_qualifier_value = 1;
    family.qualifier_value = cells;

    pb_auto Pb__MutationProto *put = wire_new(&pb__mutation_proto__descriptor);
    put->row = json_take_bytes(json_object_get(input, "row"));
    put->attribute = parse_attributes(input, &put->n_attribute);
    put->column_value = g_new(Pb__MutationProto__ColumnValue *, 1);
    put->column_value[put->n_column_value++] = wire_copy(&family);
    Pb__MutateRequest request = PB__MUTATE_REQUEST__INIT;
    request.mutation = put;
    RowCall call = {{"Mutate", &request, &pb__mutate_response__descriptor}, &request.region};
    pb_auto void *reply = call_row(hbase, input, put->row, EFFECT_REPEATABLE, call, error);
    return reply ? json_object() : NULL;
}

json_t *handle_get(HBase *hbase, const json_t *input, GError **error)
{
    pb_auto Pb__Get *get = wire_new(&pb__get__descriptor);
    get->row = json_take_bytes(json_object_get(input, "row"));
    get->column = parse_columns(input, &get->n_column);
    get->attribute = parse_attributes(input, &get->n_attribute);
    get->time_range = parse_time_range(input);
    get->max_versions = parse_versions(input);
    Pb__GetRequest request = PB__GET_REQUEST__INIT;
    request.get = get;
    RowCall call = {{"Get", &request, &pb__get_response__descriptor}, &request.region};
    pb_auto Pb__GetResponse *reply = call_row(hbase, input, get->row, EFFECT_READS, call, error);
    if (!reply)
        return NULL;
    return json_pack("{so so}", "row", json_escaped(get->row), "cells",
                     reply->result ? cells_to_json(reply->result->cell, reply->result->n_cell) : json_array());
}

static Pb__Filter *new_filter(const char *name, const void *settings)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();
    if (settings)
        wire_put_message(packed, settings);
    Pb__Filter *filter = wire_new(&pb__filter__descriptor);
    filter->name = g_strconcat("org.apache.hadoop.hbase.filter.", name, NULL);
    filter->serialized_filter = copy_bytes(packed->data, packed->len);
    return filter;
}

static Pb__Filter *keys_only_filter(void)
{
    pb_auto Pb__Filter *first = new_filter("FirstKeyOnlyFilter", NULL);
    pb_auto Pb__Filter *bare = new_filter("KeyOnlyFilter", &(Pb__KeyOnlyFilter)PB__KEY_ONLY_FILTER__INIT);
    Pb__Filter *both[] = {first, bare};
    Pb__FilterList list = PB__FILTER_LIST__INIT;
    list.n_filters = G_N_ELEMENTS(both);
    list.filters = both;
    return new_filter("FilterList", &list);
}

/* The scan's start row advances with each row taken, so that a retry or the next page goes on from there. */
typedef struct {
    Pb__Scan *scan;
    json_t *rows;
    size_t limit, bytes;
    gint64 deadline;
    bool done;
} Page;

static void move_start(Pb__Scan *scan, Bytes row, bool include)
{
    g_free(scan->start_row.data);
    scan->start_row = copy_bytes(row.data, row.len);
    scan->include_start_row = include;
}

static void add_row(void *context, Pb__Cell *const *cells, size_t count)
{
    Page *page = context;
    if (json_array_size(page->rows) >= page->limit)
        return;
    json_array_append_new(page->rows, json_pack("{so so*}", "row", json_escaped(cells[0]->row), "cells",
                                                page->scan->filter ? NULL : cells_to_json(cells, count)));
    for (size_t i = 0; i < count; i++)
        page->bytes += pb__cell__get_packed_size(cells[i]);
    move_start(page->scan, cells[0]->row, false);
}

/* A page ends only where the next can begin: after a row, or at the edge of a region. */
static bool is_full(const Page *page)
{
    return json_array_size(page->rows) >= page->limit || page->bytes >= PAGE_BYTES ||
           (json_array_size(page->rows) > 0 && g_get_monotonic_time() > page->deadline);
}

static bool scan_region(HBase *hbase, const Region *region, void *context, GError **error)
{
    Page *page = context;
    Pb__Scan *scan = page->scan;
    size_t rows_before = json_array_size(page->rows);
    g_auto(Scanner) scanner = {hbase, region->server, region_specifier(region), scan, add_row, page};
    while (!scanner.finished && !is_full(page)) {
        if (scanner_next(&scanner, (guint32)(page->limit - json_array_size(page->rows)), error))
            continue;
        /* Once the start has moved, the region must be found again from there. */
        bool advanced = json_array_size(page->rows) > rows_before && error_traits(*error)->passing;
        if (advanced)
            g_clear_error(error);
        return advanced;
    }
    /* A page at its limit may have turned a row away. */
    if (!scanner.finished || json_array_size(page->rows) >= page->limit)
        return true;
    Bytes edge = scan->reversed ? region->info->start_key : region->info->end_key;
    int order = scan->reversed ? bytes_compare(scan->stop_row, edge) : bytes_compare(edge, scan->stop_row);
    bool past_stop =
        scan->stop_row.len > 0 && (order > 0 || (order == 0 && (scan->reversed || !scan->include_stop_row)));
    page->done = scanner.exhausted || edge.len == 0 || past_stop;
    move_start(scan, edge, !scan->reversed);
    return true;
}

/* Returns {"rows": [...], "next": {...}}. To go on, repeat the request with the fields of "next". */
json_t *handle_scan(HBase *hbase, const json_t *input, GError **error)
{
    pb_auto Pb__Scan *scan = wire_new(&pb__scan__descriptor);
    scan->start_row = json_take_bytes(json_object_get(input, "start"));
    scan->stop_row = json_take_bytes(json_object_get(input, "stop"));
    scan->include_start_row = !json_flag(input, "skip_start");
    scan->include_stop_row = json_flag(input, "include_stop");
    scan->reversed = json_flag(input, "reversed");
    scan->cache_blocks = !json_is_false(json_object_get(input, "cache_blocks"));
    scan->column = parse_columns(input, &scan->n_column);
    scan->attribute = parse_attributes(input, &scan->n_attribute);
    scan->time_range = parse_time_range(input);
    scan->max_versions = parse_versions(input);
    scan->filter = json_flag(input, "keys_only") ? keys_only_filter() : NULL;
    if (scan->start_row.len > MAX_ROW_LENGTH || scan->stop_row.len > MAX_ROW_LENGTH)
        return fail_null(error, ERROR_USAGE, "A row key has at most %d bytes.", MAX_ROW_LENGTH);

    json_auto_t *rows = json_array();
    Page page = {scan, rows, (size_t)CLAMP(json_int_or(input, "limit", PAGE_ROWS), 1, PAGE_ROWS), 0,
                 g_get_monotonic_time() + PAGE_TIME};
    do {
        g_autoptr(GString) start = g_string_new_len((char *)scan->start_row.data, (gssize)scan->start_row.len);
        bool before = scan->reversed && (start->len == 0 || !scan->include_start_row);
        RowAction action = {
            json_text(input, "table"), bytes_of_buffer(start), before, EFFECT_READS, scan_region, &page};
        if (!meta_with_region(hbase, &action, error))
            return explain(hbase, input, error);
    } while (!page.done && !is_full(&page) && g_get_monotonic_time() < page.deadline);
    json_t *next = page.done ? NULL
                             : json_pack("{so sb}", "start", json_escaped(scan->start_row), "skip_start",
                                         !scan->include_start_row);
    return json_pack("{sO so*}", "rows", rows, "next", next);
}

static void ignore_row(G_GNUC_UNUSED void *context, G_GNUC_UNUSED Pb__Cell *const *cells, G_GNUC_UNUSED size_t count)
{
}

/* Opening a scanner seeks in every file of the region, so one reply proves enough. */
static bool probe_region(HBase *hbase, const Region *region, G_GNUC_UNUSED void *context, GError **error)
{
    pb_auto Pb__Scan *scan = wire_new(&pb__scan__descriptor);
    scan->start_row = copy_bytes(region->info->start_key.data, region->info->start_key.len);
    scan->cache_blocks = false;
    scan->max_result_size = 1;
    g_auto(Scanner) scanner = {hbase, region->server, region_specifier(region), scan, ignore_row};
    return scanner_next(&scanner, 1, error);
}

/* Checks that the regions cover all keys, and that each serves a read. */
json_t *handle_probe_regions(HBase *hbase, const json_t *input, GError **error)
{
    const char *table = json_text(input, "table");
    g_autoptr(GPtrArray) regions = NULL;
    for (Retry retry = retry_within(hbase->timeout_seconds); !regions || !meta_regions_are_whole(regions);) {
        if (regions && retry_expired(&retry))
            return fail_null(error, ERROR_CORRUPT, "The regions of %s have a hole or an overlap.", table);
        if (regions && !retry_pause(&retry, error))
            return NULL;
        g_clear_pointer(&regions, g_ptr_array_unref);
        if (!meta_require_serving(hbase, table, error) || !(regions = meta_list_regions(hbase, table, error)))
            return NULL;
    }
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = regions->pdata[i];
        RowAction action = {table, region->info->start_key, false, EFFECT_READS, probe_region};
        if (!meta_with_region(hbase, &action, error)) {
            g_prefix_error(error, "Region %s of %s serves no read: ", region->encoded, table);
            return NULL;
        }
    }
    return json_pack("{si}", "regions", (int)regions->len);
}
