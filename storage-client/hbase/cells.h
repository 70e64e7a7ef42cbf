/* Cell blocks: cells end to end, each as its length and then a KeyValue without tags. They cost a server and a client
 * far less than protobuf does. */
#pragma once

#include "base/json.h"
#include "base/wire.h"
#include "hbase/rows.pb-c.h"

/* The cell points into the block. Returns false at the block's end, and for a malformed cell, which fails the reader.
 */
bool cells_read(WireReader *block, Pb__Cell *cell);

/* {"column", "timestamp", "value"}, or for a delete marker "type" in place of "value". */
json_t *cell_to_json(const Pb__Cell *cell);
