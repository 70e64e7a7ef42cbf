/* What the parts of the S3 driver share. A key is an absolute path less its first slash. */
#pragma once

#include "files/driver.h"
#include "files/s3/sign.h"
#include "files/s3/xml.h"
#include "net/http.h"

/* An object's CRC32C in hex, where its writer knew it in time. */
#define S3_CRC_HEADER "x-amz-meta-hbsh-crc32c"

typedef struct {
    FileStore base;
    char *bucket;
    Reach reach; /* a bucket belongs to no cluster, so this has no tunnel and no login */
    Http *http;
    _Atomic size_t buffered; /* the bytes that writers have set aside for their parts */

    GMutex lock;
    json_t *settings; /* read on first use; replaced when they change, and never changed in place */
} S3Store;

typedef struct {
    const char *method;
    const char *path;               /* absolute; "/" for the bucket */
    const S3Field *query, *headers; /* optional */
    Bytes body;
    bool streams; /* a good reply's body is left for http_read */
    bool is_slow; /* the server may work for minutes before it answers */
} S3Request;

/* Signs and sends a request, and repeats it after a passing failure. A refusal is an error: ERROR_NOT_FOUND for a
 * missing object or upload, though not for a missing bucket. */
HttpCall *s3_call(S3Store *store, const S3Request *request, GError **error);
/* The same, for a reply that does not matter, and for one that is an XML element of this name. */
bool s3_do(S3Store *store, const S3Request *request, GError **error);
json_t *s3_call_for(S3Store *store, const S3Request *request, const char *element, GError **error);
/* Sets the error for a reply that makes no sense, and returns false. */
bool s3_reject_reply(const S3Store *store, GError **error);

/* Whether the reply for an object has its CRC32C. */
bool s3_recorded_crc(const HttpCall *call, guint32 *crc);

FileReader *s3_open(FileStore *store, const char *path, guint64 offset, GError **error);
bool s3_read(FileReader *base, size_t size, FileChunk *chunk, GError **error);
void s3_close_reader(FileReader *base);

FileWriter *s3_create(FileStore *store, const char *path, unsigned mode, GError **error);
FileWriter *s3_upload(FileStore *store, const char *path, FileUpload *upload, GError **error);
bool s3_write(FileWriter *base, const FileChunk *chunk, GError **error);
bool s3_finish(FileWriter *base, GError **error);
void s3_close_writer(FileWriter *base);
