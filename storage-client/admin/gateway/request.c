/* Requests to the gateway, and the meaning of its replies. */
#include "admin/gateway/handlers.h"

enum { HTTP_UNAUTHORIZED = 401, HTTP_FORBIDDEN = 403, HTTP_SERVER_ERROR = 500 };

/* With its namespace, a table cannot be taken for one of the gateway's own paths, such as /version. */
static char *url_of(const Remote *remote, const GatewayRequest *request)
{
    GString *url = g_string_new(remote->url);
    if (request->table) {
        g_string_append(url, strchr(request->table, ':') ? "/" : "/default:");
        g_string_append_uri_escaped(url, request->table, ":", FALSE);
    }
    return g_string_free(g_string_append(url, request->path), FALSE);
}

HttpCall *gateway_send(Remote *remote, const GatewayRequest *request, GError **error)
{
    g_autofree char *url = url_of(remote, request);
    g_autofree char *body = json_dumps(request->body, JSON_COMPACT | JSON_ENSURE_ASCII);
    const char *headers[] = {"Accept: application/json", "Content-Type: application/json", "X-XSRF-HEADER: hbsh",
                             request->ends_connection ? "Connection: close" : NULL, NULL};
    gint64 patience = json_int_or(remote->reach->settings, "procedure_timeout", DEFAULT_PROCEDURE_SECONDS);
    HttpRequest http = {request->method, url, headers, bytes_of_string(body ? body : ""),
                        request->is_slow ? patience : 0};
    return request->is_single ? remote_attempt(remote, http, error)
                              : remote_fetch(remote, &http, request->effect, error);
}

/* A refusal is a line such as "Not found", and at times a Java exception after it. */
static void explain(const Remote *remote, const HttpCall *call, Effect effect, GError **error)
{
    int status = http_status(call);
    const char *body = (const char *)http_body(call).data;
    const char *second = strstr(body, "\r\n");
    const char *exception = second && g_regex_match_simple("^\\r\\n(org|java)\\.[\\w.$]+:", second, G_REGEX_RAW, 0)
                                ? second + strlen("\r\n")
                                : NULL;
    g_autofree char *class_name = exception ? g_strndup(exception, strcspn(exception, ":")) : NULL;
    if (exception)
        rpc_set_exception(error, class_name, exception);
    else if (status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN)
        error_set(error, ERROR_DENIED, "The gateway at %s refuses this with HTTP status %d: it is read-only%s.",
                  remote->url, status, remote->wants_kerberos ? ", or does not accept the Kerberos ticket" : "");
    else
        error_set(error, ERROR_FAILED, "The gateway at %s answered with HTTP status %d. Its log may say why.",
                  remote->url, status);
    if (status == HTTP_FORBIDDEN)
        (*error)->code = ERROR_DENIED;
    /* The gateway's own call was cut off, or a proxy's to the gateway. */
    bool is_cut_off = exception ? g_regex_match_simple("Time[dD]?[oO]ut|RetriesExhausted|Connect", class_name, 0, 0)
                                : status > HTTP_SERVER_ERROR;
    if (is_cut_off)
        (*error)->code = effect == EFFECT_READS ? ERROR_BUSY : ERROR_UNKNOWN;
    if (error_is(*error, ERROR_UNKNOWN))
        error_append(error, "The change may or may not have been made: look before you repeat it.");
}

json_t *gateway_parse(const Remote *remote, const HttpCall *call, Effect effect, GError **error)
{
    if (http_status(call) / 100 != 2) {
        explain(remote, call, effect, error);
        return NULL;
    }
    Bytes body = http_body(call);
    json_auto_t *reply = body.len && effect == EFFECT_READS
                             ? json_loadb((char *)body.data, body.len, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL)
                             : json_object();
    return reply ? json_incref(reply)
                 : fail_null(error, ERROR_FAILED, "The gateway at %s sent a reply that is not JSON.", remote->url);
}

json_t *gateway_request(Remote *remote, const GatewayRequest *request, GError **error)
{
    g_autoptr(HttpCall) call = gateway_send(remote, request, error);
    return call ? gateway_parse(remote, call, request->effect, error) : NULL;
}

json_t *gateway_fetch_list(Remote *remote, const char *table, const char *path, const char *key, GError **error)
{
    json_auto_t *reply = gateway_request(remote, &(GatewayRequest){"GET", table, path}, error);
    if (reply && !json_is_array(json_object_get(reply, key)))
        return fail_null(error, ERROR_FAILED, "The reply of the gateway at %s has no '%s'.", remote->url, key);
    return json_incref(json_object_get(reply, key));
}

json_t *gateway_encode(Bytes bytes)
{
    g_autofree char *text = g_base64_encode(bytes.data, bytes.len);
    return json_string_nocheck(text);
}

json_t *gateway_encode_printed(const json_t *printed)
{
    g_autoptr(GString) bytes = json_unescaped(printed);
    return gateway_encode(bytes_of_buffer(bytes));
}

GString *gateway_decode(const json_t *string)
{
    Bytes text = json_contents(string);
    GString *bytes = g_string_sized_new(text.len / 4 * 3 + 3);
    gsize length =
        text.len ? g_base64_decode_step((char *)text.data, text.len, (guchar *)bytes->str, &(int){}, &(guint){}) : 0;
    return g_string_set_size(bytes, length);
}

bool gateway_is_text(Bytes bytes)
{
    const char *end = (const char *)bytes.data + bytes.len;
    const char *at = (const char *)bytes.data;
    while (at < end && !g_utf8_validate_len(at, (gsize)(end - at), &at)) {
        if (*at++)
            return false;
    }
    return true;
}
