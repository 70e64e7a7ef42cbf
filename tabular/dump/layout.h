/* Lays a packer's entries out as lines. CSV and TSV need their columns first: either the selection names them all, or
 * every entry is learnt from before any is added. */
#pragma once

#include "tabular/dump/packer.h"

enum { MAX_DUMP_COLUMNS = 16383 };

typedef struct {
    TextFormat format;
    Names seen, columns;
    size_t guess; /* the next cell's column, if its row is like the last */

    bool is_in_row;
    GString *row; /* the fields that wait for their turn */
    struct Span {
        size_t start, end;
    } *spans; /* of each column's field there */
    guint64 rows, cells;
} Layout;

Layout layout_new(TextFormat format);
void layout_clear(Layout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, layout_clear)

bool layout_learn(Layout *layout, Bytes entries, GError **error);
/* Fixes the columns: in the order of the selection's, and otherwise in HBase's. */
void layout_begin(Layout *layout, const Selection *selection);
/* Does nothing for JSON Lines. */
void layout_add_header(const Layout *layout, GString *out);
/* Stops early once `out` is large, and then returns true: empty it, and call again. */
bool layout_add(Layout *layout, WireReader *entries, GString *out);
/* Ends the last row. */
void layout_end(Layout *layout, GString *out);
