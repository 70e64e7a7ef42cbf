#include "replication/directories.h"

#include "base/text.h"
#include "hbase/manifest.h"

enum { COPY_SIZE = 1 << 20 };

static bool is_flat(const FileStore *files)
{
    return file_store_can(files, FILE_IS_FLAT);
}

bool directory_stands(FileStore *files, const char *directory, bool *stands, GError **error)
{
    g_autofree char *path = g_build_filename(directory, is_flat(files) ? DESCRIPTION_FILE : NULL, NULL);
    return file_exists(files, path, stands, error);
}

bool directory_remove(FileStore *files, const char *directory, GError **error)
{
    g_autofree char *description = g_build_filename(directory, DESCRIPTION_FILE, NULL);
    return (!is_flat(files) || file_remove(files, description, error)) && file_remove(files, directory, error);
}

static bool copy_file(FileStore *files, const char *from, const char *to, const char *name, GError **error)
{
    g_autofree char *source = g_build_filename(from, name, NULL);
    g_autofree char *target = g_build_filename(to, name, NULL);
    g_autoptr(FileReader) reader = file_open(files, source, 0, error);
    g_autoptr(FileWriter) writer = reader ? file_create(files, target, error) : NULL;
    g_auto(FileChunk) chunk = file_chunk_new();
    while (writer && file_read(reader, COPY_SIZE, &chunk, error) && file_write(writer, &chunk, error)) {
        if (chunk.data->len == 0)
            return file_finish(writer, error);
    }
    return false;
}

bool directory_move(FileStore *files, const char *from, const char *to, GError **error)
{
    if (!is_flat(files))
        return file_rename(files, from, to, FILE_KEEP_EXISTING, error);
    bool is_taken;
    if (!directory_stands(files, to, &is_taken, error))
        return false;
    if (is_taken)
        return fail(error, ERROR_EXISTS, "%s/%s already exists.", file_store_url(files), to);
    g_autoptr(GPtrArray) entries = file_remove(files, to, error) ? file_list(files, from, error) : NULL;
    for (guint i = 0; entries && i < entries->len; i++) {
        const FileEntry *entry = entries->pdata[i];
        if (!entry->info.is_directory && !text_equal(entry->name, DESCRIPTION_FILE) &&
            !copy_file(files, from, to, entry->name, error))
            return false;
    }
    return entries && copy_file(files, from, to, DESCRIPTION_FILE, error) && directory_remove(files, from, error);
}
