#include "hbase/hfile_block.h"

#include "base/crc32c.h"
#include "base/text.h"

#include <zlib.h>

enum { CHECKSUM_NONE, CHECKSUM_CRC32, CHECKSUM_CRC32C };
enum { CHECKSUM_SPAN = 16384, CHECKSUM_SIZE = 4 };
/* A first byte that is N below one of these says that N bytes follow. */
enum { VLONG_POSITIVE = -112, VLONG_NEGATIVE = -120 };

bool block_parse_header(Bytes bytes, size_t limit, BlockHeader *header)
{
    if (bytes.len < BLOCK_HEADER_SIZE)
        return false;
    WireReader reader = {.rest = bytes};
    *header = (BlockHeader){};
    memcpy(header->kind, wire_get_bytes(&reader, BLOCK_KIND_SIZE).data, BLOCK_KIND_SIZE);
    header->whole_size = BLOCK_HEADER_SIZE + (size_t)wire_get_u32(&reader);
    header->plain_size = wire_get_u32(&reader);
    wire_get_u64(&reader);
    header->checksum_type = wire_get_u8(&reader);
    header->checksum_span = wire_get_u32(&reader);
    header->checked_size = wire_get_u32(&reader);
    return header->whole_size <= limit && header->plain_size <= limit && header->checked_size >= BLOCK_HEADER_SIZE &&
           header->checked_size <= header->whole_size && header->checksum_type <= CHECKSUM_CRC32C &&
           (header->checksum_span > 0 || header->checksum_type == CHECKSUM_NONE);
}

GByteArray *block_expand(const BlockHeader *header, Bytes whole, Codec codec)
{
    if (whole.len != header->whole_size)
        return NULL;
    size_t end = header->checked_size;
    WireReader sums = {.rest = {whole.len - end, whole.data + end}};
    for (size_t at = 0; header->checksum_type != CHECKSUM_NONE && at < end; at += header->checksum_span) {
        Bytes span = {MIN(header->checksum_span, end - at), whole.data + at};
        guint32 sum = header->checksum_type == CHECKSUM_CRC32 ? (guint32)crc32(0, span.data, (uInt)span.len)
                                                              : crc32c_extend(0, span);
        if (wire_get_u32(&sums) != sum || sums.failed)
            return NULL;
    }
    return codec_expand(codec, (Bytes){end - BLOCK_HEADER_SIZE, whole.data + BLOCK_HEADER_SIZE},
                        (guint32)header->plain_size);
}

BlockPlace block_put(BlockSink *sink, const char *kind, Bytes contents)
{
    GByteArray *out = sink->out;
    guint start = out->len;
    codec_pack(sink->packing, contents, g_byte_array_set_size(out, start + BLOCK_HEADER_SIZE));
    guint32 checked = out->len - start;
    BlockPlace place = {sink->size, checked + (checked + CHECKSUM_SPAN - 1) / CHECKSUM_SPAN * CHECKSUM_SIZE};
    bool is_data = text_equal(kind, DATA_BLOCK);

    g_autoptr(GByteArray) header = g_byte_array_append(g_byte_array_new(), (const guint8 *)kind, BLOCK_KIND_SIZE);
    wire_put_u32(header, place.size - BLOCK_HEADER_SIZE);
    wire_put_u32(header, (guint32)contents.len);
    /* A reversed scan follows these. */
    wire_put_u64(header, is_data ? sink->last_data : NO_BLOCK);
    g_byte_array_append(header, &(guint8){CHECKSUM_CRC32C}, 1);
    wire_put_u32(header, CHECKSUM_SPAN);
    wire_put_u32(header, checked);
    memcpy(out->data + start, header->data, BLOCK_HEADER_SIZE);
    for (size_t at = 0; at < checked; at += CHECKSUM_SPAN)
        wire_put_u32(out, crc32c_extend(0, (Bytes){MIN(CHECKSUM_SPAN, checked - at), out->data + start + at}));

    sink->last_data = is_data ? place.offset : sink->last_data;
    sink->size += place.size;
    sink->plain_size += BLOCK_HEADER_SIZE + contents.len;
    return place;
}

void block_put_vint(GByteArray *out, guint32 value)
{
    guint32 big_endian = GUINT32_TO_BE(value);
    guint count = (g_bit_storage(value) + 7) / 8;
    if (value > G_MAXINT8)
        g_byte_array_append(out, &(guint8){(guint8)(VLONG_POSITIVE - (int)count)}, 1);
    g_byte_array_append(out, (guint8 *)&big_endian + sizeof big_endian - count, count);
}

gint64 block_get_vlong(WireReader *reader)
{
    int mark = (wire_get_u8(reader) ^ 0x80) - 0x80;
    if (mark >= VLONG_POSITIVE)
        return mark;
    Bytes rest = wire_get_bytes(reader, (size_t)((mark < VLONG_NEGATIVE ? VLONG_NEGATIVE : VLONG_POSITIVE) - mark));
    guint64 value = 0;
    for (size_t i = 0; i < rest.len; i++)
        value = value << 8 | rest.data[i];
    return (gint64)(mark < VLONG_NEGATIVE ? ~value : value);
}
