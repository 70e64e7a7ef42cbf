#include "hbase/filelist.h"

#include "base/parallel.h"
#include "base/text.h"
#include "hbase/layout.h"

#include <isa-l/crc.h>

enum { WORKERS = 8 };

static bool names_tracker(const json_t *holder)
{
    static const char *const maps[] = {"attributes", "configuration"};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        const char *tracker = json_text(json_object_get(holder, maps[i]), "hbase.store.file-tracker.impl");
        if (tracker && g_ascii_strcasecmp(tracker, "DEFAULT") != 0)
            return true;
    }
    return false;
}

bool filelist_is_used(const json_t *schema)
{
    json_each (family, json_object_get(schema, "families")) {
        if (names_tracker(family))
            return true;
    }
    return names_tracker(schema);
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

/* Of the lists called f1.N and f2.N, HBase reads those with the highest N, and deletes the rest. */
static bool rewrite_store(FileStore *root, const char *store, GError **error)
{
    g_autofree char *directory = g_build_filename(store, ".filelist", NULL);
    g_autoptr(GPtrArray) files = file_list(root, store, error);
    g_autoptr(GPtrArray) lists = files ? file_list(root, directory, error) : NULL;
    if (!lists)
        return false;
    guint64 number = (guint64)g_get_real_time() / 1000;
    for (guint i = 0; i < lists->len; i++) {
        const char *dot = strchr(((FileEntry *)lists->pdata[i])->name, '.');
        number = MAX(number, dot ? g_ascii_strtoull(dot + 1, NULL, 10) + 1 : 0);
    }
    g_autoptr(GByteArray) list = format_list(files, number);
    g_autofree char *path = g_strdup_printf("%s/f1.%" G_GUINT64_FORMAT, directory, number);
    return file_save(root, path, bytes_of_array(list), error);
}

typedef struct {
    FileStore *root;
    const char *directory;
    const GPtrArray *regions;
} Table;

static bool rewrite_region(void *context, size_t index, GError **error)
{
    const Table *table = context;
    const char *name = ((FileEntry *)table->regions->pdata[index])->name;
    if (!name_is_encoded_region(name))
        return true;
    g_autofree char *region = g_build_filename(table->directory, name, NULL);
    g_autoptr(GPtrArray) families = file_list(table->root, region, error);
    for (guint i = 0; families && i < families->len; i++) {
        const FileEntry *family = families->pdata[i];
        g_autoptr(GError) not_a_family = NULL;
        g_autofree char *store = g_build_filename(region, family->name, NULL);
        if (family->info.is_directory && name_check_family(bytes_of_string(family->name), &not_a_family) &&
            !rewrite_store(table->root, store, error))
            return false;
    }
    return families != NULL;
}

bool filelist_rewrite(FileStore *root, const char *table, GError **error)
{
    g_autofree char *table_path = layout_table_path(table);
    g_autofree char *directory = g_build_filename(LIVE_DIRECTORY, table_path, NULL);
    g_autoptr(GPtrArray) regions = file_list(root, directory, error);
    Table context = {root, directory, regions};
    return regions && parallel_run(&(Parallel){regions->len, WORKERS, rewrite_region, NULL, &context}, error);
}
