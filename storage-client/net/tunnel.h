/* Connections through a cluster's SSH gateway. Threads may share a tunnel. */
#pragma once

#include "base/config.h"
#include "net/socket.h"

typedef struct Tunnel Tunnel;

/* For a cluster whose settings have `ssh`. Connects on first use. The arguments must outlive it. */
Tunnel *tunnel_new(const Config *config, const json_t *settings, GError **error);
void tunnel_free(Tunnel *tunnel);

/* As socket_dial. The gateway resolves the host's name. */
Socket *tunnel_dial(Tunnel *tunnel, const char *role, const Address *address, int timeout_seconds, GError **error);
