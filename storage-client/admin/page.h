/* What one request for a scan has gathered, in one of three forms:
 *
 *     "rows"     as in rows.h. One that began on an earlier page has "continued", and a page whose last row may go on
 *                has "partial".
 *     "keys"     a text with a row's key on each line.
 *     "digests"  the same, with a tab and a hex number after each key. A row may have several lines, whose numbers add
 *                up, modulo 2^64, to a digest of its cells. */
#pragma once

#include "admin/rows.h"

typedef enum { PAGE_ROWS, PAGE_KEYS, PAGE_DIGESTS } PageForm;

typedef struct {
    Pb__Scan *scan;      /* its start advances with each row, so that a new scanner goes on from there */
    Pb__Cell *last_cell; /* while the start row may have more cells, the last one taken, without its row and value */
    bool may_repeat;     /* the scanner has begun that row again */
    gint64 room;         /* how many more rows may begin */

    PageForm form;
    json_t *rows;
    GString *lines;
    size_t weight; /* about the memory that it takes */
    gint64 started;
} Page;

/* Takes the input of ADMIN_SCAN. The scan must outlive the page. */
Page page_new(Pb__Scan *scan, const json_t *input);
void page_clear(Page *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Page, page_clear)

/* Takes a row or a piece of one. Returns false for a row beyond the limit. */
bool page_add(Page *page, const Pb__Result *result);
/* Moves the scan's start to a place between rows. */
void page_move(Page *page, Bytes row, bool include);

bool page_is_at_limit(const Page *page);
bool page_is_full(const Page *page);
json_t *page_to_json(const Page *page, bool is_last);
