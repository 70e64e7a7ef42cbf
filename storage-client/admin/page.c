#include "admin/page.h"

enum { PAGE_WEIGHT = 1 << 20, CELL_WEIGHT = 200, PAGE_SECONDS = 1, MID_ROW_SECONDS = 10 };

static const struct {
    const char *flag, *key;
} forms[] = {
    [PAGE_ROWS] = {NULL, "rows"},
    [PAGE_BLOCK] = {"cell_block", ATTACHMENT},
    [PAGE_KEYS] = {"keys_only", "keys"},
    [PAGE_DIGESTS] = {"digests", "digests"},
};

Page page_new(Pb__Scan *scan, const json_t *input)
{
    PageForm form = PAGE_DIGESTS;
    while (form != PAGE_ROWS && !json_flag(input, forms[form].flag))
        form--;
    return (Page){
        .scan = scan,
        .room = json_int_or(input, "limit", G_MAXINT64),
        .form = form,
        .rows = json_array(),
        .text = g_string_new(NULL),
        .started = g_get_monotonic_time(),
    };
}

void page_clear(Page *page)
{
    wire_free_message(page->last_cell);
    json_decref(page->rows);
    g_string_free(page->text, TRUE);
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
static guint64 digest_of(Bytes cells)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_MD5);
    guint64 sum = 0;
    for (WireReader block = {cells}; block.rest.len > 0;) {
        Bytes cell = wire_get_bytes(&block, wire_get_u32(&block));
        g_checksum_update(hash, cell.data, (gssize)cell.len);
        guint64 digest[2];
        g_checksum_get_digest(hash, (guint8 *)digest, &(gsize){sizeof digest});
        g_checksum_reset(hash);
        sum += GUINT64_FROM_BE(digest[0]);
    }
    return sum;
}

static void add_row(Page *page, Bytes row, Bytes cells, bool continued)
{
    if (!continued || json_array_size(page->rows) == 0)
        json_array_append_new(page->rows, json_pack("{so s[] so*}", "row", json_escaped(row), "cells", "continued",
                                                    continued ? json_true() : NULL));
    json_t *list = json_object_get(json_array_get(page->rows, json_array_size(page->rows) - 1), "cells");
    Pb__Cell cell;
    for (WireReader block = {cells}; cells_read(&block, &cell); page->weight += CELL_WEIGHT)
        json_array_append_new(list, cell_to_json(&cell));
    page->weight += cells.len;
}

static void add_cells(Page *page, Bytes row, Bytes cells, bool continued)
{
    if (page->form == PAGE_ROWS) {
        add_row(page, row, cells, continued);
    } else if (page->form == PAGE_BLOCK) {
        g_string_append_len(page->text, (char *)cells.data, (gssize)cells.len);
    } else if (page->form == PAGE_DIGESTS || !continued) {
        bytes_append_escaped(page->text, row);
        if (page->form == PAGE_DIGESTS)
            g_string_append_printf(page->text, "\t%" G_GINT64_MODIFIER "x", digest_of(cells));
        g_string_append_c(page->text, '\n');
    }
}

static Bytes cells_after(Bytes cells, const Pb__Cell *last)
{
    Pb__Cell cell;
    for (WireReader block = {cells}; cells_read(&block, &cell) && !comes_after(&cell, last);)
        cells = block.rest;
    return cells;
}

bool page_add(Page *page, const RowPiece *piece)
{
    WireReader block = {piece->cells};
    Pb__Cell cell;
    if (!cells_read(&block, &cell))
        return true;
    bool continued = page->last_cell && bytes_compare(cell.row, page->scan->start_row) == 0;
    if (!continued && page->room == 0)
        return false;
    Bytes fresh = continued && page->may_repeat ? cells_after(piece->cells, page->last_cell) : piece->cells;
    if (fresh.len > 0)
        add_cells(page, cell.row, fresh, continued);
    else if (piece->partial)
        return true;
    page->room -= !continued;
    page->may_repeat = false;
    page_move(page, cell.row, piece->partial);
    while (piece->partial && cells_read(&block, &cell))
        continue;
    cell.has_row = cell.has_value = false;
    page->last_cell = piece->partial ? wire_copy(&cell) : NULL;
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
    return page->weight + page->text->len >= PAGE_WEIGHT ||
           g_get_monotonic_time() - page->started > seconds * G_TIME_SPAN_SECOND;
}

json_t *page_to_json(const Page *page, bool is_last)
{
    json_t *body =
        page->form == PAGE_ROWS ? json_incref(page->rows) : json_stringn_nocheck(page->text->str, page->text->len);
    return json_pack("{so so*}", forms[page->form].key, body, "partial",
                     page->last_cell && !is_last ? json_true() : NULL);
}
