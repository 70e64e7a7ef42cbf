/* Reads an object in one request, and in further ones from wherever a connection was lost. */
#include "base/crc32c.h"
#include "base/retry.h"
#include "files/s3/s3.h"

typedef struct {
    FileReader base;
    S3Store *store;
    char *path;
    char *tag; /* the object's ETag, so that a later request cannot get bytes of another */
    HttpCall *call;
    guint64 offset;
    bool is_checked; /* it is read from its start, and has a checksum on record */
    guint32 crc, recorded_crc;
} Reader;

bool s3_recorded_crc(const HttpCall *call, guint32 *crc)
{
    const char *text = http_header(call, S3_CRC_HEADER);
    guint64 number = 0;
    bool known = text && g_ascii_string_to_unsigned(text, 16, 0, G_MAXUINT32, &number, NULL);
    *crc = (guint32)number;
    return known;
}

/* Leaves no call if the offset is at the end or beyond. */
static bool request_rest(Reader *reader, GError **error)
{
    g_autofree char *range = reader->offset ? g_strdup_printf("bytes=%" G_GUINT64_FORMAT "-", reader->offset) : NULL;
    const S3Field *headers = S3_FIELDS({"range", range}, {"if-match", reader->tag});
    g_clear_pointer(&reader->call, http_call_free);
    g_autoptr(HttpCall) call =
        s3_call(reader->store, &(S3Request){"GET", reader->path, .headers = headers, .streams = true}, error);
    if (!call || http_status(call) == 416)
        return call != NULL;
    if (http_status(call) != (range ? 206 : 200))
        return s3_reject_reply(reader->store, error);
    reader->call = g_steal_pointer(&call);
    return true;
}

FileReader *s3_open(FileStore *store, const char *path, guint64 offset, GError **error)
{
    Reader *reader = g_new(Reader, 1);
    *reader = (Reader){{store->driver}, (S3Store *)store, g_strdup(path), .offset = offset};
    g_autoptr(FileReader) owned = &reader->base;
    if (!request_rest(reader, error))
        return NULL;
    if (reader->call) {
        reader->tag = g_strdup(http_header(reader->call, "etag"));
        reader->is_checked = offset == 0 && s3_recorded_crc(reader->call, &reader->recorded_crc);
    }
    return g_steal_pointer(&owned);
}

bool s3_read(FileReader *base, size_t size, FileChunk *chunk, GError **error)
{
    Reader *reader = (Reader *)base;
    Retry retry = {};
    while (reader->call && !http_read(reader->call, size, chunk->data, error)) {
        g_byte_array_set_size(chunk->data, 0);
        retry = retry.deadline ? retry : retry_within(reader->store->base.timeout_seconds);
        if (!retry_again(&retry, error) || !request_rest(reader, error))
            return false;
    }
    reader->offset += chunk->data->len;
    if (!reader->is_checked)
        return true;
    reader->crc = crc32c_extend(reader->crc, bytes_of_array(chunk->data));
    return chunk->data->len > 0 || reader->crc == reader->recorded_crc ||
           fail(error, ERROR_CORRUPT, "s3a://%s%s does not match its checksum.", reader->store->bucket, reader->path);
}

void s3_close_reader(FileReader *base)
{
    Reader *reader = (Reader *)base;
    g_clear_pointer(&reader->call, http_call_free);
    g_free(reader->tag);
    g_free(reader->path);
    g_free(reader);
}
