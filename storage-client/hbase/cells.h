/* Cell blocks: cells end to end, each as its length and then a KeyValue without tags. They cost a server and a client
 * far less than protobuf does. */
#pragma once

#include "base/json.h"
#include "base/wire.h"
#include "hbase/rows.pb-c.h"

#include <string.h>

/* The cell points into the block. Returns false at its end, and for a malformed cell, which fails the reader. */
bool cells_read(WireReader *block, Pb__Cell *cell);

/* A cell's key, here and in an HFile, is its row, family, qualifier, timestamp and type. */
enum { KEY_TIME_AND_TYPE = 9, KEY_ROW_LENGTH = 2 };

/* Sets those five of the cell's fields, which point into the key. Returns false for a malformed key. */
bool cells_parse_key(Bytes key, Pb__Cell *cell);
/* The reverse. It replaces what `key` held. */
void cells_make_key(GByteArray *key, const Pb__Cell *cell);
/* The order of two cells of one family in a store. */
int cells_compare(const Pb__Cell *a, const Pb__Cell *b);

/* Gives the end of the copy. */
static inline guint8 *cells_copy(guint8 *to, Bytes bytes)
{
    return bytes.len ? mempcpy(to, bytes.data, bytes.len) : to;
}

static inline Bytes cells_row_of_key(Bytes key)
{
    return (Bytes){key.data[0] * 256U + key.data[1], key.data + KEY_ROW_LENGTH};
}

/* {"column", "timestamp", "value"}, or for a delete marker "type" in place of "value". */
json_t *cell_to_json(const Pb__Cell *cell);
