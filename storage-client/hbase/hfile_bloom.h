/* An HFile's Bloom filter of rows, as it is written: in chunks that lie among the data blocks, each of which lets about
 * one absent row in a hundred through. */
#pragma once

#include "hbase/hfile_index.h"

typedef struct {
    guint8 *bits;
    GByteArray *first_row; /* of the chunk that is being filled */
    guint32 rows;          /* likewise */
    IndexNode chunks;
    guint64 total_size, total_rows, total_capacity;
} Bloom;

Bloom bloom_new(void);
void bloom_clear(Bloom *bloom);
/* Takes each row once, in order. */
void bloom_add(Bloom *bloom, BlockSink *sink, Bytes row);
/* Writes the last chunk. */
void bloom_flush(Bloom *bloom, BlockSink *sink);
/* Writes the block that lists the chunks. */
void bloom_put_meta(const Bloom *bloom, BlockSink *sink);
