#include "hbase/codec.h"

#include "base/wire.h"

#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <snappy-c.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

/* Hadoop's codecs expand a piece into a buffer of 256 KiB. */
enum { PIECE_SIZE = 128 << 10 };

/* Each of these fills the start of `room`, and gives how many bytes it wrote, or 0 for a failure. */
typedef size_t Expander(Bytes packed, Bytes room);
/* Likewise, but there is always room enough. */
typedef size_t Packer(Bytes plain, Bytes room);

static size_t copy_plain(Bytes packed, Bytes room)
{
    if (packed.len != room.len)
        return 0;
    memcpy(room.data, packed.data, room.len);
    return room.len;
}

static size_t expand_gzip(Bytes packed, Bytes room)
{
    enum { GZIP_WINDOW = 16 + MAX_WBITS };
    z_stream stream = {
        .next_in = packed.data, .avail_in = (uInt)packed.len, .next_out = room.data, .avail_out = (uInt)room.len};
    bool whole = inflateInit2(&stream, GZIP_WINDOW) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&stream);
    return whole ? stream.total_out : 0;
}

static size_t expand_snappy(Bytes packed, Bytes room)
{
    return snappy_uncompress((char *)packed.data, packed.len, (char *)room.data, &room.len) == SNAPPY_OK ? room.len : 0;
}

static size_t expand_lz4(Bytes packed, Bytes room)
{
    int size = LZ4_decompress_safe((char *)packed.data, (char *)room.data, (int)packed.len, (int)room.len);
    return size > 0 ? (size_t)size : 0;
}

static size_t expand_zstd(Bytes packed, Bytes room)
{
    size_t size = ZSTD_decompress(room.data, room.len, packed.data, packed.len);
    return ZSTD_isError(size) ? 0 : size;
}

static size_t pack_plain(Bytes plain, Bytes room)
{
    return plain.len ? copy_plain(plain, (Bytes){plain.len, room.data}) : 0;
}

/* ISA-L is several times as fast as zlib, for blocks that are a little larger. */
static size_t pack_gzip(Bytes plain, Bytes room)
{
    g_autofree struct isal_zstream *stream = g_new(struct isal_zstream, 1);
    g_autofree guint8 *work = g_malloc(ISAL_DEF_LVL2_DEFAULT);
    isal_deflate_stateless_init(stream);
    stream->level = 2;
    stream->level_buf = work;
    stream->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
    stream->gzip_flag = IGZIP_GZIP;
    stream->end_of_stream = 1;
    stream->next_in = plain.data;
    stream->avail_in = (guint32)plain.len;
    stream->next_out = room.data;
    stream->avail_out = (guint32)room.len;
    return isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
}

static size_t pack_snappy(Bytes plain, Bytes room)
{
    return snappy_compress((char *)plain.data, plain.len, (char *)room.data, &room.len) == SNAPPY_OK ? room.len : 0;
}

static size_t pack_lz4(Bytes plain, Bytes room)
{
    return (size_t)LZ4_compress_default((char *)plain.data, (char *)room.data, (int)plain.len, (int)room.len);
}

static size_t pack_zstd(Bytes plain, Bytes room)
{
    size_t size = ZSTD_compress(room.data, room.len, plain.data, plain.len, ZSTD_CLEVEL_DEFAULT);
    return ZSTD_isError(size) ? 0 : size;
}

static const struct {
    const char *name;
    Expander *expand;
    Packer *pack;
    bool in_frames;
} codecs[CODEC_COUNT] = {
    [CODEC_LZO] = {"LZO"},
    [CODEC_GZ] = {"GZ", expand_gzip, pack_gzip},
    [CODEC_NONE] = {"NONE", copy_plain, pack_plain},
    [CODEC_SNAPPY] = {"SNAPPY", expand_snappy, pack_snappy, true},
    [CODEC_LZ4] = {"LZ4", expand_lz4, pack_lz4, true},
    [CODEC_BZIP2] = {"BZIP2"},
    [CODEC_ZSTD] = {"ZSTD", expand_zstd, pack_zstd, true},
    [CODEC_LZMA] = {"LZMA"},
    [CODEC_BROTLI] = {"BROTLI"},
};

const char *codec_name(Codec codec)
{
    return codecs[codec].name;
}

bool codec_is_supported(Codec codec)
{
    return codecs[codec].expand != NULL;
}

/* Hadoop's frame is its expanded length, then pieces that each have their packed length in front. */
static size_t expand_frames(Expander *expand, Bytes packed, Bytes room)
{
    WireReader reader = {.rest = packed};
    size_t done = 0;
    while (done < room.len) {
        size_t end = done + wire_get_u32(&reader);
        if (reader.failed || end > room.len)
            return 0;
        for (size_t step; done < end; done += step) {
            Bytes piece = wire_get_bytes(&reader, wire_get_u32(&reader));
            if (reader.failed || !(step = expand(piece, (Bytes){end - done, room.data + done})))
                return 0;
        }
    }
    return done;
}

GByteArray *codec_expand(Codec codec, Bytes packed, guint32 size)
{
    g_autoptr(GByteArray) out = g_byte_array_set_size(g_byte_array_new(), size);
    /* HBase's own ZSTD codec writes frames, and Hadoop's does not. */
    bool is_bare =
        codec == CODEC_ZSTD && wire_get_u32(&(WireReader){.rest = packed}) == GUINT32_SWAP_LE_BE(ZSTD_MAGICNUMBER);
    Expander *expand = codecs[codec].expand;
    if (size == 0 || !expand)
        return NULL;
    size_t done = codecs[codec].in_frames && !is_bare ? expand_frames(expand, packed, bytes_of_array(out))
                                                      : expand(packed, bytes_of_array(out));
    return done == size ? g_steal_pointer(&out) : NULL;
}

static void pack_piece(Codec codec, Bytes plain, GByteArray *out)
{
    guint start = out->len;
    /* Snappy's worst case is the worst of them all. */
    size_t room = snappy_max_compressed_length(plain.len) + 1024;
    g_byte_array_set_size(out, start + (guint)room);
    size_t size = codecs[codec].pack(plain, (Bytes){room, out->data + start});
    g_assert(size > 0 || plain.len == 0);
    g_byte_array_set_size(out, start + (guint)size);
}

void codec_pack(Packing packing, Bytes plain, GByteArray *out)
{
    if (packing.codec == CODEC_ZSTD ? !packing.frames_zstd : !codecs[packing.codec].in_frames) {
        pack_piece(packing.codec, plain, out);
        return;
    }
    wire_put_u32(out, (guint32)plain.len);
    for (size_t done = 0; done < plain.len; done += PIECE_SIZE) {
        guint start = wire_begin_frame(out);
        pack_piece(packing.codec, (Bytes){MIN(plain.len - done, PIECE_SIZE), plain.data + done}, out);
        wire_end_frame(out, start);
    }
}
