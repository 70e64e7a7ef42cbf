#include "net/reach.h"

Reach *reach_new(const Config *config, const json_t *settings, GError **error)
{
    g_autoptr(Reach) reach = g_new(Reach, 1);
    *reach = (Reach){config, settings, site_load(json_text(settings, "conf"), error)};
    if (!reach->site || !(reach->login = login_new(reach, error)))
        return NULL;
    if (!(reach->hosts = host_map_parse(json_text(settings, "hosts"), error)))
        return NULL;
    if (json_text(settings, "ssh"))
        reach->tunnel = tunnel_find(config, json_text(settings, "ssh"));
    return g_steal_pointer(&reach);
}

void reach_free(Reach *reach)
{
    g_clear_pointer(&reach->login, login_free);
    g_clear_pointer(&reach->hosts, g_hash_table_unref);
    g_clear_pointer(&reach->site, site_free);
    g_free(reach);
}

Socket *reach_dial(const Reach *reach, const char *role, const Address *address, int timeout_seconds, GError **error)
{
    Address to = host_map_apply(reach->hosts, address);
    return reach->tunnel ? tunnel_dial(reach->tunnel, role, &to, timeout_seconds, error)
                         : socket_dial(role, &to, timeout_seconds, error);
}
