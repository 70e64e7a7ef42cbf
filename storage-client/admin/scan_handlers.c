/* Operations that scan. This process keeps nothing between two pages: the caller holds the id of the region server's
 * scanner, and the place from which to start another if that one has gone. */
#include "admin/page.h"
#include "base/text.h"
#include "hbase/filter.h"
#include "hbase/meta.h"
#include "hbase/scanner.h"

enum { REPLY_ROWS = 20000 };

typedef struct {
    const json_t *input;
    Page *page;
    Scanner scanner;
    char region[ENCODED_NAME_LENGTH + 1]; /* the one on which the scanner is open */
    gint64 replica;
    json_t *metrics; /* NULL unless asked for */
    bool done, stale;
} Walk;

static void add_metric(const Walk *walk, const char *name, gint64 amount)
{
    if (walk->metrics && name)
        json_object_set_new(walk->metrics, name, json_integer(json_int(walk->metrics, name) + amount));
}

static void measure_call(const Walk *walk, const ScanReply *whole, gint64 started, const GError *error)
{
    const Pb__ScanResponse *reply = whole->message;
    bool remote = walk->scanner.hbase->reach->tunnel || !address_is_loopback(walk->scanner.server.host);
    gint64 size = reply ? whole->frame->len : 0;
    add_metric(walk, "RPC_CALLS", 1);
    add_metric(walk, "REMOTE_RPC_CALLS", remote);
    add_metric(walk, "RPC_RETRIES", !reply);
    add_metric(walk, "REMOTE_RPC_RETRIES", remote && !reply);
    add_metric(walk, "NOT_SERVING_REGION_EXCEPTION", error_is(error, ERROR_MOVED));
    add_metric(walk, "REGIONS_SCANNED", reply && walk->scanner.sequence == 1);
    add_metric(walk, "BYTES_IN_RESULTS", size);
    add_metric(walk, "BYTES_IN_REMOTE_RESULTS", remote ? size : 0);
    add_metric(walk, "MILLIS_BETWEEN_NEXTS", (g_get_monotonic_time() - started) / G_TIME_SPAN_MILLISECOND);
    for (size_t i = 0; reply && reply->scan_metrics && i < reply->scan_metrics->n_metrics; i++)
        add_metric(walk, reply->scan_metrics->metrics[i]->name, reply->scan_metrics->metrics[i]->value);
}

/* The server comes from hbase:meta, and never from the request. */
static bool aim_scanner(Walk *walk, const Region *primary, GError **error)
{
    gint64 secondaries = primary->replicas ? primary->replicas->len : 0;
    if (json_int(walk->input, "replica") > secondaries)
        return fail(error, ERROR_NOT_FOUND, "Region %s has no replica %" G_GINT64_FORMAT ".", primary->encoded,
                    json_int(walk->input, "replica"));
    bool any = json_flag(walk->input, "timeline");
    walk->replica = json_int_or(walk->input, "replica", any ? MAX(walk->replica, 0) % (secondaries + 1) : 0);
    const Region *region = walk->replica && secondaries ? primary->replicas->pdata[walk->replica - 1] : primary;
    walk->scanner.is_open &= text_equal(walk->region, region->encoded);
    walk->scanner.server = region->server;
    walk->scanner.region = region_specifier(region);
    g_strlcpy(walk->region, region->encoded, sizeof walk->region);
    return region->server.port || fail(error, ERROR_MOVED, "Replica %s is not open.", region->encoded);
}

static void leave_region(Walk *walk, const Region *region)
{
    const Pb__Scan *scan = walk->page->scan;
    Bytes edge = scan->reversed ? region->info->start_key : region->info->end_key;
    int order = scan->reversed ? bytes_compare(scan->stop_row, edge) : bytes_compare(edge, scan->stop_row);
    bool past_stop =
        scan->stop_row.len > 0 && (order > 0 || (order == 0 && (scan->reversed || !scan->include_stop_row)));
    walk->done |= walk->scanner.exhausted || edge.len == 0 || past_stop;
    walk->replica = 0;
    page_move(walk->page, edge, !scan->reversed);
}

static bool fetch(Walk *walk, ScanReply *reply, GError **error)
{
    Page *page = walk->page;
    page->may_repeat |= !walk->scanner.is_open;
    gint64 started = g_get_monotonic_time();
    guint32 rows = (guint32)MIN(page->room, REPLY_ROWS) + (page->last_cell != NULL);
    bool fetched = scanner_fetch(&walk->scanner, rows, reply, error);
    if (walk->metrics)
        measure_call(walk, reply, started, *error);
    return fetched;
}

/* One call only, since the region must be found again from wherever that leaves the scan. */
static bool take_reply(HBase *, const Region *region, void *context, GError **error)
{
    Walk *walk = context;
    bool aimed = aim_scanner(walk, region, error);
    if (aimed && page_is_at_limit(walk->page))
        return walk->done = true;
    g_auto(ScanReply) reply = {};
    if (!aimed || !fetch(walk, &reply, error)) {
        walk->replica++;
        return false;
    }
    for (guint i = 0; i < reply.pieces->len && !walk->done; i++)
        walk->done = !page_add(walk->page, &g_array_index(reply.pieces, RowPiece, i));
    walk->stale |= walk->replica > 0 && reply.pieces->len > 0;
    if (walk->scanner.finished)
        leave_region(walk, region);
    walk->done |= page_is_at_limit(walk->page);
    return true;
}

static Pb__Scan *parse_scan(const json_t *input, GError **error)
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
    if (json_int(input, "reply_size") > 0)
        scan->max_result_size = MIN(scan->max_result_size, (guint64)json_int(input, "reply_size"));
    if (scan->start_row.len > MAX_ROW_LENGTH || scan->stop_row.len > MAX_ROW_LENGTH)
        return fail_null(error, ERROR_USAGE, "A row key has at most %d bytes.", MAX_ROW_LENGTH);
    int read_type;
    if (!rows_parse_choice(input, "read_type", &pb__scan__read_type__descriptor, &read_type, error) ||
        !rows_parse_filter(input, &scan->filter, error))
        return NULL;
    scan->readtype = (Pb__Scan__ReadType)read_type;
    if (json_flag(input, "keys_only"))
        scan->filter = filter_for_keys(scan->filter);
    return g_steal_pointer(&scan);
}

static bool read_cursor(Walk *walk, const json_t *cursor, GError **error)
{
    /* The id is text, as many readers of JSON would round so large a number. */
    const char *id = json_text(cursor, "scanner");
    const char *region = json_text(cursor, "region");
    const json_t *cell = json_object_get(cursor, "after");
    walk->scanner.is_open = id && region;
    walk->scanner.id = id ? g_ascii_strtoull(id, NULL, 10) : 0;
    walk->scanner.sequence = (guint64)json_int(cursor, "sequence");
    g_strlcpy(walk->region, region ? region : "", sizeof walk->region);
    walk->replica = CLAMP(json_int(cursor, "replica"), 0, G_MAXINT32);
    walk->page->may_repeat = json_flag(cursor, "may_repeat");
    return !cell || (walk->page->last_cell = message_from_json(&pb__cell__descriptor, cell, error));
}

static json_t *write_next(const Walk *walk)
{
    const Page *page = walk->page;
    json_t *id = walk->scanner.is_open ? json_sprintf("%" G_GUINT64_FORMAT, walk->scanner.id) : NULL;
    json_t *cursor = json_pack("{so* ss sI sI sb so*}", "scanner", id, "region", id ? walk->region : "", "sequence",
                               (json_int_t)walk->scanner.sequence, "replica", (json_int_t)walk->replica, "may_repeat",
                               page->may_repeat, "after", message_to_json(page->last_cell));
    return json_pack("{so sb so* so}", "start", json_escaped(page->scan->start_row), "skip_start",
                     !page->scan->include_start_row, "limit",
                     json_object_get(walk->input, "limit") ? json_integer(page->room) : NULL, "cursor", cursor);
}

/* Returns what page.h describes, and "next" unless the scan is over. To go on, repeat the request with the fields of
 * "next". To stop early, do so with a limit of 0 as well, which frees the scanner. "cut_short" says that the filter
 * has ended the scan, and "stale" that a secondary replica gave rows. */
json_t *handle_scan(HBase *hbase, const json_t *input, GError **error)
{
    pb_auto Pb__Scan *scan = parse_scan(input, error);
    if (!scan)
        return NULL;
    json_auto_t *metrics = json_flag(input, "metrics") ? json_object() : NULL;
    g_auto(Page) page = page_new(scan, input);
    Walk walk = {input, &page, {hbase, .scan = scan, .tracks_metrics = metrics != NULL}, .metrics = metrics};
    if (!read_cursor(&walk, json_object_get(input, "cursor"), error))
        return NULL;
    bool secondary = json_flag(input, "timeline") || json_int(input, "replica") > 0;
    do {
        g_autoptr(GString) start = g_string_new_len((char *)scan->start_row.data, (gssize)scan->start_row.len);
        bool before = scan->reversed && (start->len == 0 || !scan->include_start_row);
        RowAction action = {
            json_text(input, "table"), bytes_of_buffer(start), before, EFFECT_READS, take_reply, &walk, secondary};
        if (!meta_with_region(hbase, &action, error))
            return rows_explain(hbase, input, error);
    } while (!walk.done && !page_is_full(&page));
    if (walk.done)
        scanner_close(&walk.scanner);
    json_t *result = page_to_json(&page, walk.done);
    json_object_update_new(result, json_pack("{so* sO* so* so*}", "next", walk.done ? NULL : write_next(&walk),
                                             "metrics", metrics, "stale", walk.stale ? json_true() : NULL, "cut_short",
                                             walk.scanner.exhausted ? json_true() : NULL));
    return result;
}

/* Returns {"edges": [KEY...]}, where the regions meet, for a caller that scans them side by side. */
json_t *handle_region_edges(HBase *hbase, const json_t *input, GError **error)
{
    const char *table = json_text(input, "table");
    g_autoptr(GPtrArray) regions = meta_list_regions(hbase, table, error);
    if (!regions || (regions->len == 0 && !meta_require_serving(hbase, table, error)))
        return NULL;
    json_t *edges = json_array();
    Bytes last = {};
    for (guint i = 0; i < regions->len; i++) {
        Bytes key = ((const Region *)regions->pdata[i])->info->start_key;
        if (bytes_compare(key, last) > 0)
            json_array_append_new(edges, json_escaped(last = key));
    }
    return json_pack("{so}", "edges", edges);
}
