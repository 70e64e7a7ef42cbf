/* HFiles: whole, and the two layers that their checksums would hide from mutation. */
#include "hbase/cells.h"
#include "hbase/hfile.h"
#include "hbase/hfile_decoder.h"
#include "hbase/hfile_reader.h"
#include "hbase/hfile_writer.h"
#include "tests/fuzz/fuzz.h"

#define KEY "default/t/r/f/ab_SeqId_9_"
/* A cell's key, less the two bytes of its row's length. */
#define REST_OF_KEY "r\1fq\0\0\0\0\0\0\0\1\4"
#define LITERAL(text) ((Bytes){sizeof(text) - 1, (guint8 *)(text)})

static const Codec codecs[] = {CODEC_NONE, CODEC_GZ, CODEC_SNAPPY, CODEC_LZ4, CODEC_ZSTD};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decoder, decoder_free)

/* Appends the cells end to end, and writes them as another file. */
static bool rewrite(Bytes file, Codec codec, GByteArray *cells, GByteArray *copy, GError **error)
{
    g_autoptr(FileStore) store = memory_store_new("f", file);
    g_autoptr(HFileInfo) info = hfile_read_info(store, KEY, error);
    g_autoptr(HFileReader) reader = info ? hfile_reader_open(store, KEY, bytes_of_string("f"), error) : NULL;
    if (!reader)
        return false;
    g_autoptr(HFileWriter) writer =
        hfile_writer_new(&(HFileStyle){{codec}, 64, 64, .has_tags = hfile_reader_has_tags(reader)}, copy);
    for (HFileCell cell; hfile_reader_next(reader, &cell, error);) {
        append_frame(append_frame(append_frame(cells, cell.key), cell.value), cell.tags);
        hfile_writer_add(writer, &cell);
    }
    hfile_writer_finish(writer);
    return !*error;
}

static bool run_hfile(Bytes input, GError **error)
{
    g_autoptr(GByteArray) cells = g_byte_array_new();
    g_autoptr(GByteArray) copy = g_byte_array_new();
    if (!rewrite(input, codecs[input.len % G_N_ELEMENTS(codecs)], cells, copy, error))
        return false;
    g_autoptr(GByteArray) again = g_byte_array_new();
    g_autoptr(GByteArray) unused = g_byte_array_new();
    g_assert(rewrite(bytes_of_array(copy), CODEC_NONE, again, unused, error));
    g_assert(bytes_compare(bytes_of_array(cells), bytes_of_array(again)) == 0);
    return true;
}

/* So that a changed block is still decoded. */
static GByteArray *without_checksums(GByteArray *file)
{
    enum { CHECKSUM_TYPE_AT = 24 };
    BlockHeader header;
    for (size_t at = 0; at < file->len - TRAILER_SIZE; at += header.whole_size) {
        g_assert(block_parse_header((Bytes){file->len - at, file->data + at}, file->len, &header));
        file->data[at + CHECKSUM_TYPE_AT] = 0;
    }
    return file;
}

static void sow_hfile(Seeds *seeds)
{
    seed_good(seeds, hfile_make_fence(5));
    for (size_t i = 0; i < G_N_ELEMENTS(codecs); i++) {
        GByteArray *file = g_byte_array_new();
        g_autoptr(HFileWriter) writer = hfile_writer_new(&(HFileStyle){{codecs[i]}, 64, 64, true, true}, file);
        for (guint8 key[] = "\0\1" REST_OF_KEY; key[2] < 'x'; key[2]++)
            hfile_writer_add(writer, &(HFileCell){{sizeof key - 1, key}, LITERAL("value"), LITERAL("\0\2\1t")});
        hfile_writer_finish(writer);
        seed_good(seeds, without_checksums(file));
    }
}

/* The first byte has the bits of the layout, and whether the block is encoded. */
static bool run_block(Bytes input, GError **error)
{
    WireReader reader = {input};
    guint8 bits = wire_get_bytes(&reader, 1).len ? input.data[0] : 0;
    g_autoptr(Decoder) decoder = decoder_new((CellLayout){bits & 1, bits & 2, bits & 4});
    g_autoptr(GByteArray) copy = g_byte_array_new();
    bool is_sound = decoder_start(decoder, reader.rest, bits & 8);
    for (HFileCell cell; is_sound && !decoder_is_at_end(decoder);) {
        is_sound = decoder_next(decoder, &cell) && cells_parse_key(cell.key, &(Pb__Cell){});
        if (is_sound)
            append(append(append(g_byte_array_set_size(copy, 0), cell.key), cell.value), cell.tags);
    }
    return is_sound || fail(error, ERROR_CORRUPT, "A cell is malformed.");
}

static void sow_block(Seeds *seeds)
{
    // clang-format off
    const Bytes blocks[] = {
        LITERAL("\5" "\0\0\0\17\0\0\0\1" "\0\1" REST_OF_KEY "v" "\0\1t" "\x8F\x80"),
        /* PREFIX, with packed tags */
        LITERAL("\13" "\0\2\0\0\0\0" "\17\1\0" "\0\1" REST_OF_KEY "v" "\3\xFF\1t" "\1\1\16\4" "w" "\3\0\0"),
        /* DIFF */
        LITERAL("\10" "\0\3\0\0\0\0" "\1f" "\0\17\1\0" "\0\1rq" "\1\4" "v" "\17\2sq" "\0" "w"),
        /* FAST_DIFF */
        LITERAL("\10" "\0\4\0\0\0\0" "\0\17\1\0" "\0\1" REST_OF_KEY "v" "\177\2sq" "\2"),
        /* ROW_INDEX_V1 */
        LITERAL("\10" "\0\7" "\0\0\0\17\0\0\0\1" "\0\1" REST_OF_KEY "v" "\0\0\0\1\0\0\0\0" "\0\0\0\30"),
    };
    // clang-format on
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        seed_good(seeds, append(seed_of(""), blocks[i]));
}

/* The input is a codec's number, a size and packed bytes. The whole of it is also packed, and must come back. */
static bool run_codec(Bytes input, GError **error)
{
    WireReader reader = {input};
    guint32 number = wire_get_u32(&reader);
    guint32 size = wire_get_u32(&reader) % (1 << 20);
    if (reader.failed)
        return fail(error, ERROR_CORRUPT, "It is too short.");
    Codec codec = codecs[number % G_N_ELEMENTS(codecs)];
    g_autoptr(GByteArray) packed = g_byte_array_new();
    codec_pack((Packing){codec, input.len % 2}, input, packed);
    g_autoptr(GByteArray) same = codec_expand(codec, bytes_of_array(packed), (guint32)input.len);
    g_assert(same && bytes_compare(bytes_of_array(same), input) == 0);
    g_autoptr(GByteArray) plain = codec_expand(codec, reader.rest, size);
    return plain || fail(error, ERROR_CORRUPT, "It does not expand.");
}

static void sow_codec(Seeds *seeds)
{
    Bytes plain = bytes_of_string("again and again and again and again");
    for (guint32 i = 0; i < 2 * G_N_ELEMENTS(codecs); i++) {
        GByteArray *out = g_byte_array_new();
        wire_put_u32(out, i / 2);
        wire_put_u32(out, (guint32)plain.len);
        codec_pack((Packing){codecs[i / 2], i % 2}, plain, out);
        seed_good(seeds, out);
    }
}

const Target hfile_targets[] = {
    {"hfile", run_hfile, sow_hfile},
    {"hfile_block", run_block, sow_block},
    {"hfile_codec", run_codec, sow_codec},
    {},
};
