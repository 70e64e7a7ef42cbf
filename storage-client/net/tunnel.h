/* Connections through an SSH gateway, which logs in on first use and again after a loss. Threads may share a tunnel. */
#pragma once

#include "base/config.h"
#include "net/socket.h"

typedef struct Tunnel Tunnel;

/* Takes a route as ssh_target_find does. The configuration owns the tunnel, so that all who need it share its logins.
 */
Tunnel *tunnel_find(const Config *config, const char *route);

/* As socket_dial. The gateway resolves the host's name. */
Socket *tunnel_dial(Tunnel *tunnel, const char *role, const Address *address, int timeout_seconds, GError **error);

typedef struct {
    Tunnel *tunnel;
    Address address;
    int timeout_seconds;
    GError *problem; /* why the transfer got no connection, if it got none; the owner frees it */
} TunnelHttp;

/* Logs in, and sends a libcurl handle's next transfer through the tunnel, and through no proxy. The struct must stay
 * where it is until that has ended. */
bool tunnel_carry(TunnelHttp *http, void *curl, GError **error);
