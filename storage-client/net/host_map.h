/* A cluster's `hosts` setting: where to connect instead, for names and addresses that only work inside it. */
#pragma once

#include "net/socket.h"

typedef GHashTable HostMap;

/* Reads pairs FROM=TO, with commas or blanks between. Each side is HOST or HOST:PORT. NULL gives an empty map. */
HostMap *host_map_parse(const char *text, GError **error);

/* A pair with the address's port comes before one with no port. A TO with no port keeps the address's. */
Address host_map_apply(HostMap *map, const Address *address);
