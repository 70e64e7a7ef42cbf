/* Where a request goes, and its signature of version 4. `settings` are those of s3_profile_load. */
#pragma once

#include "base/json.h"

/* A header, with its name in lower case, or a part of a query. A list ends in {}; one with no value is left out. */
typedef struct {
    const char *name, *value;
} S3Field;

#define S3_FIELDS(...) ((const S3Field[]){__VA_ARGS__, {}})

/* The parts of a URL, escaped as the signature needs them. */
typedef struct {
    char *host; /* with any port */
    char *path, *query;
    char *url;
} S3Target;

/* The key is "" for the bucket itself, and the query may be NULL. */
bool s3_target_init(S3Target *target, const json_t *settings, const char *bucket, const char *key, const S3Field *query,
                    GError **error);
void s3_target_clear(S3Target *target);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(S3Target, s3_target_clear)

typedef struct {
    const char *method;
    const S3Target *target;
    const S3Field *headers; /* optional */
    const char *body_hash;  /* SHA-256 in hex, or UNSIGNED-PAYLOAD */
    gint64 time;            /* in seconds */
} S3Signing;

/* All the headers to send, as "name: value", with the authorization last. */
GStrv s3_sign(const json_t *settings, const S3Signing *request);
