#include "hbase/clones.h"

#include "base/text.h"

typedef struct {
    FileStore *files;
    const char *table;
    json_t *found;
    const char *region, *family; /* of the store that is being searched */
} Search;

/* A back-reference is named REGION.[NAMESPACE=]TABLE, and outlives its link until the cleaner next runs. */
static bool follow(const Search *search, const char *hfile, const char *back_reference, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(back_reference, ".", 2);
    g_autoptr(GError) foreign = NULL;
    if (g_strv_length(parts) != 2 || !name_check_table(g_strdelimit(parts[1], "=", ':'), &foreign))
        return true;
    const char *table = name_normal_table(parts[1]);
    if (text_equal(table, search->table) || json_has_string(search->found, table))
        return true;
    g_autofree char *store = layout_region_path(table, parts[0], search->family);
    g_autofree char *link = store_file_link_name(search->table, search->region, hfile);
    g_autofree char *path = g_build_filename(store, link, NULL);
    bool exists = false;
    if (file_exists(search->files, path, &exists, error) && exists)
        json_array_append_new(search->found, json_string(table));
    return !*error;
}

static void search_store(const Search *search, const char *path, GError **error)
{
    g_autoptr(GPtrArray) entries = file_list(search->files, path, error);
    for (guint i = 0; entries && i < entries->len && !*error; i++) {
        const FileEntry *entry = entries->pdata[i];
        if (!g_str_has_prefix(entry->name, LINKS_PREFIX))
            continue;
        g_autofree char *directory = g_build_filename(path, entry->name, NULL);
        g_autoptr(GPtrArray) references = file_list(search->files, directory, error);
        for (guint j = 0; references && j < references->len && !*error; j++)
            follow(search, entry->name + strlen(LINKS_PREFIX), ((FileEntry *)references->pdata[j])->name, error);
    }
}

static void search_region(Search search, const char *path, GError **error)
{
    g_autoptr(GPtrArray) families = file_list(search.files, path, error);
    for (guint i = 0; families && i < families->len && !*error; i++) {
        const FileEntry *family = families->pdata[i];
        g_autofree char *store = g_build_filename(path, family->name, NULL);
        search.family = family->name;
        if (family->info.is_directory)
            search_store(&search, store, error);
    }
}

json_t *clones_find(FileStore *root, const char *table, GError **error)
{
    json_auto_t *found = json_array();
    Search search = {.files = root, .table = name_normal_table(table), .found = found};
    g_autofree char *table_path = layout_table_path(table);
    g_autofree char *archive = g_build_filename(ARCHIVE_DIRECTORY, table_path, NULL);
    g_autoptr(GPtrArray) regions = file_list(root, archive, error);
    for (guint i = 0; regions && i < regions->len && !*error; i++) {
        const FileEntry *region = regions->pdata[i];
        g_autofree char *path = g_build_filename(archive, region->name, NULL);
        search.region = region->name;
        if (region->info.is_directory)
            search_region(search, path, error);
    }
    return *error ? NULL : json_incref(found);
}
