/* The limits of docs/formats.md that no command reaches without a great deal around it. */
#include "hbase/capture.h"
#include "hbase/filelist.h"
#include "hbase/hfile.h"
#include "hbase/hfile_reader.h"
#include "hbase/hfile_writer.h"
#include "tests/unit/support.h"

#include <sys/resource.h>
#include <zlib.h>

enum { MIB = 1 << 20 };

TestSuite(limits, .fini = scratch_remove, .timeout = 120);

/* Each test is a process of its own. The sanitizer holds on to 256 MiB of what has been freed. */
static void assert_memory_below(long mebibytes)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    cr_assert_lt(usage.ru_maxrss >> 10, mebibytes, "%ld MiB", usage.ru_maxrss >> 10);
}

static FileStore *root_with(const char *path, const GByteArray *contents)
{
    g_autoptr(GError) error = NULL;
    FileStore *root = file_store_open(scratch(), &(FileStoreOptions){}, &error);
    cr_assert(file_save(root, path, bytes_of_array(contents), &error));
    return root;
}

static GByteArray *grow_to(GByteArray *bytes, guint size)
{
    guint start = bytes->len;
    memset(g_byte_array_set_size(bytes, size)->data + start, 0, size - start);
    return bytes;
}

static GByteArray *array_of(const char *text)
{
    return g_byte_array_append(g_byte_array_new(), (const guint8 *)text, (guint)strlen(text));
}

Test(limits, a_list_of_files_has_16_mib)
{
    for (guint more = 0; more < 2; more++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GByteArray) file = g_byte_array_new();
        Bytes timestamp = bytes_of_string("\x08\x05");
        wire_put_frame(file, timestamp);
        wire_put_u32(file, (guint32)crc32(0, timestamp.data, (uInt)timestamp.len));
        g_autoptr(FileStore) root = root_with("f/.filelist/f1", grow_to(file, 16 * MIB + more));
        pb_auto Pb__StoreFileList *list = filelist_read(root, "f", &error);
        if (more)
            assert_error(&error, ERROR_CORRUPT, "larger than the limit");
        else
            cr_assert_eq(list->timestamp, 5);
    }
    assert_memory_below(300);
}

Test(limits, a_reference_has_1_mib)
{
    json_auto_t *schema = json_of("{'families': [{'name': 'f'}]}");
    json_auto_t *regions = json_of("[{'id': 7}]");
    g_autofree char *region = g_compute_checksum_for_string(G_CHECKSUM_MD5, "t,,7", -1);
    g_autofree char *path = g_strdup_printf("data/default/t/%s/f/ab.%s", region, region);
    for (guint more = 0; more < 2; more++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GByteArray) key = grow_to(g_byte_array_new(), MIB + more - 10);
        /* This has the form of a reference: a key, and one field more. */
        Pb__BytesBytesPair reference = PB__BYTES_BYTES_PAIR__INIT;
        reference.first = bytes_of_array(key);
        g_autoptr(GByteArray) file = array_of("PBUF");
        wire_put_message(file, &reference);
        cr_assert_eq(file->len, MIB + more);
        g_autoptr(FileStore) root = root_with(path, file);
        g_autoptr(Manifest) manifest = capture_table(root, "t", schema, regions, "s", &error);
        if (more)
            assert_error(&error, ERROR_CORRUPT, "larger than the limit");
        else
            cr_assert(manifest_has_reference(manifest));
    }
    assert_memory_below(200);
}

Test(limits, a_data_block_has_256_mib)
{
    static const guint8 key[] = "\0\1r\1f\0\0\0\0\0\0\0\1\4";
    for (guint more = 0; more < 2; more++) {
        g_autoptr(GByteArray) file = g_byte_array_new();
        HFileWriter *writer = hfile_writer_new(&(HFileStyle){{CODEC_LZ4}}, file);
        size_t size = 256 * MIB + more - 2 * sizeof(guint32) - (sizeof key - 1);
        g_autofree guint8 *zeros = g_malloc0(size);
        hfile_writer_add(writer, &(HFileCell){{sizeof key - 1, (guint8 *)key}, {size, zeros}});
        hfile_writer_finish(writer);
        hfile_writer_free(writer);
        g_autoptr(GError) error = NULL;
        g_autoptr(FileStore) root = root_with("file", file);
        g_autoptr(HFileReader) reader = hfile_reader_open(root, "file", bytes_of_string("f"), &error);
        HFileCell cell;
        cr_assert_eq(hfile_reader_next(reader, &cell, &error), !more);
        if (more)
            assert_error(&error, ERROR_CORRUPT, "is damaged");
        else
            cr_assert_eq(cell.value.len, size);
    }
    assert_memory_below(1100);
}

Test(limits, an_index_block_has_16_mib)
{
    for (guint more = 0; more < 2; more++) {
        g_autoptr(GByteArray) contents = grow_to(g_byte_array_new(), 16 * MIB + more);
        g_autoptr(GByteArray) file = g_byte_array_new();
        block_put(&(BlockSink){{CODEC_LZ4}, file}, ROOT_INDEX_BLOCK, bytes_of_array(contents));
        g_autoptr(GError) error = NULL;
        g_autoptr(FileStore) root = root_with("file", file);
        g_autoptr(GByteArray) block = hfile_read_block(&(HFileSource){root, "file", file->len, file_open}, 0, CODEC_LZ4,
                                                       ROOT_INDEX_BLOCK, &error);
        if (more)
            assert_error(&error, ERROR_CORRUPT, "damaged block");
        else
            cr_assert_eq(block->len, contents->len);
    }
    assert_memory_below(300);
}

/* Each unknown field has 2 bytes, and takes about 60 while it is decoded. */
Test(limits, a_message_has_an_allowance_of_memory)
{
    static const guint counts[] = {MIB, 4 * MIB, 32 * MIB};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        g_autoptr(GByteArray) fields = g_byte_array_set_size(g_byte_array_new(), 2 * counts[i]);
        memset(fields->data, 0x78, fields->len);
        pb_auto void *message = wire_unpack(&pb__file_info__descriptor, bytes_of_array(fields));
        cr_assert_eq(message != NULL, i == 0, "%zu", i);
    }
    assert_memory_below(1200);
}

Test(limits, a_tree_is_removed_to_64_levels)
{
    for (guint more = 0; more < 2; more++) {
        g_autoptr(GString) path = g_string_new("d");
        for (guint level = 0; level < 64 + more; level++)
            g_string_append(path, "/d");
        g_autoptr(GError) error = NULL;
        g_autoptr(GByteArray) contents = array_of("x");
        g_autoptr(FileStore) root = root_with(path->str, contents);
        cr_assert_eq(file_remove(root, "d", &error), !more);
        if (more)
            assert_error(&error, ERROR_FAILED, "nested too deeply");
        cr_assert(file_remove(root, "d/d/d", &error));
    }
}
