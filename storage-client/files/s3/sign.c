/* libcurl can sign too, but 7.88 takes the path and query as they come, and no fixed time to check it by. */
#include "files/s3/sign.h"

#include "base/text.h"

#define ALGORITHM "AWS4-HMAC-SHA256"

enum { DIGEST_SIZE = 32 };

static int compare_fields(const void *a, const void *b)
{
    return strcmp(((const S3Field *)a)->name, ((const S3Field *)b)->name);
}

static GArray *sort_fields(const S3Field *some, const S3Field *more)
{
    GArray *sorted = g_array_new(TRUE, FALSE, sizeof(S3Field));
    const S3Field *lists[] = {some, more};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (const S3Field *field = lists[i]; field && field->name; field++) {
            if (field->value)
                g_array_append_vals(sorted, field, 1);
        }
    }
    g_array_sort(sorted, compare_fields);
    return sorted;
}

static char *join_query(const S3Field *query)
{
    g_autoptr(GArray) sorted = sort_fields(query, NULL);
    GString *text = g_string_new(NULL);
    for (const S3Field *field = (S3Field *)sorted->data; field->name; field++) {
        g_string_append_printf(text, "%s%s=", text->len ? "&" : "", field->name);
        g_string_append_uri_escaped(text, field->value, NULL, FALSE);
    }
    return g_string_free(text, FALSE);
}

/* AWS's certificates cover a bucket's host only if its name has no dot. Few other servers have such hosts at all. */
static bool has_own_host(const json_t *settings, const char *bucket)
{
    const char *addressing = json_text(settings, "addressing");
    if (text_equal(addressing, "virtual") || text_equal(addressing, "path"))
        return text_equal(addressing, "virtual");
    return !json_text(settings, "endpoint") && !bucket[strspn(bucket, G_CSET_a_2_z G_CSET_DIGITS "-")];
}

bool s3_target_init(S3Target *target, const json_t *settings, const char *bucket, const char *key, const S3Field *query,
                    GError **error)
{
    const char *region = json_text(settings, "region");
    g_autofree char *usual =
        g_strdup_printf("https://s3.%s.amazonaws.com%s", region, g_str_has_prefix(region, "cn-") ? ".cn" : "");
    const char *endpoint = json_text(settings, "endpoint") ? json_text(settings, "endpoint") : usual;
    g_autoptr(GUri) uri = g_uri_parse(endpoint, G_URI_FLAGS_ENCODED, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : "";
    if (!(text_equal(scheme, "http") || text_equal(scheme, "https")) || !g_uri_get_host(uri) || !*g_uri_get_host(uri) ||
        strpbrk(endpoint, "@?# "))
        return fail(error, ERROR_USAGE,
                    "The S3 endpoint, from AWS_ENDPOINT_URL or endpoint_url, must be "
                    "http(s)://HOST[:PORT].");
    const char *authority = endpoint + strlen(scheme) + strlen("://");
    g_autofree char *server = g_strndup(authority, strcspn(authority, "/"));
    g_autofree char *escaped = g_uri_escape_string(key, "/", FALSE);
    bool own_host = has_own_host(settings, bucket);
    target->host = own_host ? g_strjoin(".", bucket, server, NULL) : g_steal_pointer(&server);
    target->path = g_build_path("/", "/", g_uri_get_path(uri), own_host ? "" : bucket, escaped, NULL);
    target->query = join_query(query);
    target->url =
        g_strconcat(scheme, "://", target->host, target->path, *target->query ? "?" : "", target->query, NULL);
    return true;
}

void s3_target_clear(S3Target *target)
{
    g_free(target->host);
    g_free(target->path);
    g_free(target->query);
    g_free(target->url);
}

/* The key is the secret, hashed in turn with each part of the scope. */
static char *sign_text(const char *secret, const char *scope, const char *text)
{
    g_autofree char *first = g_strconcat("AWS4", secret, NULL);
    g_auto(GStrv) parts = g_strsplit(scope, "/", -1);
    guint8 digest[DIGEST_SIZE];
    Bytes key = bytes_of_string(first);
    for (char **part = parts; *part; part++) {
        g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA256, key.data, key.len);
        g_hmac_update(hmac, (guchar *)*part, -1);
        key = (Bytes){sizeof digest, digest};
        g_hmac_get_digest(hmac, digest, &key.len);
    }
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, key.data, key.len, text, -1);
}

GStrv s3_sign(const json_t *settings, const S3Signing *request)
{
    const S3Target *target = request->target;
    g_autoptr(GDateTime) when = g_date_time_new_from_unix_utc(request->time);
    g_autofree char *time = g_date_time_format(when, "%Y%m%dT%H%M%SZ");
    g_autoptr(GArray) headers = sort_fields(
        request->headers, S3_FIELDS({"host", target->host}, {"x-amz-content-sha256", request->body_hash},
                                    {"x-amz-date", time}, {"x-amz-security-token", json_text(settings, "token")}));
    GPtrArray *lines = g_ptr_array_new();
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) canonical = g_string_new(NULL);
    g_string_printf(canonical, "%s\n%s\n%s\n", request->method, target->path, target->query);
    for (const S3Field *header = (S3Field *)headers->data; header->name; header++) {
        g_ptr_array_add(lines, g_strconcat(header->name, ": ", header->value, NULL));
        g_string_append_printf(canonical, "%s:%s\n", header->name, header->value);
        g_string_append_printf(names, "%s%s", names->len ? ";" : "", header->name);
    }
    g_string_append_printf(canonical, "\n%s\n%s", names->str, request->body_hash);

    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, canonical->str, -1);
    g_autofree char *scope = g_strdup_printf("%.8s/%s/s3/aws4_request", time, json_text(settings, "region"));
    g_autofree char *text = g_strjoin("\n", ALGORITHM, time, scope, hash, NULL);
    g_autofree char *signature = sign_text(json_text(settings, "secret"), scope, text);
    g_ptr_array_add(lines,
                    g_strdup_printf("authorization: " ALGORITHM " Credential=%s/%s,SignedHeaders=%s,Signature=%s",
                                    json_text(settings, "key"), scope, names->str, signature));
    g_ptr_array_add(lines, NULL);
    return (GStrv)g_ptr_array_free(lines, FALSE);
}
