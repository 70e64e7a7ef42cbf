#include "hbase/hfile_reader.h"

#include "base/text.h"
#include "hbase/cells.h"
#include "hbase/hfile.h"
#include "hbase/hfile_decoder.h"

enum { READ_SIZE = 1 << 20, MAX_BLOCK_SIZE = 256 << 20 };

struct HFileReader {
    char *path;
    Bytes family;
    HFileTail tail;
    FileReader *file;
    FileChunk chunk;
    GByteArray *bytes; /* read from the file, and from `taken` on not yet used */
    guint taken;
    guint64 offset, block_offset; /* of the next block, and of this one */
    GByteArray *block;
    Decoder *decoder;
    GByteArray *last_key;
    Pb__Cell last; /* points into it */
    guint64 cells;
};

static guint32 find_number(const HFileTail *tail, const char *key)
{
    return wire_get_u32(&(WireReader){.rest = hfile_tail_find(tail, key)});
}

static CellLayout layout_of(const HFileTail *tail)
{
    Bytes packs_tags = hfile_tail_find(tail, "hfile.TAGS_COMPRESSED");
    return (CellLayout){hfile_tail_find(tail, "hfile.MAX_TAGS_LEN").len > 0, packs_tags.len && packs_tags.data[0],
                        find_number(tail, "KEY_VALUE_VERSION") == 1};
}

static bool check_readable(const HFileTail *tail, const char *path, GError **error)
{
    if (tail->is_opaque && !codec_is_supported(tail->codec))
        return fail(error, ERROR_FAILED, "The file %s is compressed with %s, which hbsh cannot read.", path,
                    codec_name(tail->codec));
    if (tail->is_opaque)
        return fail(error, ERROR_FAILED, "The file %s is %s, and hbsh cannot read it.", path,
                    tail->trailer ? "encrypted" : "older than HFile 2.2, erasure-coded or in an encryption zone");
    return hfile_tail_find(tail, "MOB_FILE_REFS").len == 0 ||
           fail(error, ERROR_FAILED, "The file %s only refers to values that lie in another table's MOB files.", path);
}

HFileReader *hfile_reader_open(FileStore *store, const char *path, Bytes family, GError **error)
{
    g_autoptr(HFileReader) reader = g_new(HFileReader, 1);
    *reader = (HFileReader){g_strdup(path), family, .chunk = file_chunk_new(), .bytes = g_byte_array_new(),
                            .last_key = g_byte_array_new()};
    FileInfo info;
    if (!file_stat(store, path, &info, error) ||
        !hfile_read_tail(&(HFileSource){store, path, info.size, file_open}, &reader->tail, error) ||
        !check_readable(&reader->tail, path, error) || !(reader->file = file_open(store, path, 0, error)))
        return NULL;
    reader->decoder = decoder_new(layout_of(&reader->tail));
    return g_steal_pointer(&reader);
}

void hfile_reader_close(HFileReader *reader)
{
    g_clear_pointer(&reader->decoder, decoder_free);
    g_clear_pointer(&reader->block, g_byte_array_unref);
    g_clear_pointer(&reader->file, file_reader_close);
    g_byte_array_unref(reader->last_key);
    g_byte_array_unref(reader->bytes);
    file_chunk_clear(&reader->chunk);
    hfile_tail_clear(&reader->tail);
    g_free(reader->path);
    g_free(reader);
}

bool hfile_reader_has_tags(const HFileReader *reader)
{
    return layout_of(&reader->tail).has_tags;
}

static bool fail_damaged(const HFileReader *reader, const char *how, GError **error)
{
    return !*error && fail(error, ERROR_CORRUPT, "The file %s %s, in the block at byte %" G_GUINT64_FORMAT ".",
                           reader->path, how, reader->block_offset);
}

/* Gives fewer bytes at the end of the file, and on failure. */
static Bytes peek(HFileReader *reader, size_t size, GError **error)
{
    GByteArray *bytes = reader->bytes;
    if (bytes->len - reader->taken < size && reader->taken > 0) {
        g_byte_array_remove_range(bytes, 0, reader->taken);
        reader->taken = 0;
    }
    while (bytes->len < size && file_read(reader->file, READ_SIZE, &reader->chunk, error) && reader->chunk.data->len)
        g_byte_array_append(bytes, reader->chunk.data->data, reader->chunk.data->len);
    return bytes->len ? (Bytes){MIN(size, bytes->len - reader->taken), bytes->data + reader->taken} : (Bytes){};
}

/* Passes over a block that holds no cells. */
static bool read_block(HFileReader *reader, GError **error)
{
    BlockHeader header;
    reader->block_offset = reader->offset;
    g_clear_pointer(&reader->block, g_byte_array_unref);
    if (!block_parse_header(peek(reader, BLOCK_HEADER_SIZE, error), MAX_BLOCK_SIZE, &header) ||
        !(reader->block = block_expand(&header, peek(reader, header.whole_size, error), reader->tail.codec)))
        return fail_damaged(reader, "is damaged", error);
    reader->taken += (guint)header.whole_size;
    reader->offset += header.whole_size;
    bool is_encoded = text_equal(header.kind, ENCODED_DATA_BLOCK);
    return (!is_encoded && !text_equal(header.kind, DATA_BLOCK)) ||
           decoder_start(reader->decoder, bytes_of_array(reader->block), is_encoded) ||
           fail(error, ERROR_FAILED, "The file %s has an encoding that hbsh cannot read, such as PREFIX_TREE.",
                reader->path);
}

static bool check_key(HFileReader *reader, Bytes key, GError **error)
{
    Pb__Cell cell;
    if (!cells_parse_key(key, &cell) || cell.row.len == 0 || cell.row.len > MAX_ROW_LENGTH)
        return fail_damaged(reader, "has a malformed key", error);
    if (bytes_compare(cell.family, reader->family) != 0)
        return fail_damaged(reader, "has a cell of another family than its directory's", error);
    if (reader->cells++ > 0 && cells_compare(&reader->last, &cell) > 0)
        return fail_damaged(reader, "has cells out of order", error);
    wire_put_bytes(g_byte_array_set_size(reader->last_key, 0), key);
    return cells_parse_key(bytes_of_array(reader->last_key), &reader->last);
}

bool hfile_reader_next(HFileReader *reader, HFileCell *cell, GError **error)
{
    const Pb__FileTrailer *trailer = reader->tail.trailer;
    while (decoder_is_at_end(reader->decoder)) {
        if (trailer->last_data_block_offset == NO_BLOCK || reader->offset > trailer->last_data_block_offset)
            return reader->cells != trailer->entry_count && fail_damaged(reader, "ends at the wrong cell", error);
        if (!read_block(reader, error))
            return false;
    }
    return decoder_next(reader->decoder, cell) ? check_key(reader, cell->key, error)
                                               : fail_damaged(reader, "has a malformed cell", error);
}
