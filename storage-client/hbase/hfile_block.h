/* The blocks of which an HFile is made: a header, the packed contents, and checksums of both. */
#pragma once

#include "base/wire.h"
#include "hbase/codec.h"

#define DATA_BLOCK "DATABLK*"
#define ENCODED_DATA_BLOCK "DATABLKE"
#define LEAF_INDEX_BLOCK "IDXLEAF2"
#define MIDDLE_INDEX_BLOCK "IDXINTE2"
#define ROOT_INDEX_BLOCK "IDXROOT2"
#define BLOOM_CHUNK_BLOCK "BLMFBLK2"
#define BLOOM_META_BLOCK "BLMFMET2"
#define FILE_INFO_BLOCK "FILEINF2"
#define TRAILER_MAGIC "TRABLK\"$"
#define NO_BLOCK G_MAXUINT64

enum { BLOCK_KIND_SIZE = 8, BLOCK_HEADER_SIZE = 33, TRAILER_SIZE = 4096 };

/* A cell as data blocks hold it. See cells.h for the key. */
typedef struct {
    Bytes key, value, tags;
} HFileCell;

typedef struct {
    char kind[BLOCK_KIND_SIZE + 1];
    size_t whole_size, plain_size;
    size_t checked_size; /* the header and the packed contents */
    guint32 checksum_span;
    guint8 checksum_type;
} BlockHeader;

/* Returns false for a malformed header, and for a block above the limit. */
bool block_parse_header(Bytes bytes, size_t limit, BlockHeader *header);
/* Takes the whole block. Returns NULL if it is damaged. */
GByteArray *block_expand(const BlockHeader *header, Bytes whole, Codec codec);

/* A file as it is written. Its owner may empty `out` between blocks. */
typedef struct {
    Packing packing;
    GByteArray *out;
    guint64 size, plain_size;
    guint64 last_data; /* the offset of the latest data block; NO_BLOCK at first */
} BlockSink;

typedef struct {
    guint64 offset;
    guint32 size;
} BlockPlace;

BlockPlace block_put(BlockSink *sink, const char *kind, Bytes contents);

/* Hadoop's variable-length integers, which are not protobuf's. */
void block_put_vint(GByteArray *out, guint32 value);
gint64 block_get_vlong(WireReader *reader);
