/* Operations that scan. They keep no scanner open between requests. */
#include "admin/rows.h"
#include "hbase/meta.h"
#include "hbase/scanner.h"

enum { PAGE_BYTES = 2 << 20, PAGE_ROWS = 20000 };

static const gint64 PAGE_TIME = G_TIME_SPAN_SECOND;

static Pb__Filter *new_filter(const char *name, const void *settings)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();
    if (settings)
        wire_put_message(packed, settings);
    Pb__Filter *filter = wire_new(&pb__filter__descriptor);
    filter->name = g_strconcat("org.apache.hadoop.hbase.filter.", name, NULL);
    filter->serialized_filter = wire_own_bytes(bytes_of_array(packed));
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
    scan->start_row = wire_own_bytes(row);
    scan->include_start_row = include;
}

static void add_row(void *context, Pb__Cell *const *cells, size_t count)
{
    Page *page = context;
    if (json_array_size(page->rows) >= page->limit)
        return;
    json_array_append_new(page->rows, json_pack("{so so*}", "row", json_escaped(cells[0]->row), "cells",
                                                page->scan->filter ? NULL : rows_cells_to_json(cells, count)));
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
    scan->column = rows_parse_columns(input, &scan->n_column);
    scan->attribute = rows_parse_attributes(input, &scan->n_attribute);
    scan->time_range = rows_parse_time_range(input);
    scan->max_versions = rows_parse_versions(input);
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
            return rows_explain(hbase, input, error);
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
    scan->start_row = wire_own_bytes(region->info->start_key);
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
