/* Gathers a part at a time in memory, so that any request can be repeated. A file of one part is a plain PUT. */
#include "base/crc32c.h"
#include "base/interrupt.h"
#include "files/s3/multipart.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

/* Beside its part, each writer is charged for the buffers of its caller and its connection. */
enum { MAX_BUFFERED = 120 << 20, OTHER_BUFFERS = 2 << 20, NOTE_SECONDS = 2 };

typedef struct {
    FileWriter base;
    S3Store *store;
    char *path;
    char *note;   /* NULL if nobody will go on with it */
    guint64 size; /* 0 if it is not known */
    json_t *upload;
    Bytes part;
    size_t capacity;
    size_t reserved; /* of the store's `buffered` */
    gint64 next_note;
    bool is_finished;
} Writer;

static Writer *writer_new(FileStore *store, const char *path, guint64 size, const char *crc)
{
    Writer *writer = g_new(Writer, 1);
    *writer = (Writer){
        {store->driver}, (S3Store *)store, g_strdup(path), .size = size, .upload = s3_multipart_new(path, size, crc)};
    return writer;
}

FileWriter *s3_create(FileStore *store, const char *path, unsigned, GError **)
{
    return &writer_new(store, path, 0, NULL)->base;
}

/* However many workers there are, their parts stay within a limit. One that is alone may pass it. */
static bool reserve(Writer *writer, size_t bytes, GError **error)
{
    while (atomic_fetch_add(&writer->store->buffered, bytes) + bytes > MAX(MAX_BUFFERED, bytes)) {
        writer->store->buffered -= bytes;
        if (!interrupt_sleep(g_random_int_range(5, 20) * G_TIME_SPAN_MILLISECOND, error))
            return false;
    }
    writer->reserved = bytes;
    return true;
}

FileWriter *s3_upload(FileStore *store, const char *path, FileUpload *upload, GError **error)
{
    g_autofree char *crc = upload->crc ? g_strdup_printf("%08x", *upload->crc) : NULL;
    Writer *writer = writer_new(store, path, upload->size, crc);
    g_autoptr(FileWriter) owned = &writer->base;
    size_t part_size = s3_part_size(upload->size, 0);
    writer->note = g_strdup(upload->note);
    if (!reserve(writer, MIN(upload->size, part_size) + OTHER_BUFFERS, error) ||
        (upload->size > part_size &&
         !s3_multipart_recall(writer->store, upload->note, upload->resumes, writer->upload, error)))
        return NULL;
    upload->kept = s3_multipart_count(writer->upload) * part_size;
    upload->kept_crc = (guint32)json_int(writer->upload, "parts_crc");
    return g_steal_pointer(&owned);
}

/* A bucket's rules may drop an old upload. Without its note, the next attempt starts the file again. */
static bool explain_loss(const Writer *writer, GError **error)
{
    g_autoptr(GError) ignored = NULL;
    if (error_is(*error, ERROR_NOT_FOUND))
        (*error)->code =
            writer->note && s3_abandon(&writer->store->base, writer->note, &ignored) ? ERROR_BUSY : ERROR_FAILED;
    return false;
}

static bool save_note(const Writer *writer, GError **error)
{
    return !writer->note || s3_multipart_save(writer->store, writer->note, writer->upload, error);
}

/* An upload that no note names could never be cleared away, so nothing comes between the two. */
static bool begin(Writer *writer, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    return s3_multipart_begin(writer->store, writer->upload, error) && save_note(writer, error);
}

static bool send_part(Writer *writer, GError **error)
{
    if (!s3_multipart_has_begun(writer->upload) && !begin(writer, error))
        return false;
    if (!s3_multipart_add(writer->store, writer->upload, writer->part, error))
        return explain_loss(writer, error);
    writer->part.len = 0;
    return true;
}

static bool note_progress(Writer *writer, GError **error)
{
    if (g_get_monotonic_time() < writer->next_note)
        return true;
    writer->next_note = g_get_monotonic_time() + NOTE_SECONDS * G_TIME_SPAN_SECOND;
    return save_note(writer, error);
}

static void drop_buffer(Writer *writer)
{
    if (writer->capacity)
        munmap(writer->part.data, writer->capacity);
    writer->capacity = 0;
}

/* Between parts, makes room for the next. malloc would keep each thread's last buffer, and so defeat the limit. */
static bool make_buffer(Writer *writer, GError **error)
{
    size_t size = s3_part_size(writer->size, s3_multipart_count(writer->upload));
    if (size == writer->capacity)
        return true;
    drop_buffer(writer);
    writer->part.data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (writer->part.data == MAP_FAILED)
        return fail_errno(error, "Cannot set aside %zu bytes for an upload", size);
    writer->capacity = size;
    return true;
}

/* A full part waits for one more byte, since it may be the last. */
bool s3_write(FileWriter *base, const FileChunk *chunk, GError **error)
{
    Writer *writer = (Writer *)base;
    for (size_t done = 0; done < chunk->data->len;) {
        if (!make_buffer(writer, error))
            return false;
        size_t size = MIN(writer->capacity - writer->part.len, chunk->data->len - done);
        memcpy(writer->part.data + writer->part.len, chunk->data->data + done, size);
        writer->part.len += size;
        done += size;
        if (size == 0 && !(send_part(writer, error) && note_progress(writer, error)))
            return false;
    }
    return true;
}

bool s3_finish(FileWriter *base, GError **error)
{
    Writer *writer = (Writer *)base;
    if (!s3_multipart_has_begun(writer->upload)) {
        Bytes whole = writer->part;
        g_autofree char *crc = g_strdup_printf("%08x", crc32c_extend(0, whole));
        return s3_do(writer->store, &(S3Request){"PUT", writer->path, NULL, S3_FIELDS({S3_CRC_HEADER, crc}), whole},
                     error);
    }
    if (!send_part(writer, error))
        return false;
    writer->is_finished = s3_multipart_complete(writer->store, writer->upload, error);
    if (!writer->is_finished)
        return explain_loss(writer, error);
    return !writer->note || file_remove(&writer->store->base, writer->note, error);
}

void s3_close_writer(FileWriter *base)
{
    Writer *writer = (Writer *)base;
    if (!writer->note && !writer->is_finished && s3_multipart_has_begun(writer->upload)) {
        g_auto(Shield) shield = shield_raise();
        g_autoptr(GError) ignored = NULL;
        s3_multipart_abort(writer->store, writer->upload, &ignored);
    }
    drop_buffer(writer);
    writer->store->buffered -= writer->reserved;
    json_decref(writer->upload);
    g_free(writer->note);
    g_free(writer->path);
    g_free(writer);
}
