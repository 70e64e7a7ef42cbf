#include "replication/restore/stores.h"

#include "base/parallel.h"
#include "hbase/filelist.h"
#include "hbase/hfile.h"
#include "hbase/hfile_search.h"
#include "hbase/schema.h"
#include "replication/regions.h"

enum { WORKERS = 16 };

/* One of the plan's stores. */
typedef struct {
    const ManifestStore *entries;
    size_t region_index, family_index;
    char region[ENCODED_NAME_LENGTH + 1];
    char *family, *live, *fresh, *old;
    GPtrArray *listing; /* of the live directory */
} Store;

typedef struct Work Work;
struct Work {
    const Stores *stores;
    const char *table;
    GArray *all;
    bool (*task)(const Work *work, Store *store, GError **error);

    const json_t *regions, *schema;
    Bytes fence;
    GHashTable *waiting; /* the paths of the new directories that are still aside */
};

static void store_clear(void *data)
{
    Store *store = data;
    g_clear_pointer(&store->listing, g_ptr_array_unref);
    g_free(store->family);
    g_free(store->live);
    g_free(store->fresh);
    g_free(store->old);
}

static Work work_new(const Stores *stores)
{
    Work work = {stores, name_normal_table(stores->plan->description->table), g_array_new(FALSE, FALSE, sizeof(Store))};
    g_array_set_clear_func(work.all, store_clear);
    for (size_t i = 0; i < stores->plan->data->n_region_manifests; i++) {
        const ManifestRegion *region = stores->plan->data->region_manifests[i];
        for (size_t j = 0; j < region->n_family_files; j++) {
            Store store = {region->family_files[j], i, j};
            name_encode_region(region->region_info, store.region);
            store.family = bytes_to_string(store.entries->family_name);
            store.live = layout_region_path(work.table, store.region, store.family);
            store.fresh = g_strdup_printf("%s/new/%s.%zu", stores->work, store.region, j);
            store.old = g_strdup_printf("%s/old/%s.%zu", stores->work, store.region, j);
            g_array_append_val(work.all, store);
        }
    }
    return work;
}

static void work_clear(Work *work)
{
    g_array_unref(work->all);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, work_clear)

static bool run_task(void *context, size_t index, GError **error)
{
    const Work *work = context;
    return work->task(work, &g_array_index(work->all, Store, index), error);
}

static void tick(void *context)
{
    const Stores *stores = ((Work *)context)->stores;
    if (stores->tick)
        stores->tick(stores->context);
}

static bool for_each_store(Work *work, bool (*task)(const Work *, Store *, GError **), GError **error)
{
    work->task = task;
    return parallel_run(&(Parallel){work->all->len, WORKERS, run_task, tick, work}, error);
}

static bool save_link(FileStore *root, const Store *store, const ManifestFile *file, GError **error)
{
    g_autofree char *path = g_build_filename(store->fresh, file->name, NULL);
    g_autoptr(GByteArray) contents = g_byte_array_new();
    if (file->reference)
        wire_put_message(g_byte_array_append(contents, (const guint8 *)"PBUF", 4), file->reference);
    return file_save(root, path, bytes_of_array(contents), error);
}

static bool build(const Work *work, Store *store, GError **error)
{
    FileStore *root = work->stores->root;
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_MD5, unique, -1);
    g_autofree char *fence = g_build_filename(store->fresh, name, NULL);
    const char *host = server_host(json_text(json_array_get(work->regions, store->region_index), "server"));
    if (!file_make_directories(root, store->fresh, error) || !file_save_near(root, fence, work->fence, host, error))
        return false;
    for (size_t i = 0; i < store->entries->n_store_files; i++) {
        if (!save_link(root, store, store->entries->store_files[i], error))
            return false;
    }
    const json_t *family = json_array_get(json_object_get(work->schema, "families"), store->family_index);
    return !filelist_is_used(work->schema, family) || filelist_write(root, store->fresh, error);
}

bool stores_build(const Stores *stores, const json_t *regions, gint64 fence, GError **error)
{
    g_auto(Work) work = work_new(stores);
    g_autoptr(GByteArray) bytes = hfile_make_fence(fence);
    json_auto_t *schema = schema_to_json(stores->plan->data->table_schema);
    g_autofree char *old = g_build_filename(stores->work, "old", NULL);
    work.regions = regions;
    work.schema = schema;
    work.fence = bytes_of_array(bytes);
    return file_make_directories(stores->root, old, error) && for_each_store(&work, build, error);
}

static bool list_live(const Work *work, Store *store, GError **error)
{
    store->listing = file_list(work->stores->root, store->live, error);
    return store->listing != NULL;
}

/* Links and references need no keeping. A real file may be in any snapshot or clone, which will look in the archive. */
static bool archive(const Work *work, const Store *store, const FileEntry *entry, GError **error)
{
    g_autoptr(GError) foreign = NULL;
    g_auto(StoreFileName) name = {};
    if (entry->info.is_directory || !store_file_name_parse(entry->name, &name, &foreign) || name.table || name.parent)
        return true;
    g_autofree char *key = hfile_key(work->table, store->region, store->family, entry->name);
    g_autofree char *live = g_build_filename(LIVE_DIRECTORY, key, NULL);
    g_autofree char *archived = g_build_filename(ARCHIVE_DIRECTORY, key, NULL);
    if (file_rename(work->stores->root, live, archived, FILE_REPLACE, error))
        return true;
    /* The cleaner may also have kept removing the empty directory that it was to go into. */
    bool remains = true;
    if (error_forgive(error, ERROR_NOT_FOUND) && file_exists(work->stores->root, live, &remains, error) && remains)
        error_set(error, ERROR_BUSY, "Cannot move %s into the archive.", live);
    return !remains;
}

/* A process that was given up for dead may wake up here. Its renames then fail, since the old directory's place is
 * taken or gone, and a directory replaces only an empty one. */
static bool exchange(const Work *work, Store *store, GError **error)
{
    FileStore *root = work->stores->root;
    if (!g_hash_table_contains(work->waiting, store->fresh))
        return true;
    for (guint i = 0; i < store->listing->len; i++) {
        if (!archive(work, store, store->listing->pdata[i], error))
            return false;
    }
    return (store->listing->len == 0 ||
            file_rename_strictly(root, store->live, store->old, FILE_KEEP_EXISTING, error)) &&
           file_rename(root, store->fresh, store->live, FILE_REPLACE, error);
}

bool stores_exchange(const Stores *stores, GError **error)
{
    g_auto(Work) work = work_new(stores);
    g_autofree char *fresh = g_build_filename(stores->work, "new", NULL);
    /* In this order, a store that is still waiting was listed with its old files. */
    g_autoptr(GPtrArray) entries =
        for_each_store(&work, list_live, error) ? file_list(stores->root, fresh, error) : NULL;
    if (!entries)
        return false;
    g_autoptr(GHashTable) waiting = work.waiting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < entries->len; i++)
        g_hash_table_add(waiting, g_build_filename(fresh, ((FileEntry *)entries->pdata[i])->name, NULL));
    return for_each_store(&work, exchange, error);
}

static bool note_links(const Work *work, Store *store, GError **error)
{
    for (size_t i = 0; i < store->entries->n_store_files && !*error; i++) {
        g_auto(StoreFileName) name = {};
        if (!store_file_name_parse(store->entries->store_files[i]->name, &name, error) || name.parent || !name.table)
            continue;
        g_autofree char *key = hfile_key(name.table, name.region, store->family, name.hfile);
        g_autofree char *directory = hfile_links_path(key);
        g_autofree char *note = g_strdelimit(g_strdup_printf("%s.%s", store->region, work->table), ":", '=');
        g_autofree char *path = g_build_filename(directory, note, NULL);
        file_save(work->stores->root, path, (Bytes){}, error);
    }
    return !*error;
}

bool stores_note_links(const Stores *stores, GError **error)
{
    g_auto(Work) work = work_new(stores);
    return for_each_store(&work, note_links, error);
}
