/* An HFile's index of blocks, as it is written. Its leaves lie among the data blocks, so that it needs little memory,
 * and it has as many levels as keep its root small. */
#pragma once

#include "hbase/hfile_block.h"

/* The keys and places of some blocks. */
typedef struct {
    GArray *entries;
    GByteArray *keys;
} IndexNode;

IndexNode index_node_new(void);
void index_node_clear(IndexNode *node);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(IndexNode, index_node_clear)
void index_node_add(IndexNode *node, Bytes key, BlockPlace place);
/* In the form that a root has. */
void index_node_append(const IndexNode *node, GByteArray *out);

typedef struct {
    size_t node_size;
    IndexNode leaf, leaves;
    GArray *counts; /* of each leaf's entries */
    guint64 blocks, plain_size;
    /* Known at the end. */
    guint32 levels, root_entries;
} BlockIndex;

BlockIndex block_index_new(size_t node_size);
void block_index_clear(BlockIndex *index);
void block_index_add(BlockIndex *index, BlockSink *sink, Bytes key, BlockPlace place);
/* Gives the place of the root, which it writes last. */
BlockPlace block_index_finish(BlockIndex *index, BlockSink *sink);
