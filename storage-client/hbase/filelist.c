#include "hbase/filelist.h"

#include "hbase/schema.h"

#include <isa-l/crc.h>

enum { MAX_LIST_SIZE = 16 << 20 };

bool filelist_is_used(const json_t *schema, const json_t *family)
{
    const json_t *holder = schema_setting(family, TRACKER_SETTING) ? family : schema;
    return schema_setting(holder, TRACKER_SETTING) && !schema_setting_is(holder, TRACKER_SETTING, "DEFAULT");
}

/* A length, the message, and its CRC32. */
static GByteArray *format_list(const GPtrArray *files, guint64 time)
{
    pb_auto Pb__StoreFileList *list = wire_new(&pb__store_file_list__descriptor);
    list->timestamp = time;
    list->store_file = g_new(Pb__StoreFileEntry *, files->len);
    for (guint i = 0; i < files->len; i++) {
        const FileEntry *file = files->pdata[i];
        if (file->info.is_directory || file->name[0] == '.')
            continue;
        Pb__StoreFileEntry *entry = list->store_file[list->n_store_file++] =
            wire_new(&pb__store_file_entry__descriptor);
        entry->name = g_strdup(file->name);
        entry->size = file->info.size;
    }
    GByteArray *out = g_byte_array_new();
    guint start = wire_begin_frame(out);
    wire_put_message(out, list);
    wire_end_frame(out, start);
    wire_put_u32(out, crc32_gzip_refl(0, out->data + start, out->len - start));
    return out;
}

static Pb__StoreFileList *parse_list(Bytes bytes)
{
    WireReader reader = {.rest = bytes};
    Bytes message = wire_get_bytes(&reader, wire_get_u32(&reader));
    guint32 crc = wire_get_u32(&reader);
    return !reader.failed && crc == crc32_gzip_refl(0, message.data, message.len)
               ? wire_unpack(&pb__store_file_list__descriptor, message)
               : NULL;
}

/* Of the whole lists, f1 and f2 or from HBase 2.6 on f1.N and f2.N, the later of those with the highest N counts. */
Pb__StoreFileList *filelist_read(FileStore *root, const char *store, GError **error)
{
    g_autofree char *directory = g_build_filename(store, ".filelist", NULL);
    g_autoptr(GPtrArray) entries = file_list(root, directory, error);
    pb_auto Pb__StoreFileList *best = NULL;
    guint64 best_number = 0;
    for (guint i = 0; entries && i < entries->len; i++) {
        const char *name = ((FileEntry *)entries->pdata[i])->name;
        guint64 number = strchr(name, '.') ? g_ascii_strtoull(strchr(name, '.') + 1, NULL, 10) : 0;
        g_autofree char *path = g_build_filename(directory, name, NULL);
        g_autoptr(GByteArray) bytes = name[0] == 'f' ? file_load(root, path, MAX_LIST_SIZE, error) : NULL;
        /* One that has gone, or is still open, is being replaced or was left by a crash. */
        if (*error && !error_forgive(error, ERROR_NOT_FOUND) && !error_forgive(error, ERROR_BUSY))
            return NULL;
        pb_auto Pb__StoreFileList *list = bytes ? parse_list(bytes_of_array(bytes)) : NULL;
        if (list && (!best || number > best_number || (number == best_number && list->timestamp > best->timestamp))) {
            wire_free_message(best);
            best = g_steal_pointer(&list);
            best_number = number;
        }
    }
    if (entries && !best)
        error_set(error, ERROR_NOT_FOUND, "The store %s has no list of its files.", store);
    return g_steal_pointer(&best);
}

bool filelist_write(FileStore *root, const char *store, GError **error)
{
    g_autoptr(GPtrArray) files = file_list(root, store, error);
    if (!files)
        return false;
    guint64 now = (guint64)g_get_real_time() / 1000;
    g_autoptr(GByteArray) list = format_list(files, now);
    /* HBase 2.5 reads no other name, and would open the store empty. Later releases read this one too. */
    g_autofree char *path = g_build_filename(store, ".filelist", "f1", NULL);
    return file_save(root, path, bytes_of_array(list), error);
}
