/* The workers: each sends whole files to their staging names, from where an earlier attempt stopped.
 * On a flat store the file goes to its place, and the staging name is that of a note on its upload. */
#include "base/crc32c.h"
#include "base/interrupt.h"
#include "hbase/hfile_search.h"
#include "replication/export/export.h"
#include "replication/staging.h"

enum { CHUNK_SIZE = 1 << 20, SMALLEST_CHUNK = 64 << 10 };

typedef struct {
    Export *export;
    size_t chunk_size;
    GAsyncQueue *chunks; /* one for each worker, so that buffers are not made anew for every file */
    _Atomic guint64 bytes_sent;

    GMutex lock;
    gint64 next_turn; /* when the bytes let through so far will have been paid for */
} Transfer;

typedef struct {
    PlanWork *work;
    Transfer *transfer;
    PlanFile *file;
    const char *staged, *path;
    guint64 resumed_at, offset;
    guint32 crc; /* of the bytes before the offset */
} Attempt;

static bool wait_for_bandwidth(Transfer *transfer, size_t bytes, GError **error)
{
    guint64 rate = transfer->export->bytes_per_second;
    if (!rate)
        return true;
    gint64 now = g_get_monotonic_time();
    g_mutex_lock(&transfer->lock);
    /* A little credit lets the workers make up for the time that they spend between files. */
    transfer->next_turn =
        MAX(transfer->next_turn, now - G_TIME_SPAN_SECOND / 10) + (gint64)(bytes * G_TIME_SPAN_SECOND / rate);
    gint64 wait = transfer->next_turn - now;
    g_mutex_unlock(&transfer->lock);
    return interrupt_sleep(wait, error);
}

static void resume_from(Attempt *attempt, guint64 offset, guint32 crc)
{
    attempt->resumed_at = attempt->offset = offset;
    attempt->crc = crc;
    attempt->work->bytes_done += offset;
    attempt->work->bytes_skipped += offset;
}

/* A staged part that cannot be used is no fault: the file starts again. */
static bool find_resume_point(Attempt *attempt, GError **error)
{
    FileStore *files = attempt->transfer->export->to->files;
    FileInfo info;
    if (!file_settle(files, attempt->path, error) || !file_stat(files, attempt->path, &info, error))
        return error_forgive(error, ERROR_NOT_FOUND) || error_forgive(error, ERROR_CORRUPT);
    guint32 crc;
    if (info.size > attempt->file->size)
        return true;
    if (!(attempt->transfer->export->deep ? file_checksum_deep : file_checksum)(files, attempt->path, &crc, error))
        return !error_is(*error, ERROR_INTERRUPTED) && error_forgive(error, (ErrorKind)(*error)->code);
    resume_from(attempt, info.size, crc);
    return true;
}

static bool pump(Attempt *attempt, FileReader *reader, FileWriter *writer, FileChunk *chunk, GError **error)
{
    Transfer *transfer = attempt->transfer;
    while (file_read(reader, transfer->chunk_size, chunk, error)) {
        size_t size = chunk->data->len;
        if (attempt->offset + size > attempt->file->size || (size == 0 && attempt->offset < attempt->file->size))
            return fail(error, ERROR_CORRUPT, "The file %s in %s does not have the size that the manifest gives.",
                        attempt->file->key, transfer->export->from->name);
        if (size == 0)
            return true;
        attempt->crc = crc32c_extend(attempt->crc, bytes_of_array(chunk->data));
        if (!wait_for_bandwidth(transfer, size, error) || !file_write(writer, chunk, error))
            return false;
        attempt->offset += size;
        attempt->work->bytes_done += size;
        transfer->bytes_sent += size;
    }
    return false;
}

static bool blame_source(const Attempt *attempt, GError **error)
{
    if (error_is(*error, ERROR_NOT_FOUND))
        error_set(error, ERROR_CORRUPT, "%s no longer has the file %s. Was the snapshot deleted?",
                  attempt->transfer->export->from->name, attempt->file->key);
    return false;
}

static bool learn_crc(const Attempt *attempt, GError **error)
{
    PlanFile *file = attempt->file;
    file->has_crc =
        file->has_crc || hfile_checksum(attempt->transfer->export->from->files, file->key, false, &file->crc, error);
    return file->has_crc || blame_source(attempt, error);
}

/* The reader has checked what it read. That leaves a part from an earlier attempt, and a source that has rotted since
 * its list was made. */
static bool check_sent(const Attempt *attempt, GError **error)
{
    PlanFile *file = attempt->file;
    if (attempt->resumed_at > 0 && !learn_crc(attempt, error))
        return false;
    if (file->has_crc && file->crc != attempt->crc)
        return fail(error, ERROR_CORRUPT, "The file %s in %s does not match its checksum.", file->key,
                    attempt->transfer->export->from->name);
    file->has_crc = true;
    file->crc = attempt->crc;
    return true;
}

/* An upload in parts can record its checksum only as it begins. That is asked for where it costs little. */
static FileWriter *open_upload(Attempt *attempt, GError **error)
{
    const Export *export = attempt->transfer->export;
    PlanFile *file = attempt->file;
    if (file->size > CHUNK_SIZE && file_store_can(export->from->files, FILE_CAN_CHECKSUM) && !learn_crc(attempt, error))
        return NULL;
    FileUpload upload = {attempt->staged, file->size, file->has_crc ? &file->crc : NULL, file->is_started};
    FileWriter *writer = file_upload(export->to->files, attempt->path, &upload, error);
    resume_from(attempt, upload.kept, upload.kept_crc);
    return writer;
}

static FileWriter *open_staged(const Attempt *attempt, GError **error)
{
    FileStore *files = attempt->transfer->export->to->files;
    return (attempt->offset ? file_append : file_create_strictly)(files, attempt->path, error);
}

static bool send_rest(Attempt *attempt, GError **error)
{
    const Export *export = attempt->transfer->export;
    g_autoptr(FileWriter) writer = export->is_flat ? open_upload(attempt, error) : open_staged(attempt, error);
    if (!writer)
        return false;
    attempt->file->is_started = true;
    g_autoptr(FileReader) reader = hfile_open(export->from->files, attempt->file->key, attempt->offset, error);
    if (!reader)
        return blame_source(attempt, error);
    file_prefer_host(writer, attempt->file->host);
    FileChunk *chunk = g_async_queue_pop(attempt->transfer->chunks);
    bool sent = pump(attempt, reader, writer, chunk, error);
    g_async_queue_push_front(attempt->transfer->chunks, chunk);
    return sent && check_sent(attempt, error) && file_finish(writer, error);
}

/* The writer has had each piece confirmed, so only DEEP reads the copy back. */
static bool check_stored(const Attempt *attempt, GError **error)
{
    const Export *export = attempt->transfer->export;
    guint32 stored = attempt->crc;
    if (export->deep && !file_checksum_deep(export->to->files, attempt->path, &stored, error) &&
        !error_is(*error, ERROR_CORRUPT))
        return false;
    if (!*error && stored == attempt->crc)
        return true;
    g_autoptr(GError) ignored = NULL;
    file_remove(export->to->files, attempt->path, &ignored);
    return fail(error, ERROR_CORRUPT, "The copy of %s in %s differs from what was sent.", attempt->file->key,
                export->to->name);
}

/* Over a long link, the commit would spend most of its time on these round trips, which here overlap with other
 * workers' bytes. A cluster's cleaner would remove the directories again. */
static bool prepare_place(const Export *export, const PlanFile *file, GError **error)
{
    g_autofree char *store = g_path_get_dirname(file->key);
    g_autofree char *path = g_build_filename(ARCHIVE_DIRECTORY, store, NULL);
    return export->to->is_live || export->is_shard || file_make_directories(export->to->files, path, error);
}

static bool send_file(PlanWork *work, PlanFile *file, GError **error)
{
    Transfer *transfer = work->context;
    g_autofree char *name = staging_file_name(file->key);
    g_autofree char *staged = g_build_filename(transfer->export->staging, name, NULL);
    g_autofree char *archived = g_build_filename(ARCHIVE_DIRECTORY, file->key, NULL);
    bool is_flat = transfer->export->is_flat;
    Attempt attempt = {work, transfer, file, staged, is_flat ? archived : staged};
    if (file->is_started && !is_flat && !find_resume_point(&attempt, error))
        return false;
    bool is_whole = attempt.resumed_at > 0 && attempt.resumed_at == file->size;
    if ((is_whole ? check_sent(&attempt, error) : send_rest(&attempt, error)) && check_stored(&attempt, error) &&
        prepare_place(transfer->export, file, error)) {
        file->state = is_flat ? PLAN_HELD : PLAN_STAGED;
        return true;
    }
    work->bytes_done -= attempt.offset;
    work->bytes_skipped -= attempt.resumed_at;
    /* The fault may lie in the part that was kept, so only a copy from the start can blame the source. */
    if (error_is(*error, ERROR_CORRUPT) && attempt.resumed_at > 0) {
        file->is_started = false;
        (*error)->code = ERROR_BUSY;
    }
    return false;
}

static void free_chunk(void *chunk)
{
    file_chunk_clear(chunk);
    g_free(chunk);
}

bool export_transfer(Export *export, GError **error)
{
    g_autoptr(GPtrArray) missing = export_list_missing(export);
    plan_sort_for_sending(missing);
    g_autoptr(GAsyncQueue) chunks = g_async_queue_new_full(free_chunk);
    for (unsigned i = 0; i < export->workers; i++) {
        FileChunk chunk = file_chunk_new();
        g_async_queue_push(chunks, g_memdup2(&chunk, sizeof chunk));
    }
    /* Under a low limit, smaller chunks keep every connection from falling idle. */
    size_t share = export->bytes_per_second ? export->bytes_per_second / 4 / MAX(export->workers, 1) : CHUNK_SIZE;
    Transfer transfer = {export, CLAMP(share, SMALLEST_CHUNK, CHUNK_SIZE) / SMALLEST_CHUNK * SMALLEST_CHUNK, chunks};
    g_mutex_init(&transfer.lock);
    PlanWork work = {export->session, missing, export->workers, "Copying", send_file, &transfer, .counts_bytes = true};
    bool sent = (export->is_shard || file_make_directories(export->to->files, export->staging, error)) &&
                plan_work_run(&work, export_patience(export), error);
    g_mutex_clear(&transfer.lock);
    export->sent = (PlanTotal){export->sent.files + missing->len, export->sent.bytes + transfer.bytes_sent};
    return sent;
}
