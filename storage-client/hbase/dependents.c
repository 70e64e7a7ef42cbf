#include "hbase/dependents.h"

#include "base/text.h"

typedef struct {
    FileStore *root;
    const char *table;
    GHashTable *listed; /* the store directories seen so far */
    GHashTable *hfiles; /* the names behind the snapshot's references */
    bool depends;
    GError *error;
} Search;

static void note_hfile(void *hfiles, const ManifestEntry *entry)
{
    if (entry->name->parent)
        g_hash_table_add(hfiles, g_strdup(entry->name->hfile));
}

/* A restored region keeps its start key and id, and cannot split or merge while it holds references. */
static void look_in_store(void *context, const ManifestEntry *entry)
{
    Search *search = context;
    if (!entry->name->parent || search->depends || search->error)
        return;
    Pb__TableName table = name_split_table(search->table);
    Pb__RegionInfo region = *entry->region;
    region.table_name = &table;
    char encoded[ENCODED_NAME_LENGTH + 1];
    name_encode_region(&region, encoded);
    g_autofree char *table_path = layout_table_path(search->table);
    g_autofree char *path = g_build_filename(LIVE_DIRECTORY, table_path, encoded, entry->family, NULL);
    if (!g_hash_table_add(search->listed, g_strdup(path)))
        return;
    g_autoptr(GPtrArray) files = file_list(search->root, path, &search->error);
    for (guint i = 0; files && i < files->len; i++) {
        g_autoptr(GError) ignored = NULL;
        g_auto(StoreFileName) name = {0};
        search->depends |= store_file_name_parse(((FileEntry *)files->pdata[i])->name, &name, &ignored) && name.table &&
                           name.parent && g_hash_table_contains(search->hfiles, name.hfile);
    }
}

static bool search_namespace(Search search, const Manifest *manifest, const char *space, json_t *found, GError **error)
{
    g_autofree char *path = g_build_filename(LIVE_DIRECTORY, space, NULL);
    g_autoptr(GPtrArray) tables = file_list(search.root, path, error);
    for (guint i = 0; tables && i < tables->len && !search.error; i++) {
        g_autofree char *table = g_strconcat(space, ":", ((FileEntry *)tables->pdata[i])->name, NULL);
        g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        search.table = name_normal_table(table);
        search.listed = listed;
        search.depends = false;
        manifest_visit(manifest, look_in_store, &search);
        if (search.depends)
            json_array_append_new(found, json_valid_string(search.table));
    }
    if (search.error)
        g_propagate_error(error, search.error);
    return !*error;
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

static json_t *find_holders(FileStore *root, const Manifest *manifest, GHashTable *hfiles, GError **error)
{
    g_autoptr(GPtrArray) spaces =
        g_hash_table_size(hfiles) ? file_list(root, LIVE_DIRECTORY, error) : g_ptr_array_new();
    json_auto_t *found = json_array();
    for (guint i = 0; spaces && i < spaces->len; i++) {
        const char *space = ((FileEntry *)spaces->pdata[i])->name;
        if (!text_equal(space, "hbase") &&
            !search_namespace((Search){.root = root, .hfiles = hfiles}, manifest, space, found, error))
            return NULL;
    }
    return spaces ? json_incref(found) : NULL;
}

json_t *dependents_find(FileStore *root, const Manifest *manifest, GError **error)
{
    g_autoptr(GHashTable) hfiles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    manifest_visit(manifest, note_hfile, hfiles);
    json_auto_t *holders = find_holders(root, manifest, hfiles, error);
    if (json_array_size(holders) == 0)
        return json_incref(holders);
    /* Reading every other manifest is slow, and so is left until it can matter. */
    return drop_those_kept_elsewhere(root, manifest->description->name, hfiles, error)
               ? find_holders(root, manifest, hfiles, error)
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
