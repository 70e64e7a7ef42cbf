#include "replication/export/verify.h"

#include "hbase/hfile_search.h"
#include "replication/export/checksums.h"

enum { FAULTS_NAMED = 3 };

/* SFTP gives whole seconds, and one directory may be seen both that way and locally. */
static bool is_same_time(gint64 a, gint64 b)
{
    return a == b || (a / 1000 == b / 1000 && (a % 1000 == 0 || b % 1000 == 0));
}

/* Turns an error into a verdict, if it is the file that is at fault. */
static bool blame_file(Verdict *verdict, GError **error)
{
    *verdict = error_is(*error, ERROR_NOT_FOUND) ? VERDICT_MISSING : VERDICT_DAMAGED;
    return error_forgive(error, ERROR_CORRUPT) || error_forgive(error, ERROR_NOT_FOUND);
}

static bool judge_contents(const Inspection *inspection, PlanFile *file, const FileInfo *info, Verdict *verdict,
                           GError **error)
{
    FileStore *files = inspection->location->files;
    bool has_blocks = file_store_can(files, FILE_CAN_CHECKSUM) && !file_store_can(files, FILE_IS_FLAT);
    /* Reading a whole backup every night is what DEEP is for. Otherwise, a file that is untouched keeps its checksum,
     * though one in HDFS may have lost a block, which opening it shows. */
    if (!inspection->deep && file->has_crc && is_same_time(info->modified_ms, file->modified_ms)) {
        g_autoptr(FileReader) reader = has_blocks ? hfile_open(files, file->key, 0, error) : NULL;
        *verdict = VERDICT_GOOD;
        return !*error || blame_file(verdict, error);
    }
    if (!file->has_crc && inspection->source) {
        if (!hfile_checksum(inspection->source->files, file->key, false, &file->crc, error))
            return false;
        file->has_crc = true;
    }
    *verdict = VERDICT_UNCHECKED;
    if (!file->has_crc && !(inspection->deep && has_blocks))
        return true;
    guint32 crc;
    if (!hfile_checksum(files, file->key, inspection->deep, &crc, error))
        return blame_file(verdict, error);
    /* With no checksum of ours, reading from HDFS has still checked each packet against its own. */
    *verdict = !file->has_crc || crc == file->crc ? VERDICT_GOOD : VERDICT_DAMAGED;
    return true;
}

bool verify_file(const Inspection *inspection, PlanFile *file, Verdict *verdict, GError **error)
{
    FileInfo info;
    g_autofree char *path = location_find_hfile(inspection->location, file->key, &info, error);
    *verdict = path ? VERDICT_WRONG_SIZE : VERDICT_MISSING;
    file->is_live = path && !g_str_has_prefix(path, ARCHIVE_DIRECTORY);
    if (!path)
        return error_forgive(error, ERROR_NOT_FOUND);
    if (info.size == file->size && !judge_contents(inspection, file, &info, verdict, error))
        return false;
    file->modified_ms = info.modified_ms;
    return true;
}

typedef struct {
    Inspection inspection;
    GMutex lock;
    size_t faults, unchecked;
    GString *named;
} Tally;

static bool tally_file(PlanWork *work, PlanFile *file, GError **error)
{
    static const char *const faults[] = {
        [VERDICT_MISSING] = "is missing",
        [VERDICT_WRONG_SIZE] = "has the wrong size",
        [VERDICT_DAMAGED] = "has the wrong contents",
    };
    Tally *tally = work->context;
    Verdict verdict;
    if (!verify_file(&tally->inspection, file, &verdict, error))
        return false;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tally->lock);
    tally->unchecked += verdict == VERDICT_UNCHECKED;
    if (faults[verdict] && tally->faults++ < FAULTS_NAMED)
        g_string_append_printf(tally->named, "%s%s %s", tally->faults > 1 ? "; " : "", file->key, faults[verdict]);
    return true;
}

json_t *verify_run(Session *session, const json_t *args, GError **error)
{
    const char *name = json_text(args, "name");
    Location *location = location_find(session, json_text(args, "at"), error);
    g_autoptr(Manifest) manifest = location ? manifest_read(location->files, name, error) : NULL;
    if (!manifest)
        return NULL;
    if (manifest_cover(manifest) == COVER_HOLE)
        return fail_null(error, ERROR_CORRUPT, "The regions of snapshot %s do not cover all keys.", name);
    g_autoptr(Plan) plan = plan_new(manifest);
    if (!plan_fill_sizes(plan, location, error) ||
        !checksums_read_own(location->files, name, manifest, plan, true, error))
        return NULL;

    g_autoptr(GString) named = g_string_new(NULL);
    Tally tally = {.inspection = {location, json_flag(args, "deep")}, .named = named};
    g_mutex_init(&tally.lock);
    PlanWork work = {session,     plan->files, (unsigned)json_int_or(args, "workers", DEFAULT_WORKERS),
                     "Verifying", tally_file,  &tally};
    bool looked = plan_work_run(&work, file_store_timeout(location->files), error);
    g_mutex_clear(&tally.lock);
    if (!looked)
        return NULL;
    PlanTotal total = plan_total(plan);
    if (tally.faults > 0)
        return fail_null(error, ERROR_CORRUPT,
                         "Snapshot %s in %s has faults in %zu of %zu files: %s. To mend it, export it again with "
                         "OVERWRITE and DEEP.",
                         name, location->name, tally.faults, total.files, named->str);
    return json_pack("{ss ss sI sI sb sI}", "snapshot", name, "at", location->name, "files", (json_int_t)total.files,
                     "bytes", (json_int_t)total.bytes, "deep", tally.inspection.deep, "files_checked_by_size_only",
                     (json_int_t)tally.unchecked);
}
