/* Scans one region, a reply at a time, and hands on whole rows. */
#pragma once

#include "hbase/cells.h"
#include "hbase/client.h"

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

/* A row, or some of its cells. */
typedef struct {
    Bytes cells;  /* a block of one or more, which are known to be well formed */
    bool partial; /* means only that more of the row may follow */
} RowPiece;

typedef struct {
    Pb__ScanResponse *message;
    GByteArray *frame;
    GArray *pieces; /* of RowPiece */
} ScanReply;

void scan_reply_clear(ScanReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScanReply, scan_reply_clear)

/* In place of scanner_next, for a caller that takes rows in pieces. The reply starts as zeros. After a failure the
 * scanner is not open, and the next call starts the scan anew. */
bool scanner_fetch(Scanner *scanner, guint32 rows, ScanReply *reply, GError **error);

void scanner_close(Scanner *scanner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scanner, scanner_close)
