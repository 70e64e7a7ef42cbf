/* From a location's URL to its driver. */
#include "base/text.h"
#include "files/driver.h"

static const struct {
    const char *scheme;
    int default_port; /* 0 where there is no server */
    FileStore *(*create)(const FileServer *server);
} schemes[] = {
    {"file", 0, local_store_new},
    {"hdfs", 8020, hdfs_store_new},
    {"sftp", 22, sftp_store_new},
};

bool file_is_location(const char *text)
{
    const char *scheme = g_uri_peek_scheme(text);
    return scheme && !g_str_has_prefix(scheme, "http") && strstr(text, ":/");
}

/* As in Hadoop, the path is taken as typed: '%', '?' and '#' are ordinary characters. */
static const char *split_authority(const char *rest, char **authority)
{
    size_t length = g_str_has_prefix(rest, "//") ? strcspn(rest + 2, "/") + 2 : 0;
    *authority = length ? g_strndup(rest + 2, length - 2) : g_strdup("");
    return rest + length;
}

static bool parse_server(char *authority, int default_port, FileServer *server, GError **error)
{
    char *at = strrchr(authority, '@');
    if (at) {
        *at = '\0';
        server->user = authority;
    }
    if (at && strchr(authority, ':'))
        return fail(error, ERROR_USAGE, "A location takes no password. Use an SSH key or agent.");
    const char *host = at ? at + 1 : authority;
    if (default_port)
        return address_parse(host, default_port, &server->address, error);
    if (*host && !text_equal(host, "localhost"))
        return fail(error, ERROR_USAGE, "A local directory is written file:///path, with three slashes.");
    return true;
}

static char *normal_url(const char *scheme, const FileServer *server, const char *root)
{
    if (!server->address.port)
        return g_strconcat("file://", root, NULL);
    g_autofree char *origin = g_uri_join(G_URI_FLAGS_ENCODED, scheme, server->user, server->address.host,
                                         server->address.port, "", NULL, NULL);
    return g_strconcat(origin, root, NULL);
}

FileStore *file_store_open(const char *url, const FileStoreOptions *options, GError **error)
{
    const char *scheme = url[0] == '/' ? "file" : g_uri_peek_scheme(url);
    size_t kind = 0;
    while (kind < G_N_ELEMENTS(schemes) && !text_equal(schemes[kind].scheme, scheme))
        kind++;
    if (kind == G_N_ELEMENTS(schemes))
        return fail_null(error, ERROR_USAGE, "hbsh reaches files by hdfs://, sftp:// and file://, not by %s://.",
                         scheme ? scheme : url);

    g_autofree char *authority = NULL;
    const char *path = split_authority(url[0] == '/' ? url : strchr(url, ':') + 1, &authority);
    FileServer server = {.options = options};
    if (!parse_server(authority, schemes[kind].default_port, &server, error))
        return NULL;
    if (path[0] != '/' || !g_utf8_validate(url, -1, NULL))
        return fail_null(error, ERROR_USAGE, "The location %s needs an absolute path, in UTF-8.", url);

    if (schemes[kind].default_port && !(server.reach = reach_new(options->config, options->cluster, error)))
        return NULL;
    FileStore *store = schemes[kind].create(&server);
    store->reach = server.reach;
    store->root = g_canonicalize_filename(path + strspn(path, "/"), "/");
    store->url = normal_url(scheme, &server, store->root);
    store->mode = 0700;
    return store;
}
