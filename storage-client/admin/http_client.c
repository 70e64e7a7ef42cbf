#include "admin/http_client.h"

#include "admin/token.h"
#include "base/text.h"
#include "net/http.h"

enum { MAX_REPLY_SIZE = 1 << 30 };

struct HttpClient {
    Reach *reach;
    Http *http;
    char *url, *authorization;
};

static char *read_token(const json_t *settings, GError **error)
{
    const char *path =
        json_text(settings, "token_file") ? json_text(settings, "token_file") : g_getenv("HBSH_TOKEN_FILE");
    if (!path)
        return fail_null(error, ERROR_USAGE, "%s needs a token: set token_file in hbsh.conf, or HBSH_TOKEN_FILE.",
                         json_text(settings, "rest"));
    return token_read(path, error);
}

HttpClient *http_client_new(const Config *config, const json_t *settings, GError **error)
{
    const char *url = json_text(settings, "rest");
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : NULL;
    bool plain = text_equal(scheme, "http");
    if ((!plain && !text_equal(scheme, "https")) || !g_uri_get_host(uri) || strpbrk(url, "@?#"))
        return fail_null(error, ERROR_USAGE, "The rest setting of %s must be http(s)://HOST:PORT.",
                         json_text(settings, "name"));
    if (plain && !address_is_loopback(g_uri_get_host(uri)))
        return fail_null(error, ERROR_USAGE, "%s would carry the token in the clear. Use https.", url);
    g_autofree char *token = read_token(settings, error);
    Reach *reach = token ? reach_new(config, settings, error) : NULL;
    if (!reach)
        return NULL;
    HttpClient *client = g_new(HttpClient, 1);
    *client = (HttpClient){reach, http_new(reach), g_strndup(url, strlen(url) - (g_str_has_suffix(url, "/") ? 1 : 0)),
                           g_strconcat("Authorization: Bearer ", token, NULL)};
    return client;
}

void http_client_free(HttpClient *client)
{
    http_free(client->http);
    reach_free(client->reach);
    g_free(client->authorization);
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

static json_t *parse_reply(const HttpClient *client, const HttpCall *call, GError **error)
{
    int status = http_status(call);
    const char *reply = (const char *)http_body(call).data;
    size_t size = http_body(call).len;
    const char *end = text_equal(http_header(call, "content-type"), ATTACHMENT_TYPE) ? memchr(reply, '\n', size) : NULL;
    size_t length = end ? (size_t)(end - reply) : size;
    json_auto_t *body = json_loadb(reply, length, 0, NULL);
    if (end)
        json_object_set_new(body, ATTACHMENT, json_stringn_nocheck(end + 1, size - length - 1));
    const json_t *refusal = json_object_get(body, "error");
    if (status / 100 == 2 && json_is_object(body))
        return json_incref(body);
    if (json_text(refusal, "message"))
        return fail_null(error, error_kind_named(json_text(refusal, "kind")), "%s", json_text(refusal, "message"));
    return fail_null(error, ERROR_FAILED, "%s answered with HTTP status %d, and not as hbsh serve does.", client->url,
                     status);
}

json_t *http_client_call(HttpClient *client, const Operation *operation, const json_t *input, GError **error)
{
    json_auto_t *fields = json_copy((json_t *)input);
    g_autofree char *url = build_url(client, operation, fields);
    g_autofree char *body = operation_has_body(operation) ? json_dumps(fields, JSON_COMPACT) : NULL;
    const char *headers[] = {client->authorization, "Content-Type: application/json", NULL};
    gint64 timeout = config_timeout(client->reach->settings);
    /* The server retries for its own timeout, and its last attempt may take as long again. */
    HttpRequest request = {operation->method, url, headers, bytes_of_string(body ? body : ""),
                           2 * timeout + 1 + 2 * json_int(input, "timeout")};
    g_autoptr(HttpCall) call = NULL;
    Attempts attempts = {retry_within(timeout), operation->effect};
    while (!(call = http_fetch(client->http, &request, MAX_REPLY_SIZE, error))) {
        if (error_is(*error, ERROR_UNREACHABLE))
            error_append(error, "Is hbsh serve running there?");
        if (!attempts_again(&attempts, http_has_connected(client->http), error))
            return NULL;
    }
    return parse_reply(client, call, error);
}
