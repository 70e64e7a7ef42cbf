#include "admin/http_client.h"

#include "admin/token.h"
#include "base/text.h"

struct HttpClient {
    Remote *remote;
    char *authorization;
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

/* Beyond an SSH gateway, a name does not mean what it means here. */
static bool is_private(const Remote *remote)
{
    if (g_ascii_strncasecmp(remote->url, "https:", strlen("https:")) == 0)
        return true;
    return remote->reach->tunnel ? g_regex_match_simple("^(localhost|127(\\.\\d+){3}|::1)$", remote->host, 0, 0)
                                 : address_is_loopback(remote->host);
}

HttpClient *http_client_new(Remote *remote, GError **error)
{
    if (!is_private(remote))
        return fail_null(error, ERROR_USAGE, "%s would carry the token in the clear. Use https.", remote->url);
    g_autofree char *token = read_token(remote->reach->settings, error);
    if (!token)
        return NULL;
    HttpClient *client = g_new(HttpClient, 1);
    *client = (HttpClient){remote, g_strconcat("Authorization: Bearer ", token, NULL)};
    return client;
}

void http_client_free(HttpClient *client)
{
    g_free(client->authorization);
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
    GString *url = g_string_new(client->remote->url);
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
    return fail_null(error, ERROR_FAILED, "%s answered with HTTP status %d, and not as hbsh serve does.",
                     client->remote->url, status);
}

json_t *http_client_call(HttpClient *client, const Operation *operation, const json_t *input, GError **error)
{
    json_auto_t *fields = json_copy((json_t *)input);
    g_autofree char *url = build_url(client, operation, fields);
    g_autofree char *body = operation_has_body(operation) ? json_dumps(fields, JSON_COMPACT) : NULL;
    const char *headers[] = {client->authorization, "Content-Type: application/json", NULL};
    gint64 timeout = config_timeout(client->remote->reach->settings);
    /* The server retries for its own timeout, and its last attempt may take as long again. */
    HttpRequest request = {operation->method, url, headers, bytes_of_string(body ? body : ""),
                           2 * timeout + 1 + 2 * json_int(input, "timeout")};
    g_autoptr(HttpCall) call = remote_fetch(client->remote, &request, operation->effect, error);
    return call ? parse_reply(client, call, error) : NULL;
}
