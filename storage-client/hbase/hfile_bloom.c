#include "hbase/hfile_bloom.h"

#include <string.h>

/* Seven hashes and 9.6 bits for each row give an error of 1%. The size is a power of two, so that it can be folded. */
enum { CHUNK_SIZE = 128 << 10, CHUNK_ROWS = 109306, HASH_COUNT = 7, SMALLEST_CHUNK = 64 };
enum { FORMAT_VERSION = 3, MURMUR_HASH = 1 };

Bloom bloom_new(void)
{
    return (Bloom){.first_row = g_byte_array_new(), .chunks = index_node_new()};
}

void bloom_clear(Bloom *bloom)
{
    g_free(bloom->bits);
    g_byte_array_unref(bloom->first_row);
    index_node_clear(&bloom->chunks);
}

/* MurmurHash2, except that Java's bytes are signed, which shows in the last three. */
static guint32 murmur(Bytes bytes, guint32 seed)
{
    const guint32 mix = 0x5BD1E995;
    guint32 hash = seed ^ (guint32)bytes.len;
    size_t whole = bytes.len / 4 * 4;
    for (size_t at = 0; at < whole; at += 4) {
        guint32 word;
        memcpy(&word, bytes.data + at, sizeof word);
        word = GUINT32_FROM_LE(word) * mix;
        hash = hash * mix ^ (word ^ word >> 24) * mix;
    }
    for (size_t at = whole; at < bytes.len; at++)
        hash ^= (guint32)(gint8)bytes.data[at] << 8 * (at - whole);
    hash *= whole < bytes.len ? mix : 1;
    hash = (hash ^ hash >> 13) * mix;
    return hash ^ hash >> 15;
}

void bloom_add(Bloom *bloom, BlockSink *sink, Bytes row)
{
    if (bloom->rows == CHUNK_ROWS)
        bloom_flush(bloom, sink);
    if (bloom->rows++ == 0) {
        bloom->bits = g_malloc0(CHUNK_SIZE);
        wire_put_bytes(g_byte_array_set_size(bloom->first_row, 0), row);
    }
    guint32 hash = murmur(row, 0);
    guint32 step = murmur(row, hash);
    for (int i = 0; i < HASH_COUNT; i++, hash += step) {
        guint32 bit = (hash > G_MAXINT32 ? 0 - hash : hash) % (CHUNK_SIZE * 8);
        bloom->bits[bit / 8] |= (guint8)(1 << bit % 8);
    }
}

void bloom_flush(Bloom *bloom, BlockSink *sink)
{
    if (bloom->rows == 0)
        return;
    g_autofree guint8 *bits = g_steal_pointer(&bloom->bits);
    size_t size = CHUNK_SIZE;
    guint32 capacity = CHUNK_ROWS;
    for (; size > SMALLEST_CHUNK && capacity / 2 >= bloom->rows; capacity /= 2) {
        size /= 2;
        for (size_t i = 0; i < size; i++)
            bits[i] |= bits[size + i];
    }
    index_node_add(&bloom->chunks, bytes_of_array(bloom->first_row),
                   block_put(sink, BLOOM_CHUNK_BLOCK, (Bytes){size, bits}));
    bloom->total_size += size;
    bloom->total_rows += bloom->rows;
    bloom->total_capacity += capacity;
    bloom->rows = 0;
}

void bloom_put_meta(const Bloom *bloom, BlockSink *sink)
{
    g_autoptr(GByteArray) contents = g_byte_array_new();
    wire_put_u32(contents, FORMAT_VERSION);
    wire_put_u64(contents, bloom->total_size);
    wire_put_u32(contents, HASH_COUNT);
    wire_put_u32(contents, MURMUR_HASH);
    wire_put_u64(contents, bloom->total_rows);
    wire_put_u64(contents, bloom->total_capacity);
    wire_put_u32(contents, bloom->chunks.entries->len);
    /* No comparator is named, since rows compare as bytes. */
    block_put_vint(contents, 0);
    index_node_append(&bloom->chunks, contents);
    block_put(sink, BLOOM_META_BLOCK, bytes_of_array(contents));
}
