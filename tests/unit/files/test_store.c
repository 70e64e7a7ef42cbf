#include "base/crc32c.h"
#include "files/store.h"
#include "tests/unit/support.h"

#include <unistd.h>

TestSuite(store, .fini = scratch_remove);

Test(store, urls_take_a_normal_form_or_are_refused)
{
    static const char *const cases[][2] = {
        {"HDFS://nn//a/./b/", "hdfs://nn:8020/a/b"},
        {"sftp://me@[::1]:2222/a b%41?#", "sftp://me@[::1]:2222/a b%41?#"},
        {"file:/a/../b", "file:///b"},
        {"file://tmp/x", "three slashes"},
        {"sftp://me:secret@host/x", "no password"},
        {"sftp://host", "absolute path"},
        {"hdfs://nn:port/x", "not a host name"},
        {"s3a://my.bucket/a b/", "s3a://my.bucket/a b"},
        {"s3a://bucket", "s3a://bucket/"},
        {"s3a://key:se/cret@bucket/x", "no keys"},
        {"ftp://host/x", "not by ftp://"},
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load(scratch_file("hbsh.conf", ""), &error);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(FileStore) store = file_store_open(cases[i][0], &(FileStoreOptions){config}, &error);
        if (store)
            cr_assert_str_eq(file_store_url(store), cases[i][1]);
        else
            assert_error(&error, ERROR_USAGE, cases[i][1]);
    }
}

Test(store, rename_makes_parents_and_replaces_only_when_told)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FileStore) store = file_store_open(scratch(), &(FileStoreOptions){}, &error);
    cr_assert(file_save(store, "a/b/one", bytes_of_string("one"), &error) &&
              file_save(store, "two", bytes_of_string("two"), &error));
    cr_assert(file_rename(store, "a/b/one", "c/d/e", FILE_KEEP_EXISTING, &error));
    cr_assert_not(file_rename(store, "two", "c/d/e", FILE_KEEP_EXISTING, &error));
    assert_error(&error, ERROR_EXISTS, "c/d/e");
    guint32 crc;
    cr_assert(file_rename(store, "two", "c/d/e", FILE_REPLACE, &error) && file_checksum(store, "c/d/e", &crc, &error));
    cr_assert_eq(crc, crc32c_extend(0, bytes_of_string("two")));
    cr_assert_not(file_rename(store, "absent", "x", FILE_REPLACE, &error));
    assert_error(&error, ERROR_NOT_FOUND, "absent");
    cr_assert_null(file_load(store, "c/d/e", 2, &error));
    assert_error(&error, ERROR_CORRUPT, "limit of 2 bytes");
}

Test(store, removing_a_tree_does_not_follow_links)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FileStore) store = file_store_open(scratch(), &(FileStoreOptions){}, &error);
    g_autofree char *link = g_build_filename(scratch(), "tree/link", NULL);
    cr_assert(file_save(store, "kept/file", (Bytes){}, &error) && file_save(store, "tree/a/b", (Bytes){}, &error));
    cr_assert_eq(symlink("../kept", link), 0);
    bool tree;
    bool kept;
    cr_assert(file_remove(store, "tree", &error) && file_exists(store, "tree", &tree, &error) &&
              file_exists(store, "kept/file", &kept, &error));
    cr_assert(!tree && kept);
}
