/* Reads a file as the body of one reply. The DataNode has checked the bytes, and decoded or decrypted them. */
#include "files/webhdfs/webhdfs.h"

typedef struct {
    FileReader base;
    WebStore *store;
    char *path;
    guint64 position, size;
    HttpCall *call; /* NULL if there is nothing to read */
} WebReader;

static bool find_size(WebReader *self, GError **error)
{
    json_auto_t *status = webhdfs_status(self->store, self->path, error);
    if (g_strcmp0(json_text(status, "type"), "DIRECTORY") == 0)
        return fail(error, ERROR_NOT_FOUND, "%s is not a file.", self->path);
    self->size = (guint64)json_int(status, "length");
    return status != NULL;
}

FileReader *webhdfs_open(FileStore *store, const char *path, guint64 offset, GError **error)
{
    WebReader *self = g_new(WebReader, 1);
    *self = (WebReader){{store->driver}, (WebStore *)store, g_strdup(path), offset};
    g_autoptr(FileReader) reader = &self->base;
    g_autofree char *start = g_strdup_printf("%" G_GUINT64_FORMAT, offset);
    if (find_size(self, error) && offset < self->size)
        self->call =
            webhdfs_transfer(self->store, &(WebRequest){"GET", "OPEN", path, {{"offset", start}}}, NULL, error);
    return *error ? NULL : g_steal_pointer(&reader);
}

/* HttpFS ends a reply in good form even when its own read fails, so the size is the judge. The file may also have been
 * replaced since that was asked for. */
bool webhdfs_read(FileReader *reader, size_t size, FileChunk *chunk, GError **error)
{
    WebReader *self = (WebReader *)reader;
    if (self->call && !http_read(self->call, size, chunk->data, error))
        return false;
    self->position += chunk->data->len;
    if (chunk->data->len > 0 || self->position >= self->size)
        return true;
    if (find_size(self, error) ? self->position == self->size : !error_forgive(error, ERROR_NOT_FOUND))
        return !*error;
    return fail(error, ERROR_LOST, "%s stopped sending %s before its end.", http_server(self->call), self->path);
}

void webhdfs_close_reader(FileReader *reader)
{
    WebReader *self = (WebReader *)reader;
    g_clear_pointer(&self->call, http_call_free);
    g_free(self->path);
    g_free(self);
}
