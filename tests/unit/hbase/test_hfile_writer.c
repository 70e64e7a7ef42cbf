#include "hbase/cells.h"
#include "hbase/hfile_decoder.h"
#include "hbase/hfile_reader.h"
#include "hbase/hfile_writer.h"
#include "tests/unit/support.h"

#include <unistd.h>

TestSuite(hfile_writer, .fini = scratch_remove);

static const Packing packings[] = {{CODEC_NONE}, {CODEC_GZ},   {CODEC_SNAPPY},
                                   {CODEC_LZ4},  {CODEC_ZSTD}, {CODEC_ZSTD, true}};

Test(hfile_writer, each_codec_expands_what_it_packed)
{
    static const guint sizes[] = {1, 100, 128 << 10, (128 << 10) + 1, 600000};
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(sizes) * 2; i++) {
        g_autoptr(GByteArray) plain = g_byte_array_set_size(g_byte_array_new(), sizes[i / 2]);
        for (guint at = 0; at < plain->len; at++)
            plain->data[at] = (guint8)(i % 2 ? g_rand_int(chance) : at / 50);
        for (size_t k = 0; k < G_N_ELEMENTS(packings); k++) {
            g_autoptr(GByteArray) packed = g_byte_array_new();
            codec_pack(packings[k], bytes_of_array(plain), packed);
            g_autoptr(GByteArray) expanded = codec_expand(packings[k].codec, bytes_of_array(packed), plain->len);
            cr_assert(expanded && bytes_compare(bytes_of_array(expanded), bytes_of_array(plain)) == 0, "%zu %zu", i, k);
        }
    }
}

static void describe(GString *out, const HFileCell *cell)
{
    bytes_append_escaped(out, cell->key);
    bytes_append_escaped(g_string_append_c(out, '\t'), cell->value);
    bytes_append_escaped(g_string_append_c(out, '\t'), cell->tags);
    g_string_append_c(out, '\n');
}

static GByteArray *make_file(GRand *chance, const HFileStyle *style, int count, GString *cells)
{
    GByteArray *file = g_byte_array_new();
    g_autoptr(HFileWriter) writer = hfile_writer_new(style, file);
    g_autoptr(GByteArray) key = g_byte_array_new();
    for (int i = 0, number = 0; i < count; i++, number += g_rand_int_range(chance, 0, 3)) {
        g_autofree char *row = g_strdup_printf("%06d", number / 4);
        g_autoptr(GString) value = random_bytes(chance, 60);
        g_autoptr(GString) tags = random_bytes(chance, style->has_tags ? 9 : 0);
        cells_make_key(key, &(Pb__Cell){.row = bytes_of_string(row),
                                        .family = bytes_of_string("f"),
                                        .timestamp = (guint64)(9 - number % 4),
                                        .cell_type = PB__CELL_TYPE__PUT});
        HFileCell cell = {bytes_of_array(key), bytes_of_buffer(value), bytes_of_buffer(tags)};
        hfile_writer_add(writer, &cell);
        describe(cells, &cell);
    }
    hfile_writer_finish(writer);
    return file;
}

static GString *read_cells(const GByteArray *file, GError **error)
{
    g_autofree char *path = g_build_filename(scratch(), "file", NULL);
    unlink(path);
    cr_assert(g_file_set_contents_full(path, (char *)file->data, file->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autoptr(FileStore) store = file_store_open(scratch(), &(FileStoreOptions){}, error);
    g_autoptr(HFileReader) reader = hfile_reader_open(store, "file", bytes_of_string("f"), error);
    GString *cells = g_string_new(NULL);
    for (HFileCell cell; reader && hfile_reader_next(reader, &cell, error);)
        describe(cells, &cell);
    return cells;
}

Test(hfile_writer, cells_read_back_in_every_style)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(2);
    for (size_t i = 0; i < 48; i++) {
        HFileStyle style = {packings[i % G_N_ELEMENTS(packings)], (size_t)g_rand_int_range(chance, 1, 2000),
                            (size_t)g_rand_int_range(chance, 1, 600), g_rand_boolean(chance), g_rand_boolean(chance)};
        g_autoptr(GString) written = g_string_new(NULL);
        g_autoptr(GByteArray) file = make_file(chance, &style, i < 12 ? (int)i / 6 : (int)i * 12, written);
        g_autoptr(GError) error = NULL;
        g_autoptr(GString) read = read_cells(file, &error);
        cr_assert_null(error, "%s", error->message);
        cr_assert(g_string_equal(read, written), "%zu", i);
    }
}

Test(hfile_writer, a_damaged_file_never_gives_other_cells)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(3);
    for (size_t i = 0; i < 200; i++) {
        g_autoptr(GString) written = g_string_new(NULL);
        HFileStyle style = {packings[i % G_N_ELEMENTS(packings)], 500, 100, true};
        g_autoptr(GByteArray) file = make_file(chance, &style, 20, written);
        file->data[g_rand_int(chance) % (file->len - TRAILER_SIZE + 40)] ^= (guint8)(1 << i % 8);
        g_autoptr(GError) error = NULL;
        g_autoptr(GString) read = read_cells(file, &error);
        cr_assert(error || g_string_equal(read, written), "%zu", i);
    }
}

Test(hfile_writer, any_bytes_are_decoded_safely)
{
    static const guint8 encodings[] = {0, 2, 3, 4, 7};
    g_autoptr(GRand) chance = g_rand_new_with_seed(4);
    for (size_t i = 0; i < 20000; i++) {
        guint8 bytes[120] = {0, encodings[i % G_N_ELEMENTS(encodings)]};
        for (size_t at = 2; at < sizeof bytes; at++)
            bytes[at] = (guint8)(g_rand_boolean(chance) ? 0 : g_rand_int(chance) % (i % 3 ? 20 : 256));
        Decoder *decoder = decoder_new((CellLayout){i & 1, i & 2, i & 4});
        decoder_start(decoder, (Bytes){g_rand_int(chance) % sizeof bytes, bytes}, bytes[1]);
        for (HFileCell cell; !decoder_is_at_end(decoder) && decoder_next(decoder, &cell);)
            cr_assert(cell.value.len < sizeof bytes && cell.tags.len <= G_MAXUINT16);
        decoder_free(decoder);
    }
}
