#include "admin/remote.h"

#include "admin/token.h"
#include "base/text.h"

enum { MAX_REPLY_SIZE = 1 << 30, HTTP_OK = 200, HTTP_UNAUTHORIZED = 401 };

Remote *remote_new(const Config *config, const json_t *settings, GError **error)
{
    const char *url = json_text(settings, "rest");
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    const char *scheme = uri ? g_uri_get_scheme(uri) : NULL;
    if ((!text_equal(scheme, "http") && !text_equal(scheme, "https")) || !g_uri_get_host(uri) || strpbrk(url, "@?#"))
        return fail_null(error, ERROR_USAGE, "The rest setting of %s must be http(s)://HOST:PORT.",
                         json_text(settings, "name"));
    Reach *reach = reach_new(config, settings, error);
    if (!reach)
        return NULL;
    Remote *remote = g_new(Remote, 1);
    *remote = (Remote){reach, http_new(reach), g_strndup(url, strlen(url) - (g_str_has_suffix(url, "/") ? 1 : 0)),
                       g_strdup(g_uri_get_host(uri))};
    return remote;
}

void remote_free(Remote *remote)
{
    http_free(remote->http);
    reach_free(remote->reach);
    g_free(remote->url);
    g_free(remote->host);
    g_free(remote);
}

/* A ticket's authenticator is good for one request only. */
HttpCall *remote_attempt(Remote *remote, HttpRequest request, GError **error)
{
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *header = request.headers; header && *header; header++)
        g_ptr_array_add(headers, g_strdup(*header));
    if (remote->wants_kerberos) {
        g_autofree char *proof = login_negotiate(remote->reach->login, remote->host, error);
        if (!proof)
            return NULL;
        g_ptr_array_add(headers, g_strconcat("Authorization: ", proof, NULL));
    }
    g_ptr_array_add(headers, NULL);
    request.headers = (const char *const *)headers->pdata;
    return http_fetch(remote->http, &request, MAX_REPLY_SIZE, error);
}

HttpCall *remote_fetch(Remote *remote, const HttpRequest *request, Effect effect, GError **error)
{
    Attempts attempts = {retry_within(config_timeout(remote->reach->settings)), effect};
    HttpCall *call;
    while (!(call = remote_attempt(remote, *request, error))) {
        if (error_is(*error, ERROR_UNREACHABLE))
            error_append(error, "Is hbsh serve or a REST gateway running there?");
        if (!attempts_again(&attempts, http_has_connected(remote->http), error))
            break;
    }
    return call;
}

bool remote_identify(Remote *remote, GError **error)
{
    g_autofree char *url = g_strconcat(remote->url, "/version/rest", NULL);
    const char *headers[] = {"Accept: application/json", NULL};
    g_autoptr(HttpCall) call = remote_fetch(remote, &(HttpRequest){"GET", url, headers}, EFFECT_READS, error);
    if (!call)
        return false;
    const char *challenge = http_status(call) == HTTP_UNAUTHORIZED ? http_header(call, "www-authenticate") : NULL;
    json_auto_t *versions = json_loadb((char *)http_body(call).data, http_body(call).len, 0, NULL);
    remote->wants_kerberos = challenge && g_str_has_prefix(challenge, "Negotiate");
    remote->is_gateway = remote->wants_kerberos || (http_status(call) == HTTP_OK && json_text(versions, "REST"));
    if (remote->is_gateway || text_equal(challenge, TOKEN_CHALLENGE))
        return true;
    return fail(error, http_status(call) > 500 ? ERROR_BUSY : ERROR_FAILED,
                "%s answered with HTTP status %d, and neither as hbsh serve nor as HBase's REST gateway does.",
                remote->url, http_status(call));
}
