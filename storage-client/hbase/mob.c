#include "hbase/mob.h"

#include "base/text.h"
#include "hbase/hfile_search.h"
#include "hbase/layout.h"

/* Readers and snapshots look for the file in both places, and the link goes only once the file is there. */
static bool replace_link(FileStore *root, const char *store, const char *link, const char *hfile, GError **error)
{
    g_autofree char *key = g_build_filename(store, hfile, NULL);
    g_autofree char *home = g_build_filename(MOB_DIRECTORY, key, NULL);
    g_autofree char *link_path = g_build_filename(MOB_DIRECTORY, store, link, NULL);
    FileInfo info;
    g_autofree char *path = hfile_find(root, key, &info, error);
    return path && (text_equal(path, home) || file_rename(root, path, home, FILE_KEEP_EXISTING, error)) &&
           file_remove(root, link_path, error);
}

static bool replace_in_store(FileStore *root, const char *table, const char *store, GError **error)
{
    g_autofree char *directory = g_build_filename(MOB_DIRECTORY, store, NULL);
    g_autoptr(GPtrArray) files = file_list(root, directory, error);
    for (guint i = 0; files && i < files->len; i++) {
        const char *text = ((FileEntry *)files->pdata[i])->name;
        g_autoptr(GError) foreign = NULL;
        g_auto(StoreFileName) name = {};
        /* A cell names the table that wrote its MOB file, and the file is looked for under that name alone. */
        if (store_file_name_parse(text, &name, &foreign) && text_equal(name.table, table) &&
            !replace_link(root, store, text, name.hfile, error))
            return false;
    }
    return files != NULL;
}

bool mob_replace_links(FileStore *root, const char *table, GError **error)
{
    Pb__TableName name = name_split_table(table);
    Pb__RegionInfo region = PB__REGION_INFO__INIT;
    region.table_name = &name;
    region.start_key = bytes_of_string(MOB_REGION_START);
    char encoded[ENCODED_NAME_LENGTH + 1];
    name_encode_region(&region, encoded);
    g_autofree char *table_path = layout_table_path(table);
    g_autofree char *directory = g_build_filename(MOB_DIRECTORY, table_path, encoded, NULL);
    g_autoptr(GPtrArray) families = file_list(root, directory, error);
    for (guint i = 0; families && i < families->len; i++) {
        const FileEntry *family = families->pdata[i];
        g_autofree char *store = g_build_filename(table_path, encoded, family->name, NULL);
        if (family->info.is_directory && !replace_in_store(root, table, store, error))
            return false;
    }
    return families != NULL;
}
