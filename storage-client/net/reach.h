/* How one cluster's servers are reached, and as whom. Threads may share it. */
#pragma once

#include "base/config.h"
#include "base/site.h"
#include "net/host_map.h"
#include "net/login.h"
#include "net/tunnel.h"

struct Reach {
    const Config *config;
    const json_t *settings; /* the cluster's, or NULL for a server that belongs to none */
    Site *site;
    Tunnel *tunnel; /* NULL where the servers are dialled directly */
    Login *login;
    HostMap *hosts;
};

/* Reads the site files, and connects to nothing. The arguments must outlive it. */
Reach *reach_new(const Config *config, const json_t *settings, GError **error);
void reach_free(Reach *reach);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reach, reach_free)

/* As socket_dial, but by the cluster's `hosts`, and through its gateway if it has one. */
Socket *reach_dial(const Reach *reach, const char *role, const Address *address, int timeout_seconds, GError **error);
