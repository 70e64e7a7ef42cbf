#include "hbase/hfile_writer.h"

#include "hbase/cells.h"
#include "hbase/hbase.pb-c.h"
#include "hbase/hfile_bloom.h"

enum { VERSION_3_3 = 3 << 24 | 3 };
/* The type that sorts before every other. */
enum { TYPE_FIRST = 255 };

struct HFileWriter {
    HFileStyle style;
    BlockSink sink;
    BlockIndex index;
    Bloom bloom;
    Pb__FileInfo *info;
    GByteArray *block, *block_key; /* the data block that is being filled, and its key in the index */
    GByteArray *last_key;
    guint64 first_data, cells, key_bytes, value_bytes, family_deletes;
    size_t longest_tags;
    gint64 earliest, latest, earliest_put;
};

HFileWriter *hfile_writer_new(const HFileStyle *style, GByteArray *out)
{
    HFileWriter *writer = g_new(HFileWriter, 1);
    *writer = (HFileWriter){
        .style = *style,
        .sink = {style->packing, out, .last_data = NO_BLOCK},
        .index = block_index_new(style->index_block_size),
        .bloom = bloom_new(),
        .info = wire_new(&pb__file_info__descriptor),
        .block = g_byte_array_new(),
        .block_key = g_byte_array_new(),
        .last_key = g_byte_array_new(),
        .first_data = NO_BLOCK,
        .earliest = G_MAXINT64,
        .earliest_put = G_MAXINT64,
    };
    return writer;
}

void hfile_writer_free(HFileWriter *writer)
{
    block_index_clear(&writer->index);
    bloom_clear(&writer->bloom);
    wire_free_message(writer->info);
    g_byte_array_unref(writer->block);
    g_byte_array_unref(writer->block_key);
    g_byte_array_unref(writer->last_key);
    g_free(writer);
}

Bytes hfile_writer_last_row(const HFileWriter *writer)
{
    return cells_row_of_key(bytes_of_array(writer->last_key));
}

static void end_block(HFileWriter *writer)
{
    BlockPlace place = block_put(&writer->sink, DATA_BLOCK, bytes_of_array(writer->block));
    writer->first_data = MIN(writer->first_data, place.offset);
    block_index_add(&writer->index, &writer->sink, bytes_of_array(writer->block_key), place);
    g_byte_array_set_size(writer->block, 0);
}

static void copy_key(GByteArray *to, Bytes key)
{
    memcpy(g_byte_array_set_size(to, (guint)key.len)->data, key.data, key.len);
}

/* Where a block begins with a new row, the start of that row is key enough, and spares a get the block before. */
static void shorten_block_key(HFileWriter *writer, Bytes row)
{
    Bytes before = hfile_writer_last_row(writer);
    size_t common = 0;
    while (common < before.len && before.data[common] == row.data[common])
        common++;
    Pb__Cell first = {.row = {common + 1, row.data}, .timestamp = G_MAXINT64, .cell_type = (Pb__CellType)TYPE_FIRST};
    cells_make_key(writer->block_key, &first);
}

static void append_cell(HFileWriter *writer, const HFileCell *cell)
{
    guint32 lengths[] = {GUINT32_TO_BE((guint32)cell->key.len), GUINT32_TO_BE((guint32)cell->value.len)};
    guint16 tags_length = GUINT16_TO_BE((guint16)cell->tags.len);
    size_t start = writer->block->len;
    size_t size = sizeof lengths + cell->key.len + cell->value.len;
    size += writer->style.has_tags ? sizeof tags_length + cell->tags.len : 0;
    guint8 *at = g_byte_array_set_size(writer->block, (guint)(start + size))->data + start;
    at = cells_copy(cells_copy(mempcpy(at, lengths, sizeof lengths), cell->key), cell->value);
    if (writer->style.has_tags)
        cells_copy(mempcpy(at, &tags_length, sizeof tags_length), cell->tags);
}

static void count_cell(HFileWriter *writer, const HFileCell *cell)
{
    guint64 big_endian;
    memcpy(&big_endian, cell->key.data + cell->key.len - KEY_TIME_AND_TYPE, sizeof big_endian);
    gint64 time = (gint64)GUINT64_FROM_BE(big_endian);
    guint8 type = cell->key.data[cell->key.len - 1];
    /* Such a marker bears on every earlier time, so no read of those may pass the file by. */
    bool reaches_back = type == PB__CELL_TYPE__DELETE_COLUMN || type == PB__CELL_TYPE__DELETE_FAMILY;
    writer->earliest = MIN(writer->earliest, reaches_back ? 0 : time);
    writer->latest = MAX(writer->latest, time);
    if (type == PB__CELL_TYPE__PUT)
        writer->earliest_put = MIN(writer->earliest_put, time);
    writer->family_deletes += type == PB__CELL_TYPE__DELETE_FAMILY || type == PB__CELL_TYPE__DELETE_FAMILY_VERSION;
    writer->cells++;
    writer->key_bytes += cell->key.len;
    writer->value_bytes += cell->value.len;
    writer->longest_tags = MAX(writer->longest_tags, cell->tags.len);
}

void hfile_writer_add(HFileWriter *writer, const HFileCell *cell)
{
    Bytes row = cells_row_of_key(cell->key);
    Bytes last_key = bytes_of_array(writer->last_key);
    bool is_first = writer->cells == 0;
    bool is_new_row = is_first || bytes_compare(row, cells_row_of_key(last_key)) != 0;
    /* A seek could not find the first of two equal keys in two blocks. */
    if (!is_first && writer->block->len >= writer->style.block_size && bytes_compare(cell->key, last_key) != 0)
        end_block(writer);
    if (writer->block->len == 0 && is_new_row && !is_first)
        shorten_block_key(writer, row);
    else if (writer->block->len == 0)
        copy_key(writer->block_key, cell->key);
    if (is_new_row && writer->style.has_bloom)
        bloom_add(&writer->bloom, &writer->sink, row);
    append_cell(writer, cell);
    count_cell(writer, cell);
    copy_key(writer->last_key, cell->key);
}

static void note_bytes(HFileWriter *writer, const char *key, Bytes value)
{
    Pb__BytesBytesPair *entry = wire_new(&pb__bytes_bytes_pair__descriptor);
    entry->first = wire_own_bytes(bytes_of_string(key));
    entry->second = wire_own_bytes(value);
    wire_append(writer->info, map_entry, entry);
}

void hfile_writer_note(HFileWriter *writer, const char *key, guint64 value, size_t width)
{
    guint64 big_endian = GUINT64_TO_BE(value);
    note_bytes(writer, key, (Bytes){width, (guint8 *)&big_endian + sizeof big_endian - width});
}

static void note_cells(HFileWriter *writer)
{
    guint64 range[] = {GUINT64_TO_BE((guint64)writer->earliest), GUINT64_TO_BE((guint64)writer->latest)};
    note_bytes(writer, "TIMERANGE", (Bytes){sizeof range, (guint8 *)range});
    note_bytes(writer, "hfile.LASTKEY", bytes_of_array(writer->last_key));
    hfile_writer_note(writer, "EARLIEST_PUT_TS", (guint64)writer->earliest_put, 8);
    hfile_writer_note(writer, "DELETE_FAMILY_COUNT", writer->family_deletes, 8);
    if (writer->style.has_tags)
        hfile_writer_note(writer, "hfile.MAX_TAGS_LEN", writer->longest_tags, 4);
    if (writer->style.has_bloom) {
        note_bytes(writer, "BLOOM_FILTER_TYPE", bytes_of_string("ROW"));
        note_bytes(writer, "LAST_BLOOM_KEY", hfile_writer_last_row(writer));
    }
}

static BlockPlace put_info(HFileWriter *writer)
{
    hfile_writer_note(writer, "hfile.AVG_KEY_LEN", writer->key_bytes / MAX(writer->cells, 1), 4);
    hfile_writer_note(writer, "hfile.AVG_VALUE_LEN", writer->value_bytes / MAX(writer->cells, 1), 4);
    if (writer->cells > 0)
        note_cells(writer);
    g_autoptr(GByteArray) contents = g_byte_array_append(g_byte_array_new(), (const guint8 *)"PBUF", 4);
    wire_put_delimited(contents, writer->info);
    return block_put(&writer->sink, FILE_INFO_BLOCK, bytes_of_array(contents));
}

static void put_trailer(GByteArray *out, const Pb__FileTrailer *trailer)
{
    guint version_at = out->len + TRAILER_SIZE - 4;
    g_byte_array_append(out, (const guint8 *)TRAILER_MAGIC, BLOCK_KIND_SIZE);
    wire_put_delimited(out, trailer);
    guint end = out->len;
    memset(g_byte_array_set_size(out, version_at)->data + end, 0, version_at - end);
    wire_put_u32(out, VERSION_3_3);
}

void hfile_writer_finish(HFileWriter *writer)
{
    BlockSink *sink = &writer->sink;
    if (writer->cells > 0)
        end_block(writer);
    bloom_flush(&writer->bloom, sink);
    Pb__FileTrailer trailer = PB__FILE_TRAILER__INIT;
    trailer.load_on_open_data_offset = block_index_finish(&writer->index, sink).offset;
    /* The index of meta blocks, of which there are none. */
    block_put(sink, ROOT_INDEX_BLOCK, (Bytes){});
    trailer.file_info_offset = put_info(writer).offset;
    if (writer->bloom.total_rows > 0)
        bloom_put_meta(&writer->bloom, sink);
    trailer.uncompressed_data_index_size = writer->index.plain_size;
    trailer.total_uncompressed_bytes = sink->plain_size + TRAILER_SIZE;
    trailer.data_index_count = writer->index.root_entries;
    trailer.num_data_index_levels = writer->index.levels;
    trailer.entry_count = writer->cells;
    trailer.first_data_block_offset = writer->first_data;
    trailer.last_data_block_offset = sink->last_data;
    trailer.comparator_class_name = "org.apache.hadoop.hbase.KeyValue$KVComparator";
    trailer.compression_codec = sink->packing.codec;
    put_trailer(sink->out, &trailer);
}
