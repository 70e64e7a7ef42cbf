#include "admin/http_client.h"

#include "admin/token.h"
#include "base/interrupt.h"
#include "base/text.h"

#include <curl/curl.h>

enum { MAX_REPLY_SIZE = 1 << 30, MAX_CONNECT_SECONDS = 10 };

struct HttpClient {
    CURL *curl;
    struct curl_slist *headers;
    char *url;
    long timeout_seconds;
    bool has_connected;
    char problem[CURL_ERROR_SIZE];
};

static size_t collect(char *data, size_t size, size_t count, void *reply)
{
    if (((GString *)reply)->len + size * count > MAX_REPLY_SIZE)
        return 0;
    g_string_append_len(reply, data, (gssize)(size * count));
    return size * count;
}

static int should_stop(G_GNUC_UNUSED void *client, G_GNUC_UNUSED curl_off_t to_get, G_GNUC_UNUSED curl_off_t got,
                       G_GNUC_UNUSED curl_off_t to_send, G_GNUC_UNUSED curl_off_t sent)
{
    g_autoptr(GError) error = NULL;
    return !interrupt_check(&error);
}

static char *read_token(const json_t *settings, GError **error)
{
    const char *path =
        json_text(settings, "token_file") ? json_text(settings, "token_file") : g_getenv("HBSH_TOKEN_FILE");
    if (!path)
        return fail_null(error, ERROR_USAGE, "%s needs a token: set token_file in hbsh.conf, or HBSH_TOKEN_FILE.",
                         json_text(settings, "rest"));
    return token_read(path, error);
}

HttpClient *http_client_new(const json_t *settings, GError **error)
{
    const char *url = json_text(settings, "rest");
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : NULL;
    bool plain = text_equal(scheme, "http");
    if ((!plain && !text_equal(scheme, "https")) || !g_uri_get_host(uri) || strpbrk(url, "@?#"))
        return fail_null(error, ERROR_USAGE, "The rest setting of %s must be http(s)://HOST:PORT.",
                         json_text(settings, "name"));
    bool local = address_is_loopback(g_uri_get_host(uri));
    if (plain && !local)
        return fail_null(error, ERROR_USAGE, "%s would carry the token in the clear. Use https.", url);
    g_autofree char *token = read_token(settings, error);
    if (!token)
        return NULL;

    HttpClient *client = g_new0(HttpClient, 1);
    client->url = g_strndup(url, strlen(url) - (g_str_has_suffix(url, "/") ? 1 : 0));
    client->timeout_seconds = config_timeout(settings);
    g_autofree char *authorization = g_strconcat("Authorization: Bearer ", token, NULL);
    const char *headers[] = {authorization, "Content-Type: application/json", "Expect:"};
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        client->headers = curl_slist_append(client->headers, headers[i]);
    CURL *curl = client->curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, client->headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "hbsh/" HBSH_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, MIN(client->timeout_seconds, MAX_CONNECT_SECONDS));
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, client->problem);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, should_stop);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    if (local)
        curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    if (json_text(settings, "ca_file")) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, json_text(settings, "ca_file"));
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    return client;
}

void http_client_free(HttpClient *client)
{
    curl_easy_cleanup(client->curl);
    curl_slist_free_all(client->headers);
    g_free(client->url);
    g_free(client);
}

static void append_value(GString *url, const json_t *value)
{
    g_autofree char *text =
        json_is_string(value) ? g_strdup(json_string_value(value)) : json_dumps(value, JSON_ENCODE_ANY);
    g_string_append_uri_escaped(url, text, NULL, FALSE);
}

/* Removes from `fields` those that go into the URL. */
static char *build_url(const HttpClient *client, const Operation *operation, json_t *fields)
{
    GString *url = g_string_new(client->url);
    g_auto(GStrv) parts = g_strsplit_set(operation->path, "{}", -1);
    for (size_t i = 0; parts[i]; i++) {
        if (i % 2 == 0) {
            g_string_append(url, parts[i]);
            continue;
        }
        append_value(url, json_object_get(fields, parts[i]));
        json_object_del(fields, parts[i]);
    }
    const char *name;
    json_t *value;
    char separator = '?';
    json_object_foreach (operation_has_body(operation) ? NULL : fields, name, value) {
        g_string_append_printf(url, "%c%s=", separator, name);
        append_value(url, value);
        separator = '&';
    }
    return g_string_free(url, FALSE);
}

static bool explain(HttpClient *client, CURLcode code, GError **error)
{
    const char *problem = *client->problem ? client->problem : curl_easy_strerror(code);
    long sent = 0;
    curl_easy_getinfo(client->curl, CURLINFO_REQUEST_SIZE, &sent);
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return fail(error, ERROR_INTERRUPTED, "Interrupted.");
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        return fail(error, ERROR_DENIED, "Cannot trust %s: %s. Set ca_file to its CA's certificate.", client->url,
                    problem);
    if (code == CURLE_WRITE_ERROR)
        return fail(error, ERROR_FAILED, "A reply from %s is above the limit of %d bytes.", client->url,
                    MAX_REPLY_SIZE);
    if (sent > 0)
        return fail(error, ERROR_LOST, "No answer from %s: %s.", client->url, problem);
    return fail(error, ERROR_UNREACHABLE, "Cannot connect to %s: %s. Is hbsh serve running there?", client->url,
                problem);
}

static bool perform(HttpClient *client, GString *reply, GError **error)
{
    client->problem[0] = '\0';
    curl_easy_setopt(client->curl, CURLOPT_WRITEDATA, g_string_truncate(reply, 0));
    CURLcode code = curl_easy_perform(client->curl);
    client->has_connected |= code == CURLE_OK;
    return code == CURLE_OK || explain(client, code, error);
}

static json_t *parse_reply(HttpClient *client, const GString *reply, GError **error)
{
    long status = 0;
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
    const char *type = NULL;
    curl_easy_getinfo(client->curl, CURLINFO_CONTENT_TYPE, &type);
    const char *end = text_equal(type, ATTACHMENT_TYPE) ? memchr(reply->str, '\n', reply->len) : NULL;
    size_t length = end ? (size_t)(end - reply->str) : reply->len;
    json_auto_t *body = json_loadb(reply->str, length, 0, NULL);
    if (end)
        json_object_set_new(body, ATTACHMENT, json_stringn_nocheck(end + 1, reply->len - length - 1));
    const json_t *refusal = json_object_get(body, "error");
    if (status / 100 == 2 && json_is_object(body))
        return json_incref(body);
    if (json_text(refusal, "message"))
        return fail_null(error, error_kind_named(json_text(refusal, "kind")), "%s", json_text(refusal, "message"));
    return fail_null(error, ERROR_FAILED, "%s answered with HTTP status %ld, and not as hbsh serve does.", client->url,
                     status);
}

json_t *http_client_call(HttpClient *client, const Operation *operation, const json_t *input, GError **error)
{
    json_auto_t *fields = json_copy((json_t *)input);
    g_autofree char *url = build_url(client, operation, fields);
    g_autofree char *body = operation_has_body(operation) ? json_dumps(fields, JSON_COMPACT) : NULL;
    curl_easy_setopt(client->curl, CURLOPT_URL, url);
    curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, body);
    if (!body)
        curl_easy_setopt(client->curl, CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(client->curl, CURLOPT_CUSTOMREQUEST, operation->method);
    /* The server retries for its own timeout, and its last attempt may take as long again. */
    curl_easy_setopt(client->curl, CURLOPT_TIMEOUT,
                     2 * client->timeout_seconds + 1 + 2 * (long)json_int(input, "timeout"));

    g_autoptr(GString) reply = g_string_new(NULL);
    Attempts attempts = {retry_within(client->timeout_seconds), operation->effect};
    while (!perform(client, reply, error)) {
        if (!attempts_again(&attempts, client->has_connected, error))
            return NULL;
    }
    return parse_reply(client, reply, error);
}
