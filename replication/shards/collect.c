#include "base/parallel.h"
#include "base/text.h"
#include "replication/export/checksums.h"
#include "replication/shards/deal.h"
#include "replication/staging.h"

typedef struct {
    Export *export;
    GHashTable *by_name; /* the plan's files, by their staging names */
    const char *path;    /* of a closed run */
    GPtrArray *entries;  /* in it */
    bool is_trusted;
} Collection;

static bool take_files(const Collection *collection, const char *directory, GError **error)
{
    const Export *export = collection->export;
    FileStore *files = export->to->files;
    g_autofree char *list = g_build_filename(directory, SHARD_CHECKSUMS, NULL);
    ChecksumsUse use = {};
    if (collection->is_trusted && !checksums_load(files, list, export->plan, &use, error) &&
        !error_forgive(error, ERROR_CORRUPT))
        return false;
    g_autoptr(GPtrArray) entries = file_list(files, directory, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const FileEntry *entry = entries->pdata[i];
        PlanFile *file = g_hash_table_lookup(collection->by_name, entry->name);
        if (!file || file->state != PLAN_MISSING)
            continue;
        g_autofree char *from = g_build_filename(directory, entry->name, NULL);
        g_autofree char *to = g_build_filename(export->staging, entry->name, NULL);
        if (!file_rename_strictly(files, from, to, FILE_REPLACE, error))
            return false;
        file->is_started = true;
        if (use.found && file->has_crc && entry->info.size == file->size)
            file->state = PLAN_STAGED;
    }
    return entries != NULL;
}

/* No two shards of a run share a file, so neither do the threads. */
static bool collect_shard(void *context, size_t index, GError **error)
{
    const Collection *collection = context;
    const char *name = ((FileEntry *)collection->entries->pdata[index])->name;
    g_autofree char *shard = g_build_filename(collection->path, name, NULL);
    g_autoptr(GPtrArray) entries = file_list(collection->export->to->files, shard, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const FileEntry *entry = entries->pdata[i];
        g_autofree char *directory = g_build_filename(shard, entry->name, NULL);
        if (g_str_has_prefix(entry->name, SHARD_FILES_PREFIX) && !take_files(collection, directory, error))
            return false;
    }
    return entries != NULL;
}

static bool collect_run(Export *export, GHashTable *by_name, const char *id, bool is_trusted, GError **error)
{
    FileStore *files = export->to->files;
    g_autofree char *runs = staging_runs_path(export->table);
    g_autofree char *path = g_strconcat(runs, "/", id, CLOSED_RUN_SUFFIX, NULL);
    g_autoptr(GPtrArray) entries =
        run_close(&(Run){files, export->table, id}, error) ? file_list(files, path, error) : NULL;
    Collection collection = {export, by_name, path, entries, is_trusted};
    return entries &&
           parallel_run(
               &(Parallel){entries->len, export->workers, collect_shard, NULL, &collection, export_patience(export)},
               error) &&
           file_remove(files, path, error);
}

bool shards_collect(Export *export, const char *trusted_run, GError **error)
{
    if (export->is_flat)
        return true;
    g_autofree char *path = staging_runs_path(export->table);
    g_autoptr(GPtrArray) runs = file_list(export->to->files, path, error);
    if (!runs || runs->len == 0)
        return runs != NULL;
    g_autoptr(GHashTable) by_name = plan_index_by_staging_name(export->plan);
    for (guint i = 0; i < runs->len; i++) {
        const char *name = ((FileEntry *)runs->pdata[i])->name;
        g_autofree char *id = g_strndup(name, strcspn(name, "."));
        if (*id && !collect_run(export, by_name, id, text_equal(id, trusted_run), error))
            return false;
    }
    return true;
}
