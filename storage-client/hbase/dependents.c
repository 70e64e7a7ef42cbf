#include "hbase/dependents.h"

#include "base/parallel.h"
#include "base/text.h"

enum { WORKERS = 16 };

typedef struct {
    FileStore *root;
    GHashTable *hfiles, *families; /* the names behind the snapshot's references, and their stores' */
    const char *table;
    const GPtrArray *regions;
    int depends;
} Search;

static void note_reference(void *context, const ManifestEntry *entry)
{
    const Search *search = context;
    if (!entry->name->parent)
        return;
    g_hash_table_add(search->hfiles, g_strdup(entry->name->hfile));
    g_hash_table_add(search->families, g_strdup(entry->family));
}

static bool look_in_region(void *context, size_t index, GError **error)
{
    Search *search = context;
    const char *region = ((FileEntry *)search->regions->pdata[index])->name;
    GHashTableIter families;
    g_hash_table_iter_init(&families, search->families);
    for (void *family; name_is_encoded_region(region) && g_hash_table_iter_next(&families, &family, NULL);) {
        g_autofree char *path = layout_region_path(search->table, region, family);
        g_autoptr(GPtrArray) files = file_list(search->root, path, error);
        for (guint i = 0; files && i < files->len; i++) {
            g_autoptr(GError) ignored = NULL;
            g_auto(StoreFileName) name = {0};
            if (store_file_name_parse(((FileEntry *)files->pdata[i])->name, &name, &ignored) && name.table &&
                name.parent && g_hash_table_contains(search->hfiles, name.hfile))
                g_atomic_int_set(&search->depends, 1);
        }
        if (!files)
            return false;
    }
    return true;
}

/* A restored region may have any name, so every one is looked at. */
static bool search_namespace(Search search, const char *space, json_t *found, GError **error)
{
    g_autofree char *path = g_build_filename(LIVE_DIRECTORY, space, NULL);
    g_autoptr(GPtrArray) tables = file_list(search.root, path, error);
    for (guint i = 0; tables && i < tables->len; i++) {
        const char *name = ((FileEntry *)tables->pdata[i])->name;
        g_autofree char *table = g_strconcat(space, ":", name, NULL);
        g_autofree char *directory = g_build_filename(path, name, NULL);
        g_autoptr(GPtrArray) regions = file_list(search.root, directory, error);
        search.table = name_normal_table(table);
        search.regions = regions;
        search.depends = 0;
        if (!regions || !parallel_run(&(Parallel){regions->len, WORKERS, look_in_region, NULL, &search}, error))
            return false;
        if (search.depends)
            json_array_append_new(found, json_valid_string(search.table));
    }
    return tables != NULL;
}

static void drop_hfile(void *hfiles, const ManifestEntry *entry)
{
    g_hash_table_remove(hfiles, entry->name->hfile);
}

/* A snapshot that cannot be read, or that will expire, keeps nothing. */
static bool drop_those_kept_elsewhere(FileStore *root, const char *own, GHashTable *hfiles, GError **error)
{
    g_autoptr(GPtrArray) entries = file_list(root, SNAPSHOTS_DIRECTORY, error);
    for (guint i = 0; entries && i < entries->len && g_hash_table_size(hfiles) > 0; i++) {
        const char *name = ((FileEntry *)entries->pdata[i])->name;
        g_autoptr(GError) unreadable = NULL;
        g_autoptr(Manifest) other = text_equal(name, own) ? NULL : manifest_read(root, name, &unreadable);
        json_auto_t *description = other ? manifest_describe(other->description) : NULL;
        if (description && !json_object_get(description, "expires"))
            manifest_visit(other, drop_hfile, hfiles);
    }
    return entries != NULL;
}

static json_t *find_holders(const Search *search, GError **error)
{
    g_autoptr(GPtrArray) spaces =
        g_hash_table_size(search->hfiles) ? file_list(search->root, LIVE_DIRECTORY, error) : g_ptr_array_new();
    json_auto_t *found = json_array();
    for (guint i = 0; spaces && i < spaces->len; i++) {
        const char *space = ((FileEntry *)spaces->pdata[i])->name;
        if (!text_equal(space, "hbase") && !search_namespace(*search, space, found, error))
            return NULL;
    }
    return spaces ? json_incref(found) : NULL;
}

json_t *dependents_find(FileStore *root, const Manifest *manifest, GError **error)
{
    g_autoptr(GHashTable) hfiles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) families = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Search search = {root, hfiles, families};
    manifest_visit(manifest, note_reference, &search);
    json_auto_t *holders = find_holders(&search, error);
    if (json_array_size(holders) == 0)
        return json_incref(holders);
    /* Reading every other manifest is slow, and so is left until it can matter. */
    return drop_those_kept_elsewhere(root, manifest->description->name, hfiles, error) ? find_holders(&search, error)
                                                                                       : NULL;
}

bool dependents_check_none(const json_t *tables, const char *snapshot, GError **error)
{
    return json_array_size(tables) == 0 ||
           fail(error, ERROR_FAILED,
                "Table %s would lose data: it reads files of a split or merge that only snapshot %s keeps. "
                "Enable and major_compact it, and allow two minutes for the old files to go.",
                json_string_value(json_array_get(tables, 0)), snapshot);
}
