/* The driver for S3. A file is an object, and a directory is a prefix that some object has. */
#include "base/text.h"
#include "files/s3/multipart.h"

#include <curl/curl.h>

/* Gets a name less the listing's prefix. A directory's ends in a slash. */
typedef bool (*Visitor)(void *context, const char *name, const FileInfo *info, GError **error);

typedef struct {
    S3Store *store;
    const char *path;
    bool recurses;
    bool wants_one;
    Visitor visit; /* optional */
    void *context;
    size_t found;
} Listing;

/* A listing has milliseconds that a HEAD lacks, so only the seconds are kept. */
static FileInfo info_of_object(const char *size, gint64 seconds)
{
    return (FileInfo){.size = g_ascii_strtoull(size, NULL, 10), .modified_ms = seconds * 1000, .mode = 0600};
}

static const FileInfo directory_info = {.is_directory = true, .mode = 0700};

static bool visit_key(Listing *listing, const json_t *page, const char *key, const FileInfo *info, GError **error)
{
    g_autofree char *prefix = g_build_path("/", listing->path, "/", NULL);
    g_autofree char *plain = g_strdup(key);
    if (key && text_equal(s3_xml_text(page, "EncodingType"), "url")) {
        g_autofree char *spaced = g_strdelimit(g_steal_pointer(&plain), "+", ' ');
        plain = g_uri_unescape_string(spaced, NULL);
    }
    if (!plain || !g_str_has_prefix(plain, prefix + 1))
        return s3_reject_reply(listing->store, error);
    listing->found++;
    return !listing->visit || listing->visit(listing->context, plain + strlen(prefix + 1), info, error);
}

static bool visit_page(Listing *listing, const json_t *page, GError **error)
{
    json_each (object, json_object_get(page, "Contents")) {
        const char *modified = s3_xml_text(object, "LastModified");
        g_autoptr(GDateTime) time = modified ? g_date_time_new_from_iso8601(modified, NULL) : NULL;
        if (!time || !s3_xml_text(object, "Size"))
            return s3_reject_reply(listing->store, error);
        FileInfo info = info_of_object(s3_xml_text(object, "Size"), g_date_time_to_unix(time));
        if (!visit_key(listing, page, s3_xml_text(object, "Key"), &info, error))
            return false;
    }
    json_each (group, json_object_get(page, "CommonPrefixes")) {
        if (!visit_key(listing, page, s3_xml_text(group, "Prefix"), &directory_info, error))
            return false;
    }
    return true;
}

static bool walk(Listing *listing, GError **error)
{
    g_autofree char *prefix = g_build_path("/", listing->path, "/", NULL);
    for (g_autofree char *token = NULL;;) {
        const S3Field *query = S3_FIELDS({"list-type", "2"}, {"encoding-type", "url"}, {"prefix", prefix + 1},
                                         {"delimiter", listing->recurses ? NULL : "/"},
                                         {"max-keys", listing->wants_one ? "1" : NULL}, {"continuation-token", token});
        json_auto_t *page = s3_call_for(listing->store, &(S3Request){"GET", "/", query}, "ListBucketResult", error);
        if (error_is(*error, ERROR_NOT_FOUND))
            return s3_reject_reply(listing->store, error);
        if (!page || !visit_page(listing, page, error))
            return false;
        if (!text_equal(s3_xml_text(page, "IsTruncated"), "true") || (listing->wants_one && listing->found))
            return true;
        const char *next = s3_xml_text(page, "NextContinuationToken");
        if (!next || text_equal(next, token))
            return s3_reject_reply(listing->store, error);
        g_free(token);
        token = g_strdup(next);
    }
}

/* The refusal of a HEAD has no body, so the listing that follows one also serves to name its cause. */
static bool s3_stat(FileStore *base, const char *path, FileInfo *info, GError **error)
{
    S3Store *store = (S3Store *)base;
    bool is_bucket = text_equal(path, "/");
    bool is_root = text_equal(path, base->root);
    g_autoptr(GError) refusal = NULL;
    g_autoptr(HttpCall) call = is_root ? NULL : s3_call(store, &(S3Request){"HEAD", path}, &refusal);
    if (call) {
        const char *size = http_header(call, "content-length"), *modified = http_header(call, "last-modified");
        if (!size || !modified)
            return s3_reject_reply(store, error);
        *info = info_of_object(size, curl_getdate(modified, NULL));
        return true;
    }
    Listing listing = {store, path, .recurses = true, .wants_one = true};
    bool is_final = refusal && (error_traits(refusal)->passing || error_is(refusal, ERROR_INTERRUPTED));
    if (!is_final && !walk(&listing, error))
        return false;
    if (listing.found || is_bucket) {
        *info = directory_info;
        return true;
    }
    if (refusal && !error_is(refusal, ERROR_NOT_FOUND))
        return fail(error, (ErrorKind)refusal->code, "%s", refusal->message);
    return fail(error, ERROR_NOT_FOUND, "There is nothing at s3a://%s%s.", store->bucket, path);
}

static bool add_entry(void *entries, const char *name, const FileInfo *info, GError **)
{
    file_entry_add(entries, (Bytes){strlen(name) - (g_str_has_suffix(name, "/") ? 1 : 0), (guint8 *)name}, info);
    return true;
}

static bool s3_list(FileStore *store, const char *path, GPtrArray *entries, GError **error)
{
    return walk(&(Listing){(S3Store *)store, path, .visit = add_entry, .context = entries}, error);
}

/* Only the root needs an object to show that it is there. */
static bool s3_make_directory(FileStore *store, const char *path, unsigned, GError **error)
{
    return !text_equal(path, store->root) || file_save(store, ".hbsh/root", (Bytes){}, error);
}

/* Copying an object onto itself gives it the server's present time, and fails if it has gone. */
static bool s3_set_attributes(FileStore *base, const char *path, const FileAttributes *attributes, GError **error)
{
    S3Store *store = (S3Store *)base;
    if (attributes->owner || attributes->group || attributes->mode)
        return fail(error, ERROR_USAGE, "S3 has no owners, groups or modes.");
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    g_autofree char *source = g_strconcat("/", store->bucket, escaped, NULL);
    const S3Field *headers = S3_FIELDS({"x-amz-copy-source", source}, {"x-amz-metadata-directive", "REPLACE"});
    if (s3_do(store, &(S3Request){"PUT", path, .headers = headers}, error))
        return true;
    /* Some servers call a missing source a bad argument. */
    g_autoptr(GError) cause = NULL;
    if (error_is(*error, ERROR_FAILED) && !s3_do(store, &(S3Request){"HEAD", path}, &cause))
        (*error)->code = cause->code;
    return false;
}

static bool delete_object(S3Store *store, const char *path, GError **error)
{
    return s3_do(store, &(S3Request){"DELETE", path}, error) || error_forgive(error, ERROR_NOT_FOUND);
}

static bool add_name(void *names, const char *name, const FileInfo *, GError **)
{
    g_ptr_array_add(names, g_strdup(name));
    return true;
}

static bool s3_remove(FileStore *base, const char *path, bool, GError **error)
{
    S3Store *store = (S3Store *)base;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!walk(&(Listing){store, path, .recurses = true, .visit = add_name, .context = names}, error))
        return false;
    for (guint i = names->len; i-- > 0;) {
        g_autofree char *child = g_strconcat(path, "/", names->pdata[i], NULL);
        if (!delete_object(store, child, error))
            return false;
    }
    return delete_object(store, path, error);
}

static bool s3_rename(FileStore *store, const char *, const char *, FileRenameMode, GError **error)
{
    return fail(error, ERROR_USAGE, "This needs to rename files, which %s cannot do.", store->url);
}

static FileWriter *s3_append(FileStore *store, const char *, GError **error)
{
    return fail_null(error, ERROR_USAGE, "This needs to append to a file, which %s cannot do.", store->url);
}

static bool s3_free_space(FileStore *, const char *, guint64 *bytes, GError **)
{
    *bytes = G_MAXUINT64;
    return true;
}

static bool s3_checksum(FileStore *store, const char *path, guint32 *crc, bool *known, GError **error)
{
    g_autoptr(HttpCall) call = s3_call((S3Store *)store, &(S3Request){"HEAD", path}, error);
    *known = call && s3_recorded_crc(call, crc);
    return call != NULL;
}

static void s3_close(FileStore *base)
{
    S3Store *store = (S3Store *)base;
    http_free(store->http);
    json_decref(store->settings);
    g_mutex_clear(&store->lock);
    g_free(store->bucket);
    g_free(store);
}

FileStore *s3_store_new(const FileServer *server)
{
    static const FileDriver driver = {
        .capabilities = FILE_IS_FLAT | FILE_CAN_CHECKSUM | FILE_CAN_REMOVE_TREE,
        .close = s3_close,
        .stat = s3_stat,
        .list = s3_list,
        .make_directory = s3_make_directory,
        .set_attributes = s3_set_attributes,
        .remove = s3_remove,
        .rename = s3_rename,
        .free_space = s3_free_space,
        .open = s3_open,
        .read = s3_read,
        .close_reader = s3_close_reader,
        .create = s3_create,
        .append = s3_append,
        .write = s3_write,
        .finish = s3_finish,
        .close_writer = s3_close_writer,
        .checksum = s3_checksum,
        .upload = s3_upload,
        .abandon = s3_abandon,
    };
    S3Store *store = g_new(S3Store, 1);
    *store = (S3Store){
        .base = {.driver = &driver, .timeout_seconds = config_timeout(server->options->cluster)},
        .bucket = g_strdup(server->address.host),
        .reach = {server->options->config, server->options->cluster},
    };
    store->http = http_new(&store->reach);
    g_mutex_init(&store->lock);
    return &store->base;
}
