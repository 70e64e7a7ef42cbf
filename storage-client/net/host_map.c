#include "net/host_map.h"

static char *key_of(const char *host, int port)
{
    g_autofree char *lower = g_ascii_strdown(host, -1);
    return g_strdup_printf("%s %d", lower, port);
}

static bool add_pair(HostMap *map, const char *pair, GError **error)
{
    g_auto(GStrv) sides = g_strsplit(pair, "=", -1);
    Address from;
    Address to;
    if (g_strv_length(sides) != 2 || !address_parse(sides[0], 0, &from, error) ||
        !address_parse(sides[1], 0, &to, error))
        return fail(error, ERROR_USAGE, "The hosts setting has '%s', which is not HOST[:PORT]=HOST[:PORT].", pair);
    return g_hash_table_insert(map, key_of(from.host, from.port), g_memdup2(&to, sizeof to)) ||
           fail(error, ERROR_USAGE, "The hosts setting maps %s twice.", sides[0]);
}

HostMap *host_map_parse(const char *text, GError **error)
{
    g_autoptr(GHashTable) map = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!text)
        return g_steal_pointer(&map);
    g_auto(GStrv) around_signs = g_strsplit(text, "=", -1);
    for (char **part = around_signs; *part; part++)
        g_strstrip(*part);
    g_autofree char *tight = g_strjoinv("=", around_signs);
    g_auto(GStrv) pairs = g_strsplit_set(tight, ", \t", -1);
    for (char **pair = pairs; *pair; pair++) {
        if (**pair && !add_pair(map, *pair, error))
            return NULL;
    }
    return g_steal_pointer(&map);
}

Address host_map_apply(HostMap *map, const Address *address)
{
    g_autofree char *exact = key_of(address->host, address->port);
    g_autofree char *any_port = key_of(address->host, 0);
    const Address *to = g_hash_table_lookup(map, g_hash_table_contains(map, exact) ? exact : any_port);
    return to ? address_of(to->host, to->port ? to->port : address->port) : *address;
}
