/* What advise finds in a table's regions and rows. It reads a bounded part of them, and spares the block cache. */
#include "base/retry.h"
#include "commands/dml/pager.h"
#include "commands/keys/internal.h"
#include "commands/keys/review.h"
#include "commands/units.h"
#include "hbase/cells.h"
#include "hbase/schema.h"
#include "replication/regions.h"

enum { SAMPLED_REGIONS = 8, SAMPLED_BYTES = 16 << 20, DEFAULT_LARGE_ROW = 10 << 20, MOB_CELL = 100 << 10 };
enum { DEFAULT_COLD_AFTER = 90 * 24 * 60 * 60, SEARCH_SECONDS = 10 };

bool review_regions(Review *review, GError **)
{
    json_auto_t *regions = json_deep_copy(review->regions);
    json_each (region, regions) {
        if (json_object_get(region, "load"))
            json_object_set_new(region, "size_mb", json_integer(region_megabytes(region)));
    }
    if (json_array_size(regions) == 1) {
        bool is_empty = json_int(json_array_get(regions, 0), "size_mb") == 0;
        review_add(review, "one_region",
                   is_empty ? g_strdup("help 'suggest_splits'") : g_strdup_printf("split '%s'", review->table),
                   "It has one region, so one server takes all its requests.%s",
                   is_empty ? " While it is empty, create it again with split keys." : "");
        return true;
    }
    json_auto_t *all = balance_advise(regions, hotspots_limits(review->cluster, review->schema, NULL));
    json_each (advice, all)
        review_add(review, "skewed_regions", g_strdup(json_text(advice, "command")), "%s", json_text(advice, "reason"));
    return true;
}

typedef struct {
    GString *key;
    GString *family; /* of its largest cell */
    size_t size, largest_cell;
} RowSize;

static void row_size_clear(RowSize *row)
{
    g_string_free(row->key, TRUE);
    g_string_free(row->family, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowSize, row_size_clear)

static void add_cell(RowSize *row, const Pb__Cell *cell)
{
    if (bytes_compare(cell->row, bytes_of_buffer(row->key)) != 0) {
        g_string_append_len(g_string_truncate(row->key, 0), (char *)cell->row.data, (gssize)cell->row.len);
        row->size = row->largest_cell = 0;
    }
    row->size += cell->row.len + cell->family.len + cell->qualifier.len + cell->value.len;
    if (cell->value.len > row->largest_cell) {
        row->largest_cell = cell->value.len;
        bytes_append_escaped(g_string_truncate(row->family, 0), cell->family);
    }
}

/* Stops at a row of the limit's size, or between rows once the budget is spent. */
static bool search_region(const Review *review, const json_t *region, size_t budget, size_t limit, RowSize *row,
                          GError **error)
{
    g_auto(Pager)
        pager = {review->cluster,
                 json_pack("{ss ss ss sb sb si}", "table", review->table, "start", json_text(region, "start"), "stop",
                           json_text(region, "end"), "cell_block", true, "cache_blocks", false, "reply_size", 1 << 20)};
    Retry patience = retry_within(SEARCH_SECONDS);
    for (size_t read = 0; !pager.done && row->size < limit && !retry_expired(&patience);) {
        json_auto_t *page = pager_next(&pager, error);
        Pb__Cell cell;
        for (WireReader block = {json_contents(json_object_get(page, ATTACHMENT))};
             row->size < limit && cells_read(&block, &cell);) {
            if (read > budget && bytes_compare(cell.row, bytes_of_buffer(row->key)) != 0)
                return true;
            read += cell.row.len + cell.qualifier.len + cell.value.len;
            add_cell(row, &cell);
        }
    }
    return !*error;
}

static void report_row(const Review *review, const RowSize *row)
{
    g_autofree char *key = bytes_escape(bytes_of_buffer(row->key));
    g_autofree char *quoted = review_quote(key);
    g_autofree char *size = text_of_size(row->size);
    const json_t *family = json_find(json_object_get(review->schema, "families"), "name", row->family->str);
    bool has_large_cells = family && row->largest_cell > MOB_CELL;
    if (has_large_cells && schema_setting_is(family, "IS_MOB", "true"))
        return;
    review_add(review, "large_row",
               has_large_cells
                   ? review_alter(review, family, "IS_MOB", "true")
                   : g_strdup_printf("get '%s', %s, FILTER => 'ColumnPaginationFilter(20, 0)'", review->table, quoted),
               "Row '%.200s' has at least %s, and a row is never split. %s", key, size,
               has_large_cells ? "Its large cells belong in MOB files, which compactions leave alone."
                               : "See its columns, and move what tells them apart into the key.");
}

/* A region that holds a very large row is large itself. */
bool review_rows(Review *review, GError **error)
{
    size_t limit = (size_t)json_int_or(review->args, "large_row", DEFAULT_LARGE_ROW);
    json_auto_t *by_size = json_array();
    json_each (region, review->regions) {
        if (region_megabytes(region) > 0)
            json_array_append_new(by_size, json_pack("{sI sO}", "rank", -region_megabytes(region), "region", region));
    }
    json_sort_by(by_size, "rank");
    size_t count = MIN(json_array_size(by_size), SAMPLED_REGIONS);
    g_auto(RowSize) row = {g_string_new(NULL), g_string_new(NULL)};
    for (size_t i = 0; i < count && row.size < limit; i++) {
        const json_t *region = json_object_get(json_array_get(by_size, i), "region");
        if (!search_region(review, region, SAMPLED_BYTES / count, limit, &row, error))
            return false;
    }
    if (row.size >= limit)
        report_row(review, &row);
    return true;
}

typedef enum { CELL_FOUND, CELL_ABSENT, CELL_UNKNOWN } CellSearch;

/* A server passes over the files that have no cell so new, so this costs little where it finds none. */
static CellSearch search_family(const Review *review, const json_t *family, gint64 since_ms, GError **error)
{
    g_auto(Pager)
        pager = {review->cluster, json_pack("{ss s[s] sI si sb sb sb}", "table", review->table, "columns",
                                            json_text(family, "name"), "min_time", (json_int_t)since_ms, "limit", 1,
                                            "raw", true, "keys_only", true, "cache_blocks", false)};
    for (Retry patience = retry_within(SEARCH_SECONDS); !pager.done;) {
        json_auto_t *page = retry_expired(&patience) ? NULL : pager_next(&pager, error);
        if (!page || json_string_length(json_object_get(page, "keys")) > 0)
            return page ? CELL_FOUND : CELL_UNKNOWN;
    }
    return CELL_ABSENT;
}

bool review_cold_families(Review *review, GError **error)
{
    gint64 seconds = json_int_or(review->args, "cold_after", DEFAULT_COLD_AFTER);
    gint64 since_ms = MAX(g_get_real_time() / 1000 - seconds * 1000, 0);
    g_autoptr(GString) age = g_string_new(NULL);
    units_append_duration(age, seconds);
    json_each (family, json_object_get(review->schema, "families")) {
        if (schema_setting_is(family, "STORAGE_POLICY", "COLD") ||
            schema_setting_is(family, "STORAGE_POLICY", "WARM") || schema_setting_is(family, "IN_MEMORY", "true"))
            continue;
        if (search_family(review, family, since_ms, error) == CELL_ABSENT &&
            search_family(review, family, 0, error) == CELL_FOUND)
            review_add(review, "cold_family", review_alter(review, family, "STORAGE_POLICY", "'COLD'"),
                       "Family %s has no cell from the last %s. If it is seldom read, and HDFS has ARCHIVE disks, it "
                       "can move to those. Run hdfs mover afterwards.",
                       json_text(family, "name"), age->str);
        if (*error)
            return false;
    }
    return true;
}
