/* An upload in parts, and the note from which another process can go on with it. docs/formats.md describes the note. */
#pragma once

#include "files/s3/s3.h"

enum { S3_MAX_PARTS = 10000 };

/* The size of each part but the last. `size` is the file's, or 0 if it is not known; `done` parts have been sent. */
size_t s3_part_size(guint64 size, size_t done);

/* An upload's state is the JSON object of its note. This one has not begun. `crc` is in hex, or NULL. */
json_t *s3_multipart_new(const char *path, guint64 size, const char *crc);
bool s3_multipart_has_begun(const json_t *upload);
size_t s3_multipart_count(const json_t *upload);

bool s3_multipart_begin(S3Store *store, json_t *upload, GError **error);
/* These fail with ERROR_NOT_FOUND if the server has dropped the upload. */
bool s3_multipart_add(S3Store *store, json_t *upload, Bytes part, GError **error);
bool s3_multipart_complete(S3Store *store, const json_t *upload, GError **error);
bool s3_multipart_abort(S3Store *store, const json_t *upload, GError **error);

/* A note's path is relative to the root. */
bool s3_multipart_save(S3Store *store, const char *note, const json_t *upload, GError **error);
/* Takes up the noted upload, if it is of the same file and `resumes` is set. Otherwise drops it. */
bool s3_multipart_recall(S3Store *store, const char *note, bool resumes, json_t *upload, GError **error);
bool s3_abandon(FileStore *store, const char *note, GError **error);
