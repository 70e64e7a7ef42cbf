#include "net/http_line.h"

#include "base/text.h"

enum { MAX_CONNECT_SECONDS = 10 };

HttpLine *http_line_new(void)
{
    static GMutex lock; /* the first handle initialises the library */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    HttpLine *line = g_new0(HttpLine, 1);
    line->curl = curl_easy_init();
    line->multi = curl_multi_init();
    return line;
}

void http_line_free(void *data)
{
    HttpLine *line = data;
    curl_easy_cleanup(line->curl);
    curl_multi_cleanup(line->multi);
    g_free(line->host);
    g_free(line);
}

/* Gives the address to connect to. The certificate must still be for the URL's host. */
static Address map_host(HttpLine *line, HostMap *hosts, const Address *named)
{
    Address to = hosts ? host_map_apply(hosts, named) : *named;
    if (to.port != named->port || !text_equal(to.host, named->host)) {
        g_autofree char *rule = g_strdup_printf(strchr(to.host, ':') ? "::[%s]:%d" : "::%s:%d", to.host, to.port);
        line->detour = curl_slist_append(NULL, rule);
        curl_easy_setopt(line->curl, CURLOPT_CONNECT_TO, line->detour);
    }
    return to;
}

/* The tarball's libcurl was built for Debian, and other systems keep their certificates elsewhere. NULL leaves the
 * choice to libcurl. */
static const char *foreign_ca_file(CURL *curl)
{
    static const char *const places[] = {"/etc/pki/tls/certs/ca-bundle.crt",
                                         "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem"};
    char *usual = NULL;
    curl_easy_getinfo(curl, CURLINFO_CAINFO, &usual);
    if (!usual || g_file_test(usual, G_FILE_TEST_EXISTS))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        if (g_file_test(places[i], G_FILE_TEST_EXISTS))
            return places[i];
    }
    return NULL;
}

bool http_line_aim(HttpLine *line, const Reach *reach, const Address *named, const char *ca_file, GError **error)
{
    int timeout = config_timeout(reach->settings);
    curl_easy_setopt(line->curl, CURLOPT_CONNECTTIMEOUT, (long)MIN(timeout, MAX_CONNECT_SECONDS));
    ca_file = ca_file ? ca_file : foreign_ca_file(line->curl);
    if (ca_file) {
        curl_easy_setopt(line->curl, CURLOPT_CAINFO, ca_file);
        curl_easy_setopt(line->curl, CURLOPT_CAPATH, NULL);
    }
    Address address = map_host(line, reach->hosts, named);
    if (reach->tunnel) {
        line->tunnelled = (TunnelHttp){reach->tunnel, address, timeout};
        return tunnel_carry(&line->tunnelled, line->curl, error);
    }
    if (!text_equal(line->host, address.host)) {
        g_free(line->host);
        line->host = g_strdup(address.host);
        line->is_loopback = address_is_loopback(address.host);
    }
    if (line->is_loopback)
        curl_easy_setopt(line->curl, CURLOPT_NOPROXY, "*");
    return true;
}

void http_line_reset(HttpLine *line)
{
    curl_multi_remove_handle(line->multi, line->curl);
    curl_easy_reset(line->curl);
    g_clear_pointer(&line->detour, curl_slist_free_all);
    g_clear_error(&line->tunnelled.problem);
}
