/* What one request for a scan has gathered, in one of four forms:
 *
 *     "rows"        as in rows.h. One that began on an earlier page has "continued".
 *     "attachment"  a cell block (see hbase/cells.h), if the input has "cell_block".
 *     "keys"        a text with a row's key on each line, if the input has "keys_only".
 *     "digests"     the same, with a tab and a hex number after each key. A row may have several lines, whose numbers
 *                   add up, modulo 2^64, to a digest of its cells.
 *
 * A page whose last row may go on has "partial". */
#pragma once

#include "admin/rows.h"
#include "hbase/scanner.h"

typedef enum { PAGE_ROWS, PAGE_BLOCK, PAGE_KEYS, PAGE_DIGESTS } PageForm;

typedef struct {
    Pb__Scan *scan;      /* its start advances with each row, so that a new scanner goes on from there */
    Pb__Cell *last_cell; /* while the start row may have more cells, the last one taken, without its row and value */
    bool may_repeat;     /* the scanner has begun that row again */
    gint64 room;         /* how many more rows may begin */

    PageForm form;
    json_t *rows;
    GString *text; /* in the other forms */
    size_t weight; /* about the memory that the rows take */
    gint64 started;
} Page;

/* Takes the input of ADMIN_SCAN. The scan must outlive the page. */
Page page_new(Pb__Scan *scan, const json_t *input);
void page_clear(Page *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Page, page_clear)

/* Returns false for a row beyond the limit. */
bool page_add(Page *page, const RowPiece *piece);
/* Moves the scan's start to a place between rows. */
void page_move(Page *page, Bytes row, bool include);

bool page_is_at_limit(const Page *page);
bool page_is_full(const Page *page);
json_t *page_to_json(const Page *page, bool is_last);
