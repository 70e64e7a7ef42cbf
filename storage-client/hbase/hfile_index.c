#include "hbase/hfile_index.h"

/* However long the keys are, each level is to be smaller than the one below. */
enum { FEWEST_ENTRIES = 16 };
enum { PLACE_SIZE = 12, OFFSET_SIZE = 4 };

typedef struct {
    BlockPlace place;
    guint key_start, key_length;
} Entry;

IndexNode index_node_new(void)
{
    return (IndexNode){g_array_new(FALSE, FALSE, sizeof(Entry)), g_byte_array_new()};
}

void index_node_clear(IndexNode *node)
{
    g_array_unref(node->entries);
    g_byte_array_unref(node->keys);
}

void index_node_add(IndexNode *node, Bytes key, BlockPlace place)
{
    g_array_append_vals(node->entries, &(Entry){place, node->keys->len, (guint)key.len}, 1);
    wire_put_bytes(node->keys, key);
}

static const Entry *entry_at(const IndexNode *node, guint i)
{
    return &g_array_index(node->entries, Entry, i);
}

static Bytes key_at(const IndexNode *node, guint i)
{
    return (Bytes){entry_at(node, i)->key_length, node->keys->data + entry_at(node, i)->key_start};
}

static void put_place(GByteArray *out, BlockPlace place)
{
    wire_put_u64(out, place.offset);
    wire_put_u32(out, place.size);
}

static void put_entries(const IndexNode *node, bool with_lengths, GByteArray *out)
{
    for (guint i = 0; i < node->entries->len; i++) {
        Bytes key = key_at(node, i);
        put_place(out, entry_at(node, i)->place);
        if (with_lengths)
            block_put_vint(out, (guint32)key.len);
        wire_put_bytes(out, key);
    }
}

void index_node_append(const IndexNode *node, GByteArray *out)
{
    put_entries(node, true, out);
}

BlockIndex block_index_new(size_t node_size)
{
    return (BlockIndex){node_size, index_node_new(), index_node_new(), g_array_new(FALSE, FALSE, sizeof(guint))};
}

void block_index_clear(BlockIndex *index)
{
    index_node_clear(&index->leaf);
    index_node_clear(&index->leaves);
    g_array_unref(index->counts);
}

static bool is_full(const BlockIndex *index, const IndexNode *node)
{
    guint count = node->entries->len;
    return count > FEWEST_ENTRIES && (size_t)count * (PLACE_SIZE + OFFSET_SIZE) + node->keys->len >= index->node_size;
}

/* Writes a node that is no root, enters it in its parent, and empties it. */
static void put_node(BlockIndex *index, BlockSink *sink, const char *kind, IndexNode *node, IndexNode *parent)
{
    guint count = node->entries->len;
    g_autoptr(GByteArray) contents = g_byte_array_new();
    wire_put_u32(contents, count);
    for (guint i = 0; i <= count; i++)
        wire_put_u32(contents, i * PLACE_SIZE + (i < count ? entry_at(node, i)->key_start : node->keys->len));
    put_entries(node, false, contents);
    index->plain_size += contents->len;
    index_node_add(parent, key_at(node, 0), block_put(sink, kind, bytes_of_array(contents)));
    g_array_set_size(node->entries, 0);
    g_byte_array_set_size(node->keys, 0);
}

static void put_leaf(BlockIndex *index, BlockSink *sink)
{
    g_array_append_val(index->counts, index->leaf.entries->len);
    put_node(index, sink, LEAF_INDEX_BLOCK, &index->leaf, &index->leaves);
}

void block_index_add(BlockIndex *index, BlockSink *sink, Bytes key, BlockPlace place)
{
    if (is_full(index, &index->leaf))
        put_leaf(index, sink);
    index_node_add(&index->leaf, key, place);
    index->blocks++;
}

/* Says which entry of which leaf is the middle block's. A region splits at its key. */
static void put_middle(const BlockIndex *index, GByteArray *out)
{
    guint64 entry = (index->blocks - 1) / 2;
    guint leaf = 0;
    while (entry >= g_array_index(index->counts, guint, leaf))
        entry -= g_array_index(index->counts, guint, leaf++);
    put_place(out, entry_at(&index->leaves, leaf)->place);
    wire_put_u32(out, (guint32)entry);
}

/* Writes the top level as nodes, and replaces it with their parent. */
static void add_level(BlockIndex *index, BlockSink *sink, IndexNode *top)
{
    g_auto(IndexNode) level = *top;
    g_auto(IndexNode) node = index_node_new();
    *top = index_node_new();
    for (guint i = 0; i < level.entries->len; i++) {
        index_node_add(&node, key_at(&level, i), entry_at(&level, i)->place);
        if (is_full(index, &node) || i + 1 == level.entries->len)
            put_node(index, sink, MIDDLE_INDEX_BLOCK, &node, top);
    }
}

BlockPlace block_index_finish(BlockIndex *index, BlockSink *sink)
{
    g_autoptr(GByteArray) middle = g_byte_array_new();
    IndexNode *root = &index->leaf;
    index->levels = 1;
    if (index->counts->len > 0) {
        put_leaf(index, sink);
        put_middle(index, middle);
        root = &index->leaves;
        for (index->levels = 2; is_full(index, root); index->levels++)
            add_level(index, sink, root);
    }
    g_autoptr(GByteArray) contents = g_byte_array_new();
    index_node_append(root, contents);
    g_byte_array_append(contents, middle->data, middle->len);
    index->root_entries = root->entries->len;
    index->plain_size += contents->len;
    return block_put(sink, ROOT_INDEX_BLOCK, bytes_of_array(contents));
}
