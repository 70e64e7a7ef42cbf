#include "replication/catalog.h"

#include "base/text.h"
#include "hbase/dependents.h"
#include "hbase/hfile_search.h"
#include "replication/directories.h"
#include "replication/export/plan.h"
#include "replication/journal.h"
#include "replication/lease.h"

static bool is_snapshot(const FileEntry *entry)
{
    return entry->info.is_directory && entry->name[0] != '.';
}

/* After a failure to read a directory: clears the error if no snapshot stands there, as on a flat store none may. */
static bool forgive_absent(FileStore *files, GError **error)
{
    return file_store_can(files, FILE_IS_FLAT) && error_forgive(error, ERROR_NOT_FOUND);
}

json_t *catalog_list(const Session *session, const Location *location, GError **error)
{
    FileInfo root;
    g_autoptr(GPtrArray) entries =
        file_stat(location->files, "", &root, error) ? file_list(location->files, SNAPSHOTS_DIRECTORY, error) : NULL;
    json_auto_t *snapshots = json_array();
    for (guint i = 0; entries && i < entries->len; i++) {
        const FileEntry *entry = entries->pdata[i];
        if (!is_snapshot(entry))
            continue;
        g_autofree char *directory = layout_snapshot_path(entry->name);
        pb_auto Pb__SnapshotDescription *description = manifest_read_description(location->files, directory, error);
        if (forgive_absent(location->files, error))
            continue;
        if (!description && !error_is(*error, ERROR_CORRUPT) && !error_is(*error, ERROR_NOT_FOUND))
            return NULL;
        if (!description) {
            session_notice(session, "%s cannot be read: %s", directory, (*error)->message);
            g_clear_error(error);
            continue;
        }
        json_t *summary = manifest_describe(description);
        json_object_set_new(summary, "name", json_valid_string(entry->name));
        json_array_append_new(snapshots, summary);
    }
    return entries ? json_incref(snapshots) : NULL;
}

static void mark_held(void *plan, const ManifestEntry *entry)
{
    PlanFile *file = g_hash_table_lookup(((Plan *)plan)->by_key, entry->key);
    if (file)
        file->state = PLAN_HELD;
}

/* Marks as held the files that other snapshots name, counting those that ExportSnapshot is still writing. */
static bool mark_shared(const Location *location, const char *except, Plan *plan, GError **error)
{
    static const char *const directories[] = {WORKING_DIRECTORY, SNAPSHOTS_DIRECTORY};
    for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
        g_autoptr(GPtrArray) entries = file_list(location->files, directories[i], error);
        for (guint j = 0; entries && j < entries->len; j++) {
            const FileEntry *entry = entries->pdata[j];
            g_autofree char *directory = g_build_filename(directories[i], entry->name, NULL);
            if (!is_snapshot(entry) || text_equal(directory, except))
                continue;
            g_autoptr(Manifest) other = manifest_read_directory(location->files, directory, error);
            if (other)
                manifest_visit(other, mark_held, plan);
            else if (i > 0 ? !forgive_absent(location->files, error)
                           : !(error_forgive(error, ERROR_NOT_FOUND) || error_forgive(error, ERROR_CORRUPT)))
                break;
        }
        if (*error) {
            g_prefix_error(error, "Cannot tell which files the other snapshots need: ");
            return false;
        }
    }
    return true;
}

/* A table holds a file that lies in its own directory, or that has back-references from its links. */
static bool mark_if_in_table(PlanWork *work, PlanFile *file, GError **error)
{
    const Location *location = work->context;
    if (file->state == PLAN_HELD)
        return true;
    FileInfo info;
    g_autofree char *path = location_find_hfile(location, file->key, &info, error);
    g_autofree char *links = hfile_links_path(file->key);
    g_autoptr(GPtrArray) linked = path ? file_list(location->files, links, error) : NULL;
    if (linked && (linked->len > 0 || !g_str_has_prefix(path, ARCHIVE_DIRECTORY)))
        file->state = PLAN_HELD;
    return linked != NULL;
}

json_t *catalog_describe(const Session *session, const Location *location, const char *snapshot, GError **error)
{
    g_autofree char *directory = layout_snapshot_path(snapshot);
    g_autoptr(Manifest) manifest = manifest_read_directory(location->files, directory, error);
    if (!manifest)
        return NULL;
    g_autoptr(Plan) plan = plan_new(manifest);
    PlanWork work = {session, plan->files, DEFAULT_WORKERS, NULL, mark_if_in_table, (void *)location};
    if (!plan_fill_sizes(plan, location, error) || !mark_shared(location, directory, plan, error) ||
        (location->is_live && !plan_work_run(&work, file_store_timeout(location->files), error)))
        return NULL;
    PlanTotal total = plan_total(plan);
    json_t *result = manifest_describe(manifest->description);
    json_object_update_new(result, json_pack("{ss sI sI sI sI}", "at", location->name, "regions",
                                             (json_int_t)manifest->data->n_region_manifests, "files",
                                             (json_int_t)total.files, "bytes", (json_int_t)total.bytes,
                                             "exclusive_bytes", (json_int_t)plan_total_in(plan, PLAN_MISSING).bytes));
    return result;
}

/* Hadoop's local file system keeps a .NAME.crc beside each file that it writes. */
static bool free_file(PlanWork *work, PlanFile *file, GError **error)
{
    FileStore *files = work->context;
    g_autofree char *path = g_build_filename(ARCHIVE_DIRECTORY, file->key, NULL);
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *sums = g_strdup_printf("%s/.%s.crc", directory, path + strlen(directory) + 1);
    return file->state == PLAN_HELD || (file_remove(files, path, error) &&
                                        (file_store_can(files, FILE_IS_FLAT) || file_remove(files, sums, error)));
}

/* Removes the family, region, table and namespace directories that have become empty, deepest first. */
static bool prune_directories(FileStore *files, const Plan *plan, GError **error)
{
    for (int level = 1; level <= 4; level++) {
        g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (guint i = 0; i < plan->files->len; i++) {
            const PlanFile *file = plan->files->pdata[i];
            g_autofree char *path = g_build_filename(ARCHIVE_DIRECTORY, file->key, NULL);
            for (int up = 0; up < level; up++)
                *strrchr(path, '/') = '\0';
            if (file->state == PLAN_HELD || !g_hash_table_add(seen, g_strdup(path)))
                continue;
            g_autoptr(GPtrArray) entries = file_list(files, path, error);
            if (!entries || (entries->len == 0 && !file_remove(files, path, error)))
                return false;
        }
    }
    return true;
}

static bool free_files_of(const Session *session, const Location *location, const char *directory, PlanTotal *freed,
                          GError **error)
{
    g_autoptr(Manifest) manifest = manifest_read_directory(location->files, directory, error);
    if (!manifest && !error_forgive(error, ERROR_CORRUPT) && !error_forgive(error, ERROR_NOT_FOUND))
        return false;
    if (manifest) {
        g_autoptr(Plan) plan = plan_new(manifest);
        PlanWork work = {session, plan->files, DEFAULT_WORKERS, NULL, free_file, location->files};
        if (!mark_shared(location, NULL, plan, error) ||
            !plan_work_run(&work, file_store_timeout(location->files), error) ||
            (!file_store_can(location->files, FILE_IS_FLAT) && !prune_directories(location->files, plan, error)))
            return false;
        PlanTotal unneeded = plan_total_in(plan, PLAN_MISSING);
        *freed = (PlanTotal){freed->files + unneeded.files, freed->bytes + unneeded.bytes};
    }
    return file_remove(location->files, directory, error);
}

static bool empty_trash(const Session *session, const Location *location, PlanTotal *freed, GError **error)
{
    g_autoptr(GPtrArray) entries = file_list(location->files, TRASH_DIRECTORY, error);
    for (guint i = 0; entries && i < entries->len && !*error; i++) {
        g_autofree char *path = g_build_filename(TRASH_DIRECTORY, ((FileEntry *)entries->pdata[i])->name, NULL);
        free_files_of(session, location, path, freed, error);
    }
    return !*error;
}

/* The lease covers the whole location, since an export of any table may be counting on a file that it found there. */
static Lease *take_location(Location *location, const char *id, GError **error)
{
    return location_adopt(location, &(FileAttributes){}, 0700, error) ? lease_take(location->files, NULL, id, error)
                                                                      : NULL;
}

static bool delete_and_free(const Session *session, Location *location, const char *directory, PlanTotal *freed,
                            GError **error)
{
    g_autofree char *id = journal_new_id();
    g_autofree char *trashed = g_build_filename(TRASH_DIRECTORY, id, NULL);
    g_autoptr(Lease) lease = take_location(location, id, error);
    if (!lease || !directory_move(location->files, directory, trashed, error))
        return false;
    if (!empty_trash(session, location, freed, error))
        error_append(error, "The snapshot is deleted, and the next delete there will free its files.");
    return !*error;
}

void catalog_free_cancelled(const Session *session, Location *location)
{
    if (!file_store_can(location->files, FILE_IS_FLAT) || location->is_live || location->is_state)
        return;
    g_autoptr(GError) problem = NULL;
    g_autofree char *id = journal_new_id();
    g_autoptr(Lease) lease = take_location(location, id, &problem);
    if (!lease || !empty_trash(session, location, &(PlanTotal){}, &problem))
        session_notice(session, "The files that it had sent stay until the next delete_snapshot there: %s",
                       problem->message);
}

static bool delete_from_root(const Location *location, const char *directory, GError **error)
{
    g_autoptr(Manifest) manifest = manifest_read_directory(location->files, directory, error);
    json_auto_t *tables = manifest ? dependents_find(location->files, manifest, error) : NULL;
    return tables && dependents_check_none(tables, manifest->description->name, error) &&
           directory_remove(location->files, directory, error);
}

json_t *catalog_delete(const Session *session, Location *location, const char *snapshot, GError **error)
{
    g_autofree char *directory = layout_snapshot_path(snapshot);
    bool exists;
    if (!location_check_unprotected(session, location, error) ||
        !directory_stands(location->files, directory, &exists, error))
        return NULL;
    if (!exists)
        return fail_null(error, ERROR_NOT_FOUND, "Unknown snapshot %s! It is not in %s.", snapshot, location->name);
    PlanTotal freed = {};
    if (session->plan)
        session_plan(session, "Delete snapshot %s in %s%s.", snapshot, location->name,
                     location->is_live ? "" : ", and the files that no other snapshot there needs");
    else if (location->is_live ? !delete_from_root(location, directory, error)
                               : !delete_and_free(session, location, directory, &freed, error))
        return NULL;
    return json_pack("{sI sI}", "files_freed", (json_int_t)freed.files, "bytes_freed", (json_int_t)freed.bytes);
}
