#include "net/tunnel.h"

Tunnel *tunnel_new(G_GNUC_UNUSED const Config *config, const json_t *settings, GError **error)
{
    return fail_null(error, ERROR_USAGE, "Cluster %s sets ssh, which this release does not support.",
                     json_text(settings, "name"));
}

void tunnel_free(Tunnel *tunnel)
{
    g_free(tunnel);
}

Socket *tunnel_dial(G_GNUC_UNUSED Tunnel *tunnel, const char *role, G_GNUC_UNUSED const Address *address,
                    G_GNUC_UNUSED int timeout_seconds, GError **error)
{
    return fail_null(error, ERROR_USAGE, "This release cannot reach %s through a gateway.", role);
}
