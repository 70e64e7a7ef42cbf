#include "replication/restore/inspect.h"

#include "hbase/hfile_search.h"
#include "replication/export/plan.h"

enum { WORKERS = 16 };

GHashTable *inspect_new_infos(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)hfile_info_free);
}

typedef struct {
    FileStore *files;
    GHashTable *infos;
    InspectMode mode;
    GMutex lock;
} Reading;

static bool read_one(PlanWork *work, PlanFile *file, GError **error)
{
    Reading *reading = work->context;
    g_autoptr(HFileInfo) info = hfile_read_info(reading->files, file->key, error);
    if (error_is(*error, ERROR_NOT_FOUND))
        (*error)->code = ERROR_CORRUPT;
    if (!info)
        return reading->mode == INSPECT_WHAT_IS_THERE && error_forgive(error, ERROR_CORRUPT);
    if (file->has_size && file->size != info->size)
        return fail(error, ERROR_CORRUPT, "The file %s does not have the size that the manifest gives.", file->key);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reading->lock);
    g_hash_table_insert(reading->infos, g_strdup(file->key), g_steal_pointer(&info));
    return true;
}

static void fill_size(void *infos, const ManifestEntry *entry)
{
    const HFileInfo *info = g_hash_table_lookup(infos, entry->key);
    if (info) {
        entry->entry->has_file_size = true;
        entry->entry->file_size = info->size;
    }
}

bool inspect_manifest(const Session *session, const Location *root, Manifest *manifest, GHashTable *infos,
                      InspectMode mode, GError **error)
{
    g_autoptr(Plan) plan = plan_new(manifest);
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    for (guint i = 0; i < plan->files->len; i++) {
        if (!g_hash_table_contains(infos, ((PlanFile *)plan->files->pdata[i])->key))
            g_ptr_array_add(unread, plan->files->pdata[i]);
    }
    Reading reading = {root->files, infos, mode};
    g_mutex_init(&reading.lock);
    bool read = plan_work_run(&(PlanWork){session, unread, WORKERS, NULL, read_one, &reading},
                              file_store_timeout(root->files), error);
    g_mutex_clear(&reading.lock);
    if (!read)
        return false;
    manifest_visit(manifest, fill_size, infos);
    inspect_drop_replaced(manifest, infos);
    return true;
}

typedef struct {
    GHashTable *infos;
    GHashTable *replaced; /* of what `identify` gives */
    GPtrArray *doomed;    /* a store, then its entry */
} Sifting;

/* Both halves of a file have its key, so a reference goes by its whole name. */
static char *identify(const ManifestStore *store, const char *text, const StoreFileName *name, const char *key)
{
    return g_strdup_printf("%p %s", (const void *)store, name->parent ? text : key);
}

static void note_replaced(void *context, const ManifestEntry *entry)
{
    const Sifting *sifting = context;
    const HFileInfo *info = entry->name->parent ? NULL : g_hash_table_lookup(sifting->infos, entry->key);
    for (guint i = 0; info && i < info->replaces->len; i++) {
        g_autoptr(GError) ignored = NULL;
        g_auto(StoreFileName) name = {};
        if (!store_file_name_parse(info->replaces->pdata[i], &name, &ignored))
            continue;
        const char *table = entry->table;
        const char *home = entry->home;
        store_file_find_home(&name, &table, &home);
        g_autofree char *key = hfile_key(table, home, entry->family, name.hfile);
        g_hash_table_add(sifting->replaced, identify(entry->store, info->replaces->pdata[i], &name, key));
    }
}

static void note_doomed(void *context, const ManifestEntry *entry)
{
    const Sifting *sifting = context;
    g_autofree char *identity = identify(entry->store, entry->entry->name, entry->name, entry->key);
    if (g_hash_table_contains(sifting->replaced, identity)) {
        g_ptr_array_add(sifting->doomed, entry->store);
        g_ptr_array_add(sifting->doomed, entry->entry);
    }
}

void inspect_drop_replaced(Manifest *manifest, GHashTable *infos)
{
    g_autoptr(GHashTable) replaced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) doomed = g_ptr_array_new();
    Sifting sifting = {infos, replaced, doomed};
    manifest_visit(manifest, note_replaced, &sifting);
    manifest_visit(manifest, note_doomed, &sifting);
    for (guint i = 0; i < doomed->len; i += 2)
        manifest_remove_file(doomed->pdata[i], doomed->pdata[i + 1]);
}
