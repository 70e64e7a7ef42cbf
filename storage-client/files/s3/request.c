/* One request to the bucket: its signature, its retries, and what a refusal means. */
#include "base/retry.h"
#include "base/text.h"
#include "files/s3/profile.h"
#include "files/s3/s3.h"

#include <openssl/evp.h>

#define HASH_OF_NOTHING "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

enum { MAX_REPLY_SIZE = 16 << 20, SLOW_SECONDS = 300 };

typedef struct {
    const char *code;
    ErrorKind kind;
    const char *hint;
    bool blames_keys;
} Refusal;

static const Refusal refusals[] = {
    {"AccessDenied", ERROR_DENIED, .blames_keys = true},
    {"BadDigest", ERROR_LOST, "The bytes were damaged on their way."},
    {"ExpiredToken", ERROR_DENIED, "Renew the session.", true},
    {"IncompleteBody", ERROR_LOST},
    {"InternalError", ERROR_BUSY},
    {"InvalidAccessKeyId", ERROR_DENIED, .blames_keys = true},
    {"InvalidObjectState", ERROR_FAILED, "Restore the object from its archive class first."},
    {"InvalidPart", ERROR_NOT_FOUND},
    {"InvalidToken", ERROR_DENIED, .blames_keys = true},
    {"NoSuchBucket", ERROR_USAGE, "hbsh makes no buckets."},
    {"OperationAborted", ERROR_BUSY},
    {"PermanentRedirect", ERROR_USAGE, "Set the bucket's region and endpoint."},
    {"PreconditionFailed", ERROR_FAILED, "The object was replaced while it was being read."},
    {"QuotaExceeded", ERROR_NO_SPACE},
    {"RequestTimeTooSkewed", ERROR_DENIED, "Set this machine's clock."},
    {"RequestTimeout", ERROR_LOST},
    {"SignatureDoesNotMatch", ERROR_DENIED, .blames_keys = true},
    {"SlowDown", ERROR_BUSY},
};

static Refusal classify(int status, const char *code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        if (text_equal(refusals[i].code, code))
            return refusals[i];
    }
    switch (status) {
    case 401:
    case 403:
        return (Refusal){code, ERROR_DENIED, .blames_keys = true};
    case 404:
        return (Refusal){code, ERROR_NOT_FOUND};
    case 408:
    case 429:
    case 500:
    case 502:
    case 503:
    case 504:
        return (Refusal){code, ERROR_BUSY};
    case 507:
        return (Refusal){code, ERROR_NO_SPACE};
    default:
        return (Refusal){code, ERROR_FAILED};
    }
}

static void explain(const S3Store *store, const json_t *settings, const S3Request *request, const HttpCall *call,
                    const json_t *fault, GError **error)
{
    const char *code = s3_xml_text(fault, "Code");
    const char *message = s3_xml_text(fault, "Message");
    Refusal refusal = classify(http_status(call), code);
    g_autofree char *status = g_strdup_printf("HTTP status %d", http_status(call));
    g_autofree char *cause =
        g_strdup_printf("%.60s%s%.300s", code ? code : status, message ? ": " : "", message ? message : "");
    g_autofree char *shown = g_strdelimit(g_utf8_make_valid(cause, -1), "\r\n\033", ' ');
    error_set(error, refusal.kind, "%s refused to %s s3a://%s%s (%s).", http_server(call), request->method,
              store->bucket, request->path, shown);
    if (refusal.blames_keys)
        error_append(error, "The keys are those of %s.", json_text(settings, "origin"));
    if (refusal.hint)
        error_append(error, "%s", refusal.hint);
}

bool s3_reject_reply(const S3Store *store, GError **error)
{
    return fail(error, ERROR_FAILED, "The server of s3a://%s does not answer as S3 does. Is the endpoint right?",
                store->bucket);
}

static json_t *current_settings(S3Store *store, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    if (!store->settings && (store->settings = s3_profile_load(error)))
        http_trust(store->http, json_text(store->settings, "ca_file"), "AWS_CA_BUNDLE");
    return json_incref(store->settings);
}

/* The bucket may lie in another region, and the keys of a session may have been renewed in their file. */
static bool revise_settings(S3Store *store, const json_t *used, const HttpCall *call)
{
    static const char *const renewable[] = {"key", "secret", "token"};
    int status = http_status(call);
    if (status != 301 && status != 400 && status != 403)
        return false;
    json_auto_t *revised = json_deep_copy(used);
    if (s3_is_region(http_header(call, "x-amz-bucket-region")))
        json_object_set_new(revised, "region", json_string(http_header(call, "x-amz-bucket-region")));
    g_autoptr(GError) ignored = NULL;
    json_auto_t *fresh = s3_profile_load(&ignored);
    for (size_t i = 0; fresh && i < G_N_ELEMENTS(renewable); i++) {
        json_object_del(revised, renewable[i]);
        json_object_set(revised, renewable[i], json_object_get(fresh, renewable[i]));
    }
    if (json_equal(revised, used))
        return false;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    json_decref(store->settings);
    store->settings = json_incref(revised);
    return true;
}

static HttpCall *send_once(S3Store *store, const json_t *settings, const S3Request *request, GError **error)
{
    g_auto(S3Target) target = {};
    if (!s3_target_init(&target, settings, store->bucket, request->path + 1, request->query, error))
        return NULL;
    g_auto(GStrv) headers = s3_sign(settings, &(S3Signing){request->method, &target, request->headers,
                                                           request->body.len ? "UNSIGNED-PAYLOAD" : HASH_OF_NOTHING,
                                                           g_get_real_time() / G_TIME_SPAN_SECOND});
    HttpRequest http = {request->method, target.url, (const char *const *)headers, request->body,
                        request->is_slow ? MAX(SLOW_SECONDS, store->base.timeout_seconds) : 0};
    g_autoptr(HttpCall) call = http_open(store->http, &http, error);
    return call && ((request->streams && http_status(call) / 100 == 2) || http_load(call, MAX_REPLY_SIZE, error))
               ? g_steal_pointer(&call)
               : NULL;
}

static HttpCall *attempt(S3Store *store, const S3Request *request, GError **error)
{
    json_auto_t *settings = current_settings(store, error);
    g_autoptr(HttpCall) call = settings ? send_once(store, settings, request, error) : NULL;
    if (!call)
        return NULL;
    bool seems_good = http_status(call) / 100 == 2;
    /* A change that takes long gets its status first, and may still fail. */
    json_auto_t *fault =
        seems_good && text_equal(request->method, "GET") ? NULL : s3_xml_parse(http_body(call), "Error");
    if ((seems_good && !fault) || (request->streams && http_status(call) == 416))
        return g_steal_pointer(&call);
    explain(store, settings, request, call, fault, error);
    if (revise_settings(store, settings, call))
        (*error)->code = ERROR_MOVED;
    return NULL;
}

/* Every server checks a body against its MD5, which the signature covers. So the body need not be hashed again. */
static char *digest_of(Bytes body)
{
    guint8 digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    return EVP_Digest(body.data, body.len, digest, &size, EVP_md5(), NULL) ? g_base64_encode(digest, size) : NULL;
}

HttpCall *s3_call(S3Store *store, const S3Request *request, GError **error)
{
    g_autofree char *digest = request->body.len ? digest_of(request->body) : NULL;
    if (request->body.len && !digest)
        return fail_null(error, ERROR_FAILED, "Writing to S3 needs MD5, which this machine's OpenSSL does not allow.");
    g_autoptr(GArray) headers = g_array_new(TRUE, FALSE, sizeof(S3Field));
    g_array_append_vals(headers, &(S3Field){"content-md5", digest}, 1);
    for (const S3Field *header = request->headers; header && header->name; header++)
        g_array_append_vals(headers, header, 1);
    S3Request whole = *request;
    whole.headers = (S3Field *)headers->data;

    HttpCall *call = attempt(store, &whole, error);
    Retry retry = retry_within(store->base.timeout_seconds);
    while (!call && (http_has_connected(store->http) || !error_is(*error, ERROR_UNREACHABLE)) &&
           retry_again(&retry, error))
        call = attempt(store, &whole, error);
    return call;
}

bool s3_do(S3Store *store, const S3Request *request, GError **error)
{
    g_autoptr(HttpCall) call = s3_call(store, request, error);
    return call != NULL;
}

json_t *s3_call_for(S3Store *store, const S3Request *request, const char *element, GError **error)
{
    g_autoptr(HttpCall) call = s3_call(store, request, error);
    json_t *reply = call ? s3_xml_parse(http_body(call), element) : NULL;
    if (call && !reply)
        s3_reject_reply(store, error);
    return reply;
}
