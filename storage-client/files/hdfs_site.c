/* A service is a name service, or "" for the NameNode that has none. A member of one is known by the suffix of its
 * keys, such as ".prod.nn1". */
#include "files/hdfs_site.h"

#include "base/text.h"

enum { MAX_NAMENODES = 16 };

static const struct {
    const char *key;
    int usual;
} ports[] = {
    [NAMENODE_RPC] = {"dfs.namenode.rpc-address", 8020},
    [NAMENODE_HTTP] = {"dfs.namenode.http-address", 9870},
    [NAMENODE_HTTPS] = {"dfs.namenode.https-address", 9871},
};

static const char *const general_keys[] = {"fs.defaultFS", "dfs.nameservices", "dfs.http.policy",
                                           "dfs.encrypt.data.transfer", "dfs.data.transfer.protection"};

#define MEMBERS_KEY "dfs.ha.namenodes."

static char *get(const Site *site, const char *stem, const char *suffix)
{
    g_autofree char *key = g_strconcat(stem, suffix, NULL);
    return site_get(site, key, NULL);
}

static GPtrArray *get_words(const Site *site, const char *stem, const char *suffix)
{
    g_autofree char *text = get(site, stem, suffix);
    g_auto(GStrv) parts = g_strsplit_set(text ? text : "", ", \t\r\n", -1);
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (char **part = parts; *part; part++) {
        if (**part)
            g_ptr_array_add(words, g_strdup(*part));
    }
    return words;
}

static GPtrArray *list_services(const Site *site)
{
    GPtrArray *services = get_words(site, "dfs.nameservices", "");
    g_ptr_array_add(services, g_strdup(""));
    return services;
}

static GPtrArray *list_members(const Site *site, const char *service)
{
    g_autoptr(GPtrArray) ids = get_words(site, MEMBERS_KEY, service);
    GPtrArray *members = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < ids->len; i++)
        g_ptr_array_add(members, g_strconcat(".", service, ".", ids->pdata[i], NULL));
    if (members->len == 0)
        g_ptr_array_add(members, g_strconcat(*service ? "." : "", service, NULL));
    return members;
}

static char *default_authority(const Site *site)
{
    g_autofree char *url = site_get(site, "fs.defaultFS", "");
    const char *rest = g_str_has_prefix(url, "hdfs://") ? url + strlen("hdfs://") : NULL;
    return rest ? g_strndup(rest, strcspn(rest, "/")) : NULL;
}

static bool find_address(const Site *site, const char *member, NameNodePort port, Address *address, GError **error)
{
    g_autofree char *rpc = get(site, ports[NAMENODE_RPC].key, member);
    if (!rpc && (*member || !(rpc = default_authority(site))))
        return fail(error, ERROR_USAGE, "The site files do not set %s%s.", ports[NAMENODE_RPC].key, member);
    if (!address_parse(rpc, ports[NAMENODE_RPC].usual, address, error))
        return false;
    if (port == NAMENODE_RPC)
        return true;
    g_autofree char *general = site_get(site, ports[port].key, "0.0.0.0");
    g_autofree char *own = get(site, ports[port].key, member);
    Address web;
    if (!address_parse(own ? own : general, ports[port].usual, &web, error))
        return false;
    bool listens_everywhere = text_equal(web.host, "0.0.0.0") || text_equal(web.host, "::");
    *address = address_of(listens_everywhere ? address->host : web.host, web.port);
    return true;
}

static GArray *list_addresses(const Site *site, const char *service, NameNodePort port, GError **error)
{
    g_autoptr(GPtrArray) members = list_members(site, service);
    g_autoptr(GArray) addresses = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(Address)), members->len);
    for (guint i = 0; i < members->len; i++) {
        if (!find_address(site, members->pdata[i], port, &g_array_index(addresses, Address, i), error))
            return NULL;
    }
    return g_steal_pointer(&addresses);
}

static bool is_same(const Address *a, const Address *b)
{
    return a->port == b->port && g_ascii_strcasecmp(a->host, b->host) == 0;
}

/* As in Hadoop, a service's name may be written with the usual port. A service that is ill defined has no members. */
char *hdfs_site_find_service(const Site *site, const Address *sought, NameNodePort port)
{
    g_autoptr(GPtrArray) services = list_services(site);
    for (guint i = 0; i < services->len; i++) {
        g_autoptr(GError) ignored = NULL;
        g_autoptr(GArray) members = list_addresses(site, services->pdata[i], port, &ignored);
        Address name = address_of(services->pdata[i], ports[port].usual);
        bool matches = is_same(sought, &name);
        for (guint j = 0; members && j < members->len; j++)
            matches |= is_same(sought, &g_array_index(members, Address, j));
        if (matches)
            return g_strdup(services->pdata[i]);
    }
    return NULL;
}

GArray *hdfs_site_resolve(const Site *site, const char *authority, NameNodePort port, GError **error)
{
    g_auto(GStrv) items = g_strsplit(authority, ",", -1);
    guint count = MAX(g_strv_length(items), 1);
    if (count > MAX_NAMENODES)
        return fail_null(error, ERROR_USAGE, "A location names at most %d NameNodes.", MAX_NAMENODES);
    g_autoptr(GArray) addresses = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(Address)), count);
    for (guint i = 0; i < count; i++) {
        if (!address_parse(items[i] ? items[i] : "", ports[port].usual, &g_array_index(addresses, Address, i), error))
            return NULL;
    }
    g_autofree char *service =
        count == 1 ? hdfs_site_find_service(site, &g_array_index(addresses, Address, 0), port) : NULL;
    return service ? list_addresses(site, service, port, error) : g_steal_pointer(&addresses);
}

static bool setting_has(const Site *site, const char *key, const char *part)
{
    g_autofree char *value = site_get(site, key, "");
    g_autofree char *lower = g_ascii_strdown(value, -1);
    return strstr(lower, part) != NULL;
}

GArray *hdfs_site_find_web(const Site *site, const Address *namenode, NameNodePort *port, GError **error)
{
    g_autofree char *service = hdfs_site_find_service(site, namenode, NAMENODE_RPC);
    if (!service)
        return fail_null(error, ERROR_FAILED, "The site files do not say where %s:%d serves it.", namenode->host,
                         namenode->port);
    *port = setting_has(site, "dfs.http.policy", "https") ? NAMENODE_HTTPS : NAMENODE_HTTP;
    if (*port == NAMENODE_HTTP && (setting_has(site, "dfs.encrypt.data.transfer", "true") ||
                                   setting_has(site, "dfs.data.transfer.protection", "privacy")))
        return fail_null(error, ERROR_FAILED, "It has no TLS there, though the cluster encrypts its other transfers.");
    return list_addresses(site, service, *port, error);
}

static void copy_setting(const Site *site, const char *stem, const char *suffix, json_t *settings)
{
    g_autofree char *key = g_strconcat(stem, suffix, NULL);
    g_autofree char *value = site_get(site, key, NULL);
    if (value)
        json_object_set_new(settings, key, json_valid_string(value));
}

json_t *hdfs_site_export(const Site *site)
{
    json_t *settings = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(general_keys); i++)
        copy_setting(site, general_keys[i], "", settings);
    g_autoptr(GPtrArray) services = list_services(site);
    for (guint i = 0; i < services->len; i++) {
        copy_setting(site, MEMBERS_KEY, services->pdata[i], settings);
        g_autoptr(GPtrArray) members = list_members(site, services->pdata[i]);
        for (guint j = 0; j < members->len; j++) {
            for (size_t port = 0; port < G_N_ELEMENTS(ports); port++)
                copy_setting(site, ports[port].key, members->pdata[j], settings);
        }
    }
    return settings;
}

static bool is_exported(const char *key)
{
    bool found = g_str_has_prefix(key, MEMBERS_KEY);
    for (size_t i = 0; i < G_N_ELEMENTS(ports); i++)
        found |= g_str_has_prefix(key, ports[i].key);
    for (size_t i = 0; i < G_N_ELEMENTS(general_keys); i++)
        found |= text_equal(key, general_keys[i]);
    return found;
}

/* A variable in a server's value would be expanded from this machine's environment. */
void hdfs_site_import(Site *site, const json_t *settings)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)settings, key, value) {
        g_autofree char *own = site_get(site, key, NULL);
        if (!own && is_exported(key) && json_is_string(value) && !strstr(json_string_value(value), "${"))
            site_set(site, key, json_string_value(value));
    }
}
