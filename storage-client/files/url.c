/* From a location's URL to its driver. */
#include "base/text.h"
#include "files/driver.h"

typedef struct {
    const char *scheme;
    int default_port; /* 0 where there is no server, or where there are NameNodes; -1 where the driver finds it */
    FileStore *(*create)(const FileServer *server);
    bool has_namenodes;
    NameNodePort namenode_port;
} Scheme;

static const Scheme schemes[] = {
    {"file", 0, local_store_new},
    {"hdfs", 0, hdfs_store_new, true, NAMENODE_RPC},
    {"webhdfs", 0, webhdfs_store_new, true, NAMENODE_HTTP},
    {"swebhdfs", 0, webhdfs_store_new, true, NAMENODE_HTTPS},
    {"s3a", 0, s3_store_new},
    {"sftp", -1, sftp_store_new},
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

static bool find_namenodes(const char *hosts, NameNodePort port, FileServer *server, GError **error)
{
    hdfs_site_import(server->reach->site, server->options->hdfs_site);
    server->namenode_port = port;
    server->namenodes = hdfs_site_resolve(server->reach->site, hosts, port, error);
    if (server->namenodes)
        server->address = g_array_index(server->namenodes, Address, 0);
    return server->namenodes != NULL;
}

/* What is refused may hold a secret, so it is not shown. */
static bool parse_bucket(const char *authority, FileServer *server, GError **error)
{
    size_t length = strspn(authority, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_");
    if (!g_ascii_isalnum(*authority) || authority[length] || length >= sizeof server->address.host)
        return fail(error, ERROR_USAGE, "A location on S3 is s3a://BUCKET/PATH, with no keys or endpoint in it.");
    server->address = address_of(authority, 0);
    return true;
}

static bool parse_server(char *authority, const Scheme *kind, FileServer *server, GError **error)
{
    if (kind->create == s3_store_new)
        return parse_bucket(authority, server, error);
    char *at = strrchr(authority, '@');
    if (at) {
        *at = '\0';
        server->user = authority;
    }
    if (at && strchr(authority, ':'))
        return fail(error, ERROR_USAGE, "A location takes no password. Use an SSH key or agent.");
    const char *host = at ? at + 1 : authority;
    if (kind->has_namenodes)
        return find_namenodes(host, kind->namenode_port, server, error);
    if (kind->default_port)
        return address_parse(host, kind->default_port, &server->address, error);
    if (*host && !text_equal(host, "localhost"))
        return fail(error, ERROR_USAGE, "A local directory is written file:///path, with three slashes.");
    return true;
}

/* A name service is spelt out, since two clusters often give theirs the same name. */
static char *normal_url(const char *scheme, const FileServer *server, const char *root)
{
    if (!server->address.port)
        return g_strconcat(scheme, "://", server->address.host, root, NULL);
    g_autofree char *origin = g_uri_join(G_URI_FLAGS_ENCODED, scheme, server->user, server->address.host,
                                         server->address.port, "", NULL, NULL);
    GString *url = g_string_new(origin);
    for (guint i = 1; server->namenodes && i < server->namenodes->len; i++) {
        const Address *other = &g_array_index(server->namenodes, Address, i);
        g_string_append_printf(url, strchr(other->host, ':') ? ",[%s]:%d" : ",%s:%d", other->host, other->port);
    }
    return g_string_free(g_string_append(url, root), FALSE);
}

FileStore *file_store_open(const char *url, const FileStoreOptions *options, GError **error)
{
    const char *scheme = url[0] == '/' ? "file" : g_uri_peek_scheme(url);
    size_t kind = 0;
    while (kind < G_N_ELEMENTS(schemes) && !text_equal(schemes[kind].scheme, scheme))
        kind++;
    if (kind == G_N_ELEMENTS(schemes))
        return fail_null(error, ERROR_USAGE,
                         "hbsh reaches files by hdfs://, (s)webhdfs://, s3a://, sftp:// and file://, not by %s://.",
                         scheme ? scheme : url);

    g_autofree char *authority = NULL;
    const char *path = split_authority(url[0] == '/' ? url : strchr(url, ':') + 1, &authority);
    bool has_server = schemes[kind].default_port || schemes[kind].has_namenodes;
    /* Other stores must open without the cluster's site files or its login. */
    const json_t *cluster = schemes[kind].has_namenodes ? options->cluster : NULL;
    g_autoptr(Reach) reach = has_server ? reach_new(options->config, cluster, error) : NULL;
    FileServer server = {.options = options, .reach = reach};
    if (*error || !parse_server(authority, &schemes[kind], &server, error))
        return NULL;
    g_autoptr(GArray) namenodes [[maybe_unused]] = server.namenodes;
    path = schemes[kind].create == s3_store_new && !*path ? "/" : path;
    if (path[0] != '/' || !g_utf8_validate(url, -1, NULL))
        return fail_null(error, ERROR_USAGE, "The location %s needs an absolute path, in UTF-8.", url);

    FileStore *store = schemes[kind].create(&server);
    store->reach = g_steal_pointer(&reach);
    store->root = g_canonicalize_filename(path + strspn(path, "/"), "/");
    store->url = normal_url(scheme, &server, store->root);
    store->mode = 0700;
    return store;
}
