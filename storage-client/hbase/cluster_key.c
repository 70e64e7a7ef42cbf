#include "hbase/cluster_key.h"

#include "base/text.h"

#define QUORUM "hbase.zookeeper.quorum"
#define PORT "hbase.zookeeper.property.clientPort"
#define PARENT "zookeeper.znode.parent"

char *cluster_key_of_site(const Site *site)
{
    g_autofree char *quorum = site_get(site, QUORUM, "localhost");
    g_autofree char *port = site_get(site, PORT, "2181");
    g_autofree char *parent = site_get(site, PARENT, "/hbase");
    g_auto(GStrv) pieces = g_strsplit_set(quorum, " \t\r\n", -1);
    g_autofree char *members = g_strjoinv("", pieces);
    return g_strjoin(":", members, port, parent, NULL);
}

enum { MEMBERS = 1, COMMON_PORT, ZNODE, PARTS };

static GStrv split(const char *key)
{
    GStrv parts = g_regex_split_simple("^([^\\s/]+):(\\d{1,5}):(/.*[^/])\\z", key ? key : "", 0, 0);
    if (parts && g_strv_length(parts) >= PARTS)
        return parts;
    g_strfreev(parts);
    return NULL;
}

bool cluster_key_apply(const char *key, Site *site, GError **error)
{
    g_auto(GStrv) parts = split(key);
    if (!parts)
        return fail(error, ERROR_USAGE, "'%.200s' is not a cluster key, such as 'zk1,zk2:2181:/hbase'.", key);
    site_set(site, QUORUM, parts[MEMBERS]);
    site_set(site, PORT, parts[COMMON_PORT]);
    site_set(site, PARENT, parts[ZNODE]);
    return true;
}

/* Each as host:port/znode. */
static GStrv list_members(const char *key)
{
    g_auto(GStrv) parts = split(key);
    GStrv members = g_strsplit(parts ? parts[MEMBERS] : "", ",", -1);
    for (char **member = members; parts && *member; member++) {
        g_autofree char *host = g_ascii_strdown(*member, -1);
        bool has_port = strchr(host, ':') && !g_str_has_suffix(host, "]");
        g_free(*member);
        *member = g_strconcat(host, has_port ? "" : ":", has_port ? "" : parts[COMMON_PORT], parts[ZNODE], NULL);
    }
    return members;
}

bool cluster_key_is_same(const char *a, const char *b)
{
    g_auto(GStrv) first = list_members(a);
    g_auto(GStrv) second = list_members(b);
    for (char **member = first; *member; member++) {
        if (g_strv_contains((const char *const *)second, *member))
            return true;
    }
    return false;
}
