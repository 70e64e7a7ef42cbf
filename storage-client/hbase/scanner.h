/* Scans one region, a reply at a time, and hands on whole rows. */
#pragma once

#include "hbase/client.h"
#include "hbase/rows.pb-c.h"

/* There is at least one cell. The cells last until the call returns. */
typedef void (*RowVisitor)(void *context, Pb__Cell *const *cells, size_t count);

typedef struct {
    HBase *hbase;
    Address server;
    Pb__RegionSpecifier region;
    const Pb__Scan *scan;
    RowVisitor visit;
    void *context;
    bool tracks_metrics;

    bool finished;  /* the region has no more rows for this scan */
    bool exhausted; /* nor has any later region */

    bool is_open;
    guint64 id, sequence;
    GPtrArray *partial; /* the cells so far of a row that spans replies */
} Scanner;

/* Visits up to `rows` more rows. It may visit none and yet not be finished. */
bool scanner_next(Scanner *scanner, guint32 rows, GError **error);
/* In place of that, for a caller that takes rows in pieces: the next reply, to be freed. After a failure the scanner
 * is not open, and the next call starts the scan anew. */
Pb__ScanResponse *scanner_fetch(Scanner *scanner, guint32 rows, GError **error);
void scanner_close(Scanner *scanner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scanner, scanner_close)
