#include "base/wire.h"
#include "hbase/hfile.h"
#include "tests/unit/support.h"

#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

#define KEY "default/t/r/f/ab_SeqId_9_"

TestSuite(hfile, .fini = scratch_remove);

static HFileInfo *read_back(Bytes contents, GError **error)
{
    g_autoptr(FileStore) store = file_store_open(scratch(), &(FileStoreOptions){}, error);
    file_store_set_defaults(store, &(FileAttributes){.mode = 0700});
    cr_assert(file_save(store, ARCHIVE_DIRECTORY "/" KEY, contents, error));
    return hfile_read_info(store, KEY, error);
}

Test(hfile, the_sequence_id_is_the_higher_of_the_files_and_its_names)
{
    static const gint64 cases[][2] = {{3, 9}, {10, 10}, {G_MAXINT64 / 2, G_MAXINT64 / 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GByteArray) fence = hfile_make_fence(cases[i][0]);
        g_autoptr(HFileInfo) info = read_back(bytes_of_array(fence), &error);
        cr_assert(info && !info->is_opaque && info->size == fence->len && info->sequence == cases[i][1]);
    }
}

Test(hfile, a_damaged_end_is_refused_or_read_safely)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(5);
    int refused = 0;
    for (int i = 0; i < 400; i++) {
        g_autoptr(GByteArray) fence = hfile_make_fence(12);
        fence->data[g_rand_int_range(chance, 70, 330)] = (guint8)g_rand_int(chance);
        guint cut = i % 8 ? 0 : g_rand_int(chance) % fence->len;
        g_autoptr(GError) error = NULL;
        g_autoptr(HFileInfo) info = read_back((Bytes){fence->len - cut, fence->data + (i % 16 ? cut : 0)}, &error);
        refused += !info;
        if (!info)
            assert_error(&error, ERROR_CORRUPT, KEY);
    }
    cr_assert(refused > 80 && refused < 400, "%d", refused);
}

static void put_piece(GByteArray *out, Codec codec, Bytes plain)
{
    char packed[8192];
    size_t size = sizeof packed;
    if (codec == CODEC_SNAPPY)
        snappy_compress((char *)plain.data, plain.len, packed, &size);
    else if (codec == CODEC_LZ4)
        size = (size_t)LZ4_compress_default((char *)plain.data, packed, (int)plain.len, sizeof packed);
    else
        size = ZSTD_compress(packed, sizeof packed, plain.data, plain.len, 1);
    wire_put_u32(out, (guint32)size);
    g_byte_array_append(out, (guint8 *)packed, (guint)size);
}

static void assert_expands(Codec codec, Bytes packed, Bytes plain)
{
    g_autoptr(GByteArray) expanded = codec_expand(codec, packed, (guint32)plain.len);
    cr_assert(expanded && bytes_compare(bytes_of_array(expanded), plain) == 0, "%s", codec_name(codec));
    cr_assert_null(codec_expand(codec, (Bytes){packed.len - 1, packed.data}, (guint32)plain.len));
    cr_assert_null(codec_expand(codec, packed, (guint32)plain.len + 1));
}

Test(hfile, frames_of_any_number_of_pieces_expand)
{
    static const Codec codecs[] = {CODEC_SNAPPY, CODEC_LZ4, CODEC_ZSTD};
    g_autoptr(GRand) chance = g_rand_new_with_seed(6);
    for (int i = 0; i < 300; i++) {
        g_autoptr(GString) plain = g_string_append(random_bytes(chance, 4000), "end");
        g_autoptr(GByteArray) packed = g_byte_array_new();
        for (size_t done = 0, end = 0, size; done < plain->len; done += size) {
            if (done == end) {
                end += 1 + g_rand_int(chance) % (plain->len - done);
                wire_put_u32(packed, (guint32)(end - done));
            }
            size = 1 + g_rand_int(chance) % (end - done);
            put_piece(packed, codecs[i % 3], (Bytes){size, (guint8 *)plain->str + done});
        }
        assert_expands(codecs[i % 3], bytes_of_array(packed), bytes_of_buffer(plain));
        put_piece(g_byte_array_set_size(packed, 0), CODEC_ZSTD, bytes_of_buffer(plain));
        assert_expands(CODEC_ZSTD, (Bytes){packed->len - 4, packed->data + 4}, bytes_of_buffer(plain));
    }
}
