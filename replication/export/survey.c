/* What the target holds already. */
#include "base/text.h"
#include "hbase/dependents.h"
#include "replication/directories.h"
#include "replication/export/checksums.h"
#include "replication/export/export.h"
#include "replication/export/verify.h"
#include "replication/locality/locality.h"

static bool is_same_message(const void *a, const void *b)
{
    g_autoptr(GByteArray) first = g_byte_array_new();
    g_autoptr(GByteArray) second = g_byte_array_new();
    wire_put_message(first, a);
    wire_put_message(second, b);
    return bytes_compare(bytes_of_array(first), bytes_of_array(second)) == 0;
}

static bool check_replaceable(const Export *export, const Manifest *theirs, GError **error)
{
    if (!export->overwrite)
        return fail(error, ERROR_EXISTS, "%s has another snapshot called %s. Choose a TARGET name, or OVERWRITE it.",
                    export->to->name, export->name);
    json_auto_t *tables =
        theirs && export->to->is_live ? dependents_find(export->to->files, theirs, error) : json_array();
    return tables && dependents_check_none(tables, export->name, error);
}

bool export_check_name(Export *export, GError **error)
{
    FileStore *files = export->to->files;
    g_autofree char *directory = layout_snapshot_path(export->name);
    export->is_published = false;
    if (!directory_stands(files, directory, &export->replaces, error) || !export->replaces)
        return !*error;
    g_autoptr(Manifest) theirs = manifest_read(files, export->name, error);
    if (!theirs && !error_forgive(error, ERROR_CORRUPT) && !error_forgive(error, ERROR_NOT_FOUND))
        return false;
    const Manifest *ours = export->manifest;
    bool same = theirs && theirs->description->creation_time == ours->description->creation_time &&
                is_same_message(theirs->data, ours->data);
    if (!same)
        return check_replaceable(export, theirs, error);
    /* Publishing the same snapshot again loses nothing, and brings its TTL and its list up to date. */
    ChecksumsUse use = {.with_times = true};
    if (!checksums_read(files, export->name, export->plan, &use, error) && !error_forgive(error, ERROR_CORRUPT))
        return false;
    export->is_published =
        use.found && use.manifest_crc == theirs->stored_crc && is_same_message(theirs->description, ours->description);
    export->overwrite = false;
    return true;
}

/* Adds NAMESPACE/TABLE/REGION for each region of the table that has a directory at the target. */
static bool list_regions(const Location *to, const char *table_path, GHashTable *regions, GError **error)
{
    static const char *const trees[] = {ARCHIVE_DIRECTORY, LIVE_DIRECTORY, MOB_DIRECTORY};
    for (size_t i = 0; i < (to->is_live ? G_N_ELEMENTS(trees) : 1); i++) {
        g_autofree char *path = g_build_filename(trees[i], table_path, NULL);
        g_autoptr(GPtrArray) entries = file_list(to->files, path, error);
        if (!entries)
            return false;
        for (guint j = 0; j < entries->len; j++)
            g_hash_table_add(regions, g_build_filename(table_path, ((FileEntry *)entries->pdata[j])->name, NULL));
    }
    return true;
}

/* The files that are worth looking for. On a first copy, a few listings show that there are none. */
static GPtrArray *find_candidates(const Export *export, GError **error)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (guint i = 0; i < export->plan->files->len; i++) {
        PlanFile *file = export->plan->files->pdata[i];
        g_autofree char *store = g_path_get_dirname(file->key);
        g_autofree char *region = g_path_get_dirname(store);
        g_autofree char *table = g_path_get_dirname(region);
        if (g_hash_table_add(known, g_strdup(table)) && !list_regions(export->to, table, known, error))
            return NULL;
        if (g_hash_table_contains(known, region))
            g_ptr_array_add(candidates, file);
    }
    return g_steal_pointer(&candidates);
}

static int compare_newest_first(const void *a, const void *b)
{
    gint64 first = (*(FileEntry *const *)a)->info.modified_ms;
    gint64 second = (*(FileEntry *const *)b)->info.modified_ms;
    return (first < second) - (first > second);
}

/* On a flat store a directory has no time, so its list's stands in. */
static void take_time_of_list(FileStore *files, FileEntry *entry)
{
    g_autofree char *path = g_build_filename(SNAPSHOTS_DIRECTORY, entry->name, CHECKSUMS_FILE, NULL);
    g_autoptr(GError) missing = NULL;
    FileInfo info;
    entry->info.modified_ms = file_stat(files, path, &info, &missing) ? info.modified_ms : 0;
}

/* The lists of the last few snapshots vouch for what they share with this one. */
static bool read_earlier_lists(const Export *export, GError **error)
{
    enum { LISTS_READ = 4 };
    g_autoptr(GPtrArray) entries = file_list(export->to->files, SNAPSHOTS_DIRECTORY, error);
    if (!entries)
        return false;
    for (guint i = 0; export->is_flat && i < entries->len; i++)
        take_time_of_list(export->to->files, entries->pdata[i]);
    g_ptr_array_sort(entries, compare_newest_first);
    for (guint i = 0, read = 0; i < entries->len && read < LISTS_READ; i++) {
        const char *name = ((FileEntry *)entries->pdata[i])->name;
        g_autofree char *directory = layout_snapshot_path(name);
        g_autoptr(GError) unusable = NULL;
        pb_auto Pb__SnapshotDescription *description =
            manifest_read_description(export->to->files, directory, &unusable);
        ChecksumsUse use = {.with_times = true};
        if (description && text_equal(description->table, export->table))
            checksums_read(export->to->files, name, export->plan, &use, &unusable);
        read += use.found;
    }
    return true;
}

static bool look_at(PlanWork *work, PlanFile *file, GError **error)
{
    const Export *export = work->context;
    Inspection inspection = {export->to, export->deep, export->from == export->to ? NULL : export->from};
    Verdict verdict;
    if (!verify_file(&inspection, file, &verdict, error))
        return false;
    if (verdict == VERDICT_GOOD || verdict == VERDICT_UNCHECKED)
        file->state = PLAN_HELD;
    else if (file->is_live)
        return fail(error, ERROR_CORRUPT,
                    "A table in %s has a file %s that differs from the snapshot's. Move that table away first.",
                    export->to->name, file->key);
    return true;
}

bool export_find_started(const Export *export, GError **error)
{
    g_autoptr(GPtrArray) entries = file_list(export->to->files, export->staging, error);
    if (!entries || entries->len == 0)
        return entries != NULL;
    g_autoptr(GHashTable) by_name = plan_index_by_staging_name(export->plan);
    for (guint i = 0; i < entries->len; i++) {
        const FileEntry *entry = entries->pdata[i];
        PlanFile *file = g_hash_table_lookup(by_name, entry->name);
        if (file) {
            file->is_started = true;
            file->staged_size = MIN(entry->info.size, file->size);
        }
    }
    return true;
}

static bool check_room(const Export *export, GError **error)
{
    guint64 needed = plan_bytes_left(export->plan->files);
    guint64 space = G_MAXUINT64;
    /* In a dry run, the directory may not exist yet. */
    if (needed > 0 && !file_store_free_space(export->to->files, &space, error) &&
        !error_forgive(error, ERROR_NOT_FOUND))
        return false;
    g_autofree char *wanted = text_of_size(needed);
    g_autofree char *free = text_of_size(space);
    return needed <= space ||
           fail(error, ERROR_NO_SPACE, "%s has room for %s, and the copy needs %s.", export->to->name, free, wanted);
}

bool export_survey(Export *export, GError **error)
{
    g_autoptr(GPtrArray) candidates = find_candidates(export, error);
    if (!candidates)
        return false;
    bool lists_help = candidates->len > 0 && !export->is_published;
    PlanWork work = {export->session, candidates, export->workers, "Comparing", look_at, export};
    return (!lists_help || read_earlier_lists(export, error)) && plan_work_run(&work, export_patience(export), error) &&
           export_find_started(export, error) && check_room(export, error);
}

GPtrArray *export_list_missing(const Export *export)
{
    /* An export needs no master, and the locality command can make up for this. */
    g_autoptr(GError) unplaced = NULL;
    if (export->to->cluster && file_store_can(export->to->files, FILE_CAN_LOCATE))
        locality_choose_hosts(export->to, export->manifest, export->plan, &unplaced);
    GPtrArray *missing = g_ptr_array_new();
    for (guint i = 0; i < export->plan->files->len; i++) {
        PlanFile *file = export->plan->files->pdata[i];
        if (file->state == PLAN_MISSING)
            g_ptr_array_add(missing, file);
    }
    return missing;
}
