#include "files/s3/multipart.h"

#include "base/crc32c.h"
#include "base/text.h"

enum { FORMAT = 1, MAX_NOTE_SIZE = 4 << 20 };
enum { MEBIBYTE = 1 << 20, USUAL_PART_SIZE = 8 << 20, PARTS_PER_DOUBLING = 1000, MAX_DOUBLINGS = 4 };

/* Some servers want parts of one size, so they grow only where the file's size is not known. */
size_t s3_part_size(guint64 size, size_t done)
{
    if (size == 0)
        return (size_t)USUAL_PART_SIZE << MIN(done / PARTS_PER_DOUBLING, MAX_DOUBLINGS);
    return MAX(USUAL_PART_SIZE, ((size - 1) / S3_MAX_PARTS / MEBIBYTE + 1) * MEBIBYTE);
}

json_t *s3_multipart_new(const char *path, guint64 size, const char *crc)
{
    return json_pack("{si s{so sI sI ss*} s[] si}", "format", FORMAT, "file", "path", json_string_nocheck(path), "size",
                     (json_int_t)size, "part_size", (json_int_t)s3_part_size(size, 0), "crc", crc, "parts", "parts_crc",
                     0);
}

bool s3_multipart_has_begun(const json_t *upload)
{
    return json_text(upload, "id") != NULL;
}

size_t s3_multipart_count(const json_t *upload)
{
    return json_array_size(json_object_get(upload, "parts"));
}

static const char *about_file(const json_t *upload, const char *key)
{
    return json_text(json_object_get(upload, "file"), key);
}

bool s3_multipart_begin(S3Store *store, json_t *upload, GError **error)
{
    S3Request request = {"POST", about_file(upload, "path"), S3_FIELDS({"uploads", ""}),
                         S3_FIELDS({S3_CRC_HEADER, about_file(upload, "crc")})};
    json_auto_t *reply = s3_call_for(store, &request, "InitiateMultipartUploadResult", error);
    return reply && (json_object_set_new(upload, "id", json_string(s3_xml_text(reply, "UploadId"))) == 0 ||
                     s3_reject_reply(store, error));
}

bool s3_multipart_add(S3Store *store, json_t *upload, Bytes part, GError **error)
{
    if (s3_multipart_count(upload) == S3_MAX_PARTS)
        return fail(error, ERROR_FAILED, "s3a://%s%s is larger than %d parts can hold.", store->bucket,
                    about_file(upload, "path"), S3_MAX_PARTS);
    g_autofree char *number = g_strdup_printf("%zu", s3_multipart_count(upload) + 1);
    const S3Field *query = S3_FIELDS({"partNumber", number}, {"uploadId", json_text(upload, "id")});
    g_autoptr(HttpCall) call =
        s3_call(store, &(S3Request){"PUT", about_file(upload, "path"), query, .body = part}, error);
    if (!call)
        return false;
    if (json_array_append_new(json_object_get(upload, "parts"), json_string(http_header(call, "etag"))) != 0)
        return s3_reject_reply(store, error);
    json_object_set_new(upload, "parts_crc", json_integer(crc32c_extend((guint32)json_int(upload, "parts_crc"), part)));
    return true;
}

bool s3_multipart_complete(S3Store *store, const json_t *upload, GError **error)
{
    g_autoptr(GString) list = g_string_new("<CompleteMultipartUpload>");
    json_each (tag, json_object_get(upload, "parts")) {
        g_autofree char *part =
            g_markup_printf_escaped("<Part><PartNumber>%zu</PartNumber><ETag>%s</ETag></Part>", tag_index + 1,
                                    json_is_string(tag) ? json_string_value(tag) : "");
        g_string_append(list, part);
    }
    g_string_append(list, "</CompleteMultipartUpload>");
    S3Request request = {"POST",
                         about_file(upload, "path"),
                         S3_FIELDS({"uploadId", json_text(upload, "id")}),
                         S3_FIELDS({"content-type", "application/xml"}),
                         bytes_of_buffer(list),
                         .is_slow = true};
    json_auto_t *reply = s3_call_for(store, &request, "CompleteMultipartUploadResult", error);
    return reply != NULL;
}

bool s3_multipart_abort(S3Store *store, const json_t *upload, GError **error)
{
    S3Request request = {"DELETE", about_file(upload, "path"), S3_FIELDS({"uploadId", json_text(upload, "id")})};
    return s3_do(store, &request, error) || error_forgive(error, ERROR_NOT_FOUND);
}

bool s3_multipart_save(S3Store *store, const char *note, const json_t *upload, GError **error)
{
    g_autofree char *text = json_dumps(upload, JSON_COMPACT);
    return !text || file_save(&store->base, note, bytes_of_string(text), error);
}

/* Gives an empty object for a note that is missing or damaged, or that was copied here from another location. */
static json_t *load_note(S3Store *store, const char *note, GError **error)
{
    g_autoptr(GByteArray) bytes = file_load(&store->base, note, MAX_NOTE_SIZE, error);
    if (!bytes && !error_forgive(error, ERROR_NOT_FOUND) && !error_forgive(error, ERROR_CORRUPT))
        return NULL;
    json_auto_t *noted = bytes && bytes->len ? json_loadb((char *)bytes->data, bytes->len, 0, NULL) : NULL;
    if (json_int(noted, "format") > FORMAT)
        return fail_null(error, ERROR_FAILED, "%s/%s was written by a newer hbsh. Upgrade this one.", store->base.url,
                         note);
    g_autofree char *root = g_build_path("/", store->base.root, "/", NULL);
    /* Without an id, the request to abort would delete the object. */
    bool usable = s3_multipart_has_begun(noted) && *json_text(noted, "id") && about_file(noted, "path") &&
                  g_str_has_prefix(about_file(noted, "path"), root) && json_is_array(json_object_get(noted, "parts"));
    return usable ? json_incref(noted) : json_object();
}

bool s3_multipart_recall(S3Store *store, const char *note, bool resumes, json_t *upload, GError **error)
{
    json_auto_t *noted = load_note(store, note, error);
    if (!s3_multipart_has_begun(noted))
        return noted != NULL;
    const json_t *file = json_object_get(noted, "file");
    if (!resumes || !json_equal(file, json_object_get(upload, "file")) ||
        (gint64)s3_multipart_count(noted) * json_int(file, "part_size") >= json_int(file, "size"))
        return s3_multipart_abort(store, noted, error);
    json_object_update(upload, noted);
    return true;
}

bool s3_abandon(FileStore *store, const char *note, GError **error)
{
    return s3_multipart_recall((S3Store *)store, note, false, NULL, error) && file_remove(store, note, error);
}
