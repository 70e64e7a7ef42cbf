#include "hbase/hfile_search.h"

#include "hbase/layout.h"

#include <string.h>

char *hfile_key(const char *table, const char *region, const char *family, const char *hfile)
{
    g_autofree char *table_path = layout_table_path(table);
    return g_build_filename(table_path, region, family, hfile, NULL);
}

char *hfile_links_path(const char *key)
{
    const char *hfile = strrchr(key, '/') + 1;
    return g_strdup_printf(ARCHIVE_DIRECTORY "/%.*s" LINKS_PREFIX "%s", (int)(hfile - key), key, hfile);
}

bool hfile_search(const char *key, bool (*use)(void *context, const char *path, GError **error), void *context,
                  GError **error)
{
    /* The archive is first because copies lie there, and last because a file may go there during the search. */
    static const char *const directories[] = {ARCHIVE_DIRECTORY, LIVE_DIRECTORY, ".tmp/data",
                                              MOB_DIRECTORY,     LIVE_DIRECTORY, ARCHIVE_DIRECTORY};
    for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
        g_autofree char *path = g_build_filename(directories[i], key, NULL);
        if (use(context, path, error))
            return true;
        if (!error_forgive(error, ERROR_NOT_FOUND))
            return false;
    }
    return fail(error, ERROR_NOT_FOUND, "The file %s is in none of data/, mobdir/ and archive/.", key);
}

typedef struct {
    FileStore *store;
    guint64 offset;
    bool deep;
    void *out;
    void *found;
} Search;

static bool try_stat(void *context, const char *path, GError **error)
{
    Search *search = context;
    search->found = file_stat(search->store, path, search->out, error) ? g_strdup(path) : NULL;
    return search->found != NULL;
}

char *hfile_find(FileStore *store, const char *key, FileInfo *info, GError **error)
{
    Search search = {.store = store, .out = info};
    hfile_search(key, try_stat, &search, error);
    return search.found;
}

static bool try_open(void *context, const char *path, GError **error)
{
    Search *search = context;
    search->found = file_open(search->store, path, search->offset, error);
    return search->found != NULL;
}

FileReader *hfile_open(FileStore *store, const char *key, guint64 offset, GError **error)
{
    Search search = {.store = store, .offset = offset};
    hfile_search(key, try_open, &search, error);
    return search.found;
}

static bool try_checksum(void *context, const char *path, GError **error)
{
    const Search *search = context;
    return (search->deep ? file_checksum_deep : file_checksum)(search->store, path, search->out, error);
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through the search
bool hfile_checksum(FileStore *store, const char *key, bool deep, guint32 *crc, GError **error)
{
    return hfile_search(key, try_checksum, &(Search){.store = store, .deep = deep, .out = crc}, error);
}
