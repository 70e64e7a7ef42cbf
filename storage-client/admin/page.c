#include "admin/page.h"

enum { PAGE_WEIGHT = 1 << 20, CELL_WEIGHT = 200, PAGE_SECONDS = 1, MID_ROW_SECONDS = 10 };

Page page_new(Pb__Scan *scan, const json_t *input)
{
    PageForm form = json_flag(input, "digests") ? PAGE_DIGESTS : PAGE_ROWS;
    return (Page){
        .scan = scan,
        .room = json_int_or(input, "limit", G_MAXINT64),
        .form = json_flag(input, "keys_only") ? PAGE_KEYS : form,
        .rows = json_array(),
        .lines = g_string_new(NULL),
        .started = g_get_monotonic_time(),
    };
}

void page_clear(Page *page)
{
    wire_free_message(page->last_cell);
    json_decref(page->rows);
    g_string_free(page->lines, TRUE);
}

void page_move(Page *page, Bytes row, bool include)
{
    g_free(page->scan->start_row.data);
    page->scan->start_row = wire_own_bytes(row);
    page->scan->include_start_row = include;
    g_clear_pointer(&page->last_cell, wire_free_message);
}

/* HBase's order within a row: the newest version first, and a marker before the cell that it hides. */
static bool comes_after(const Pb__Cell *a, const Pb__Cell *b)
{
    int order = bytes_compare(a->family, b->family);
    order = order ? order : bytes_compare(a->qualifier, b->qualifier);
    if (order)
        return order > 0;
    return a->timestamp != b->timestamp ? a->timestamp < b->timestamp : a->cell_type < b->cell_type;
}

/* A sum does not depend on where the server has cut the row. */
static guint64 digest_of(Pb__Cell *const *cells, size_t count)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_MD5);
    guint64 sum = 0;
    for (size_t i = 0; i < count; i++) {
        const Pb__Cell *cell = cells[i];
        guint64 head[] = {GUINT64_TO_BE(cell->family.len), GUINT64_TO_BE(cell->qualifier.len),
                          GUINT64_TO_BE(cell->timestamp), GUINT64_TO_BE(cell->cell_type)};
        const Bytes parts[] = {{sizeof head, (guint8 *)head}, cell->family, cell->qualifier, cell->value};
        for (size_t part = 0; part < G_N_ELEMENTS(parts); part++)
            g_checksum_update(hash, parts[part].data, (gssize)parts[part].len);
        guint64 digest[2];
        g_checksum_get_digest(hash, (guint8 *)digest, &(gsize){sizeof digest});
        g_checksum_reset(hash);
        sum += GUINT64_FROM_BE(digest[0]);
    }
    return sum;
}

static void add_line(Page *page, Pb__Cell *const *cells, size_t count)
{
    bytes_append_escaped(page->lines, cells[0]->row);
    if (page->form == PAGE_DIGESTS)
        g_string_append_printf(page->lines, "\t%" G_GINT64_MODIFIER "x", digest_of(cells, count));
    g_string_append_c(page->lines, '\n');
}

static void add_cells(Page *page, Pb__Cell *const *cells, size_t count, bool continued)
{
    for (size_t i = 0; i < count; i++)
        page->weight += CELL_WEIGHT + cells[i]->row.len + cells[i]->qualifier.len + cells[i]->value.len;
    json_auto_t *list = rows_cells_to_json(cells, count);
    size_t rows = json_array_size(page->rows);
    if (continued && rows > 0)
        json_array_extend(json_object_get(json_array_get(page->rows, rows - 1), "cells"), list);
    else
        json_array_append_new(page->rows, json_pack("{so sO so*}", "row", json_escaped(cells[0]->row), "cells", list,
                                                    "continued", continued ? json_true() : NULL));
}

bool page_add(Page *page, const Pb__Result *result)
{
    if (result->n_cell == 0)
        return true;
    Pb__Cell last = *result->cell[result->n_cell - 1];
    bool continued = page->last_cell && bytes_compare(last.row, page->scan->start_row) == 0;
    if (!continued && page->room == 0)
        return false;
    size_t seen = 0;
    while (continued && page->may_repeat && seen < result->n_cell && !comes_after(result->cell[seen], page->last_cell))
        seen++;
    size_t fresh = result->n_cell - seen;
    if (fresh == 0 && result->partial)
        return true;

    if (fresh > 0 && page->form == PAGE_ROWS)
        add_cells(page, result->cell + seen, fresh, continued);
    else if (fresh > 0 && (page->form == PAGE_DIGESTS || !continued))
        add_line(page, result->cell + seen, fresh);
    page->room -= !continued;
    page->may_repeat = false;
    page_move(page, last.row, result->partial);
    last.has_row = last.has_value = false;
    page->last_cell = result->partial ? wire_copy(&last) : NULL;
    return true;
}

bool page_is_at_limit(const Page *page)
{
    return page->room == 0 && !page->last_cell;
}

/* A slow scan shows its rows as it finds them, but is slower to cut one in two. */
bool page_is_full(const Page *page)
{
    gint64 seconds = page->last_cell ? MID_ROW_SECONDS : PAGE_SECONDS;
    return page->weight + page->lines->len >= PAGE_WEIGHT ||
           g_get_monotonic_time() - page->started > seconds * G_TIME_SPAN_SECOND;
}

json_t *page_to_json(const Page *page, bool is_last)
{
    if (page->form == PAGE_ROWS)
        return json_pack("{sO so*}", "rows", page->rows, "partial", page->last_cell && !is_last ? json_true() : NULL);
    return json_pack("{so}", page->form == PAGE_KEYS ? "keys" : "digests",
                     json_stringn_nocheck(page->lines->str, page->lines->len));
}
