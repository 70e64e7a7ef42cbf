#include "base/interrupt.h"
#include "base/text.h"
#include "files/driver.h"

/* The cleaner removes empty directories, so one that was just made may be gone again. */
enum { PARENT_ATTEMPTS = 8 };
enum { MAX_TREE_DEPTH = 64 };

FileChunk file_chunk_new(void)
{
    return (FileChunk){g_byte_array_new(), g_byte_array_new()};
}

void file_chunk_clear(FileChunk *chunk)
{
    g_byte_array_unref(chunk->data);
    g_byte_array_unref(chunk->sums);
}

void file_store_close(FileStore *store)
{
    g_free(store->url);
    g_free(store->root);
    g_free(store->owner);
    g_free(store->group);
    /* The driver's connections go first. */
    g_autoptr(Reach) reach [[maybe_unused]] = store->reach;
    store->driver->close(store);
}

const char *file_store_url(const FileStore *store)
{
    return store->url;
}

bool file_store_is_same(const FileStore *a, const FileStore *b)
{
    return text_equal(a->url, b->url) && (!a->reach || !b->reach || a->reach->tunnel == b->reach->tunnel);
}

bool file_store_can(const FileStore *store, FileCapability capability)
{
    return store->driver->capabilities & capability;
}

int file_store_timeout(const FileStore *store)
{
    return store->timeout_seconds;
}

bool file_store_free_space(FileStore *store, guint64 *bytes, GError **error)
{
    return store->driver->free_space(store, store->root, bytes, error);
}

void file_store_set_defaults(FileStore *store, const FileAttributes *defaults)
{
    g_free(store->owner);
    g_free(store->group);
    store->owner = g_strdup(defaults->owner);
    store->group = g_strdup(defaults->group);
    store->mode = defaults->mode;
}

static char *absolute(const FileStore *store, const char *path)
{
    return g_build_filename(store->root, path, NULL);
}

bool file_stat(FileStore *store, const char *path, FileInfo *info, GError **error)
{
    g_autofree char *full = absolute(store, path);
    return store->driver->stat(store, full, info, error);
}

bool file_exists(FileStore *store, const char *path, bool *exists, GError **error)
{
    FileInfo info;
    *exists = file_stat(store, path, &info, error);
    return *exists || error_forgive(error, ERROR_NOT_FOUND);
}

void file_entry_add(GPtrArray *entries, Bytes name, const FileInfo *info)
{
    g_autofree char *text = bytes_to_string(name);
    /* No name from a server may lead out of its directory. */
    if (!*text || text_equal(text, ".") || text_equal(text, "..") || strchr(text, '/'))
        return;
    FileEntry *entry = g_malloc(sizeof *entry + name.len + 1);
    entry->info = *info;
    memcpy(entry->name, text, name.len + 1);
    g_ptr_array_add(entries, entry);
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp((*(FileEntry *const *)a)->name, (*(FileEntry *const *)b)->name);
}

GPtrArray *file_list(FileStore *store, const char *path, GError **error)
{
    g_autofree char *full = absolute(store, path);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    if (!store->driver->list(store, full, entries, error) && !error_forgive(error, ERROR_NOT_FOUND))
        return NULL;
    g_ptr_array_sort(entries, compare_entries);
    return g_steal_pointer(&entries);
}

static bool apply_default_owner(FileStore *store, const char *full, GError **error)
{
    FileAttributes attributes = {.owner = store->owner, .group = store->group};
    return (!store->owner && !store->group) || store->driver->set_attributes(store, full, &attributes, error);
}

static bool make_parents(FileStore *store, const char *full, GError **error);

// NOLINTNEXTLINE(misc-no-recursion): one level for each part of the path
static bool make_directories(FileStore *store, const char *full, GError **error)
{
    for (int attempt = 1;; attempt++) {
        if (store->driver->make_directory(store, full, store->mode, error) && apply_default_owner(store, full, error))
            return true;
        if (attempt == PARENT_ATTEMPTS || !make_parents(store, full, error))
            return false;
    }
}

/* After an ERROR_NOT_FOUND, clears it and makes the path's parent. */
static bool make_parents(FileStore *store, const char *full, GError **error) // NOLINT(misc-no-recursion)
{
    g_autofree char *parent = g_path_get_dirname(full);
    return !text_equal(parent, full) && error_forgive(error, ERROR_NOT_FOUND) && make_directories(store, parent, error);
}

bool file_make_directories(FileStore *store, const char *path, GError **error)
{
    g_autofree char *full = absolute(store, path);
    return make_directories(store, full, error);
}

bool file_set_attributes(FileStore *store, const char *path, const FileAttributes *attributes, GError **error)
{
    g_autofree char *full = absolute(store, path);
    return store->driver->set_attributes(store, full, attributes, error);
}

/* A listing shows a symbolic link as a file, so the walk never follows one. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_TREE_DEPTH
static bool remove_tree(FileStore *store, const char *path, bool is_directory, int depth, GError **error)
{
    if (depth > MAX_TREE_DEPTH)
        return fail(error, ERROR_FAILED, "Cannot remove %s/%s: it is nested too deeply.", store->url, path);
    g_autoptr(GPtrArray) entries = is_directory ? file_list(store, path, error) : g_ptr_array_new();
    for (guint i = 0; entries && i < entries->len; i++) {
        const FileEntry *entry = entries->pdata[i];
        g_autofree char *child = g_build_filename(path, entry->name, NULL);
        if (!remove_tree(store, child, entry->info.is_directory, depth + 1, error))
            return false;
    }
    g_autofree char *full = absolute(store, path);
    return entries &&
           (store->driver->remove(store, full, is_directory, error) || error_forgive(error, ERROR_NOT_FOUND));
}

bool file_remove(FileStore *store, const char *path, GError **error)
{
    g_assert(*path);
    g_autofree char *full = absolute(store, path);
    if (store->driver->remove(store, full, false, error) || error_forgive(error, ERROR_NOT_FOUND))
        return true;
    FileInfo info;
    g_autoptr(GError) ignored = NULL;
    if (file_store_can(store, FILE_CAN_REMOVE_TREE) || !file_stat(store, path, &info, &ignored) || !info.is_directory)
        return false;
    g_clear_error(error);
    return remove_tree(store, path, true, 0, error);
}

bool file_rename(FileStore *store, const char *from, const char *to, FileRenameMode mode, GError **error)
{
    g_autofree char *full_from = absolute(store, from);
    g_autofree char *full_to = absolute(store, to);
    for (int attempt = 1; !store->driver->rename(store, full_from, full_to, mode, error); attempt++) {
        if (attempt == PARENT_ATTEMPTS || !make_parents(store, full_to, error))
            return false;
    }
    return true;
}

bool file_rename_strictly(FileStore *store, const char *from, const char *to, FileRenameMode mode, GError **error)
{
    g_autofree char *full_from = absolute(store, from);
    g_autofree char *full_to = absolute(store, to);
    return store->driver->rename(store, full_from, full_to, mode, error);
}

bool file_locate(FileStore *store, const char *path, FileHostVisitor visit, void *context, guint64 *size,
                 GError **error)
{
    g_autofree char *full = absolute(store, path);
    return store->driver->locate(store, full, visit, context, size, error);
}

FileReader *file_open(FileStore *store, const char *path, guint64 offset, GError **error)
{
    g_autofree char *full = absolute(store, path);
    return store->driver->open(store, full, offset, error);
}

bool file_read(FileReader *reader, size_t size, FileChunk *chunk, GError **error)
{
    g_byte_array_set_size(chunk->data, 0);
    g_byte_array_set_size(chunk->sums, 0);
    return interrupt_check(error) && reader->driver->read(reader, size, chunk, error);
}

void file_reader_close(FileReader *reader)
{
    reader->driver->close_reader(reader);
}

FileWriter *file_create_strictly(FileStore *store, const char *path, GError **error)
{
    g_autofree char *full = absolute(store, path);
    g_autoptr(FileWriter) writer = store->driver->create(store, full, store->mode & 0666, error);
    return writer && apply_default_owner(store, full, error) ? g_steal_pointer(&writer) : NULL;
}

FileWriter *file_create(FileStore *store, const char *path, GError **error)
{
    g_autofree char *full = absolute(store, path);
    for (int attempt = 1;; attempt++) {
        FileWriter *writer = file_create_strictly(store, path, error);
        if (writer || attempt == PARENT_ATTEMPTS || !make_parents(store, full, error))
            return writer;
    }
}

bool file_settle(FileStore *store, const char *path, GError **error)
{
    g_autofree char *full = absolute(store, path);
    return !store->driver->settle || store->driver->settle(store, full, error);
}

FileWriter *file_append(FileStore *store, const char *path, GError **error)
{
    g_autofree char *full = absolute(store, path);
    return apply_default_owner(store, full, error) ? store->driver->append(store, full, error) : NULL;
}

FileWriter *file_upload(FileStore *store, const char *path, FileUpload *upload, GError **error)
{
    g_autofree char *full = absolute(store, path);
    return store->driver->upload(store, full, upload, error);
}

bool file_abandon(FileStore *store, const char *note, GError **error)
{
    return store->driver->abandon(store, note, error);
}

void file_prefer_host(FileWriter *writer, const char *host)
{
    if (host && writer->driver->prefer_host)
        writer->driver->prefer_host(writer, host);
}

bool file_write(FileWriter *writer, const FileChunk *chunk, GError **error)
{
    return chunk->data->len == 0 || writer->driver->write(writer, chunk, error);
}

bool file_finish(FileWriter *writer, GError **error)
{
    return writer->driver->finish(writer, error);
}

void file_writer_close(FileWriter *writer)
{
    writer->driver->close_writer(writer);
}

bool file_checksum(FileStore *store, const char *path, guint32 *crc, GError **error)
{
    g_autofree char *full = absolute(store, path);
    bool known = file_store_can(store, FILE_CAN_CHECKSUM);
    if (known && !store->driver->checksum(store, full, crc, &known, error))
        return false;
    return known || file_checksum_deep(store, path, crc, error);
}
