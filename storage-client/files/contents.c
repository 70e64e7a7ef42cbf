/* Reading and writing whole files, by way of the rest of store.h. */
#include "base/crc32c.h"
#include "files/store.h"

enum { READ_SIZE = 1 << 20 };

bool file_checksum_deep(FileStore *store, const char *path, guint32 *crc, GError **error)
{
    g_autoptr(FileReader) reader = file_open(store, path, 0, error);
    g_auto(FileChunk) chunk = file_chunk_new();
    *crc = 0;
    while (reader && file_read(reader, READ_SIZE, &chunk, error)) {
        if (chunk.data->len == 0)
            return true;
        *crc = crc32c_extend(*crc, bytes_of_array(chunk.data));
    }
    return false;
}

GByteArray *file_read_rest(FileReader *reader, size_t limit, GError **error)
{
    g_autoptr(GByteArray) contents = g_byte_array_new();
    g_auto(FileChunk) chunk = file_chunk_new();
    while (file_read(reader, MIN(limit + 1, READ_SIZE), &chunk, error)) {
        g_byte_array_append(contents, chunk.data->data, chunk.data->len);
        if (chunk.data->len == 0 || contents->len > limit)
            return g_steal_pointer(&contents);
    }
    return NULL;
}

GByteArray *file_load(FileStore *store, const char *path, size_t limit, GError **error)
{
    g_autoptr(FileReader) reader = file_open(store, path, 0, error);
    g_autoptr(GByteArray) contents = reader ? file_read_rest(reader, limit, error) : NULL;
    if (contents && contents->len > limit)
        return fail_null(error, ERROR_CORRUPT, "%s/%s is larger than the limit of %zu bytes.", file_store_url(store),
                         path, limit);
    return g_steal_pointer(&contents);
}

bool file_save_near(FileStore *store, const char *path, Bytes contents, const char *host, GError **error)
{
    g_autoptr(FileWriter) writer = file_create(store, path, error);
    if (!writer)
        return false;
    g_auto(FileChunk) chunk = file_chunk_new();
    g_byte_array_append(chunk.data, contents.data, (guint)contents.len);
    file_prefer_host(writer, host);
    return file_write(writer, &chunk, error) && file_finish(writer, error);
}

bool file_save(FileStore *store, const char *path, Bytes contents, GError **error)
{
    return file_save_near(store, path, contents, NULL, error);
}
