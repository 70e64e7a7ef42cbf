#include "hbase/dependents.h"

#include "base/parallel.h"
#include "base/text.h"

enum { WORKERS = 16 };

typedef struct {
    const char *region, *family, *path;
} Store;

typedef struct Search Search;
struct Search {
    FileStore *root;
    /* Called on several threads, for each entry of each store. */
    bool (*visit)(const Search *search, const Store *store, const char *name, GError **error);
    GHashTable *hfiles, *families; /* the names behind a snapshot's references, and their stores'; NULL for all */
    json_t *found;
    GMutex *lock; /* of those */
    const char *table, *directory;
    const GPtrArray *regions;
};

static void add_found(const Search *search, const char *table)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(search->lock);
    if (!json_has_string(search->found, table))
        json_array_append_new(search->found, json_valid_string(table));
}

static bool walk_region(void *context, size_t index, GError **error)
{
    const Search *search = context;
    const char *region = ((FileEntry *)search->regions->pdata[index])->name;
    g_autofree char *directory = g_build_filename(search->directory, region, NULL);
    g_autoptr(GPtrArray) families = name_is_encoded_region(region) ? file_list(search->root, directory, error) : NULL;
    for (guint i = 0; families && i < families->len && !*error; i++) {
        const FileEntry *family = families->pdata[i];
        if (!family->info.is_directory || (search->families && !g_hash_table_contains(search->families, family->name)))
            continue;
        g_autofree char *path = g_build_filename(directory, family->name, NULL);
        g_autoptr(GPtrArray) files = file_list(search->root, path, error);
        for (guint j = 0; files && j < files->len && !*error; j++)
            search->visit(search, &(Store){region, family->name, path}, ((FileEntry *)files->pdata[j])->name, error);
    }
    return !*error;
}

/* Looks in every region of a table, below LIVE_DIRECTORY or ARCHIVE_DIRECTORY. */
static bool walk_table(Search search, const char *top, const char *table, GError **error)
{
    g_autofree char *path = layout_table_path(table);
    g_autofree char *directory = g_build_filename(top, path, NULL);
    g_autoptr(GPtrArray) regions = file_list(search.root, directory, error);
    GMutex lock;
    g_mutex_init(&lock);
    search.lock = &lock;
    search.table = name_normal_table(table);
    search.directory = directory;
    search.regions = regions;
    bool walked = regions && parallel_run(&(Parallel){regions->len, WORKERS, walk_region, NULL, &search}, error);
    g_mutex_clear(&lock);
    return walked;
}

/* A back-reference is named REGION.[NAMESPACE=]TABLE, and outlives its link until the cleaner next runs. */
static bool follow_back_references(const Search *search, const Store *store, const char *name, GError **error)
{
    if (!g_str_has_prefix(name, LINKS_PREFIX))
        return true;
    g_autofree char *link = store_file_link_name(search->table, store->region, name + strlen(LINKS_PREFIX));
    g_autofree char *directory = g_build_filename(store->path, name, NULL);
    g_autoptr(GPtrArray) references = file_list(search->root, directory, error);
    for (guint i = 0; references && i < references->len && !*error; i++) {
        g_auto(GStrv) parts = g_strsplit(((FileEntry *)references->pdata[i])->name, ".", 2);
        g_autoptr(GError) foreign = NULL;
        if (g_strv_length(parts) != 2 || !name_check_table(g_strdelimit(parts[1], "=", ':'), &foreign))
            continue;
        const char *table = name_normal_table(parts[1]);
        g_autofree char *their_store = layout_region_path(table, parts[0], store->family);
        g_autofree char *path = g_build_filename(their_store, link, NULL);
        bool exists = false;
        if (!text_equal(table, search->table) && file_exists(search->root, path, &exists, error) && exists)
            add_found(search, table);
    }
    return !*error;
}

json_t *dependents_find_clones(FileStore *root, const char *table, GError **error)
{
    json_auto_t *found = json_array();
    Search search = {root, follow_back_references, .found = found};
    return walk_table(search, ARCHIVE_DIRECTORY, table, error) ? json_incref(found) : NULL;
}

static void note_reference(void *context, const ManifestEntry *entry)
{
    const Search *search = context;
    if (!entry->name->parent)
        return;
    g_hash_table_add(search->hfiles, g_strdup(entry->name->hfile));
    g_hash_table_add(search->families, g_strdup(entry->family));
}

static bool note_holder(const Search *search, const Store *, const char *text, GError **)
{
    g_autoptr(GError) ignored = NULL;
    g_auto(StoreFileName) name = {};
    if (store_file_name_parse(text, &name, &ignored) && name.table && name.parent &&
        g_hash_table_contains(search->hfiles, name.hfile))
        add_found(search, search->table);
    return true;
}

/* A restored region may have any name, so every one is looked at. */
static bool search_namespace(Search search, const char *space, json_t *found, GError **error)
{
    g_autofree char *path = g_build_filename(LIVE_DIRECTORY, space, NULL);
    g_autoptr(GPtrArray) tables = file_list(search.root, path, error);
    search.found = found;
    for (guint i = 0; tables && i < tables->len; i++) {
        g_autofree char *table = g_strconcat(space, ":", ((FileEntry *)tables->pdata[i])->name, NULL);
        if (!walk_table(search, LIVE_DIRECTORY, table, error))
            return false;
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
    Search search = {root, note_holder, hfiles, families};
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
