/* Publishes an export without letting the target's cleaner take a file.
 *
 * The cleaner deletes an archived file that is old enough and that no manifest names. It reads the finished
 * snapshots first and the working directory second, so a manifest that is renamed from one to the other can escape
 * both readings. Hence two copies: one stands in the working directory from before the first file arrives until
 * after the other is published. */
#include "base/crc32c.h"
#include "base/interrupt.h"
#include "replication/directories.h"
#include "replication/export/checksums.h"
#include "replication/export/export.h"
#include "replication/staging.h"

typedef struct {
    Export *export;
    gint64 began;
} Commit;

/* The list is optional. */
static bool save_manifest(const Export *export, FileStore *files, const char *directory, const GString *list,
                          GError **error)
{
    g_autofree char *path = g_build_filename(directory, CHECKSUMS_FILE, NULL);
    Retry retry = retry_within(export_patience(export));
    while ((list && !file_save(files, path, bytes_of_buffer(list), error)) ||
           !manifest_write(files, directory, export->manifest, error)) {
        if (!retry_again(&retry, error))
            return false;
    }
    return true;
}

static guint32 manifest_crc(const Export *export)
{
    g_autoptr(GByteArray) data = g_byte_array_new();
    wire_put_message(data, export->manifest->data);
    return crc32c_extend(0, bytes_of_array(data));
}

bool export_claim_files(const Export *export, GError **error)
{
    g_autofree char *claim = export->is_flat ? staging_claim_path(export->table, manifest_crc(export)) : NULL;
    return !claim || save_manifest(export, export->to->files, claim, NULL, error);
}

static bool drop_claim(const Export *export, GError **error)
{
    g_autofree char *claim = export->is_flat ? staging_claim_path(export->table, manifest_crc(export)) : NULL;
    return !claim || directory_remove(export->to->files, claim, error);
}

static bool lose(PlanFile *file, GError **error)
{
    if (!error_forgive(error, ERROR_NOT_FOUND))
        return false;
    file->state = PLAN_MISSING;
    file->is_started = file->is_live = false;
    file->staged_size = 0;
    return true;
}

/* The cleaner's grace counts from a file's time, which a rename keeps. So every file's is refreshed. */
static bool place(PlanWork *work, PlanFile *file, GError **error)
{
    const Commit *commit = work->context;
    const Location *to = commit->export->to;
    g_autofree char *name = staging_file_name(file->key);
    g_autofree char *staged = g_build_filename(commit->export->staging, name, NULL);
    g_autofree char *archived = g_build_filename(ARCHIVE_DIRECTORY, file->key, NULL);
    bool moves = file->state == PLAN_STAGED;
    FileAttributes now = {.modified_ms = g_get_real_time() / 1000};
    bool placed =
        (!to->is_live || file->is_live || file_set_attributes(to->files, moves ? staged : archived, &now, error)) &&
        (!moves || file_rename(to->files, staged, archived, FILE_REPLACE, error));
    if (!placed)
        return lose(file, error);
    file->state = PLAN_HELD;
    return true;
}

static bool confirm_placed(PlanWork *work, PlanFile *file, GError **error)
{
    FileInfo info;
    g_autofree char *path = location_find_hfile(((Commit *)work->context)->export->to, file->key, &info, error);
    if (!path)
        return lose(file, error);
    file->modified_ms = info.modified_ms;
    file->state = info.size == file->size ? file->state : PLAN_MISSING;
    return true;
}

static bool for_each_file(Commit *commit, bool (*task)(PlanWork *, PlanFile *, GError **), bool *whole, GError **error)
{
    const Export *export = commit->export;
    PlanWork work = {export->session, export->plan->files, export->workers, NULL, task, commit};
    bool done = plan_work_run(&work, export_patience(export), error);
    *whole = done && plan_total_in(export->plan, PLAN_MISSING).files == 0;
    return done;
}

/* The cleaner knows a snapshot by its directory's time, so the new one is given a later time than any before it. */
static bool write_draft(const Commit *commit, const char *draft, GError **error)
{
    const Export *export = commit->export;
    FileStore *files = export->to->files;
    g_autoptr(GString) list = checksums_format(export->plan, manifest_crc(export));
    g_autofree char *published = layout_snapshot_path(export->name);
    FileInfo old = {};
    if (!file_remove(files, draft, error) || !save_manifest(export, files, draft, list, error))
        return false;
    if (!export->replaces || !export->to->is_live)
        return true;
    if (!file_stat(files, published, &old, error) && !error_forgive(error, ERROR_NOT_FOUND))
        return false;
    return file_set_attributes(
        files, draft, &(FileAttributes){.modified_ms = MAX(g_get_real_time() / 1000, old.modified_ms + 1000)}, error);
}

/* A cleaner that read the finished snapshots just before this one joined them has yet to read the working directory.
 * That matters once the files are older than its grace, so the longer the commit took, the longer it is waited for. */
static bool outwait_cleaner(const Commit *commit, gint64 published, GError **error)
{
    gint64 end = published + MIN((published - commit->began - G_TIME_SPAN_SECOND) / 2, 30 * G_TIME_SPAN_SECOND);
    return end <= g_get_monotonic_time() || interrupt_sleep(end - g_get_monotonic_time(), error);
}

/* The old snapshot is only set aside, and comes back if the new one does not stand. */
static bool publish(Commit *commit, Job *job, bool *whole, GError **error)
{
    const Export *export = commit->export;
    FileStore *files = export->to->files;
    g_autofree char *draft = staging_draft_path(export->table);
    g_autofree char *aside = staging_replaced_path(export->table);
    g_autofree char *published = layout_snapshot_path(export->name);
    /* Without a rename, only a lease keeps the exports of two tables from mixing their files under one name. */
    g_autoptr(Lease) name = export->is_flat ? lease_take(files, published, job_id(job), error) : NULL;
    if ((export->is_flat && !name) || !write_draft(commit, draft, error) ||
        (export->replaces && (!directory_remove(files, aside, error) ||
                              !job_step(job, "publish", undo_put_back_snapshot(export->table, export->name), error))))
        return false;
    g_auto(Shield) shield = shield_raise();
    if ((export->replaces && !directory_move(files, published, aside, error)) ||
        !directory_move(files, draft, published, error))
        return false;
    if (!export->to->is_live) {
        g_autofree char *trashed = g_build_filename(TRASH_DIRECTORY, job_id(job), NULL);
        return drop_claim(export, error) &&
               (!export->overwrite || !export->replaces || directory_move(files, aside, trashed, error));
    }
    gint64 now = g_get_monotonic_time();
    if (for_each_file(commit, confirm_placed, whole, error) && *whole && outwait_cleaner(commit, now, error))
        return true;
    g_autoptr(GError) problem = NULL;
    if (!directory_move(files, published, draft, &problem))
        error_set(error, ERROR_UNKNOWN, "Snapshot %s in %s may not be whole, and cannot be withdrawn: %s", export->name,
                  export->to->name, problem->message);
    return !*error;
}

bool export_commit(Export *export, Job *job, bool *done, GError **error)
{
    Commit commit = {export, g_get_monotonic_time()};

    size_t depth = job_undo_depth(job);
    g_autofree char *working_path = NULL;
    FileStore *working = staging_working_copy(export->to, job_id(job), &working_path);
    if (!job_step(job, "commit", export->to->is_live ? undo_remove_working_copy(job_id(job)) : NULL, error) ||
        (export->to->is_live && !save_manifest(export, working, working_path, NULL, error)))
        return false;
    return for_each_file(&commit, place, done, error) &&
           (!*done || for_each_file(&commit, confirm_placed, done, error)) &&
           (!*done || publish(&commit, job, done, error)) && job_unwind(job, depth, error);
}
