/* The Kerberos handshake that opens a connection to an HBase server. */
#pragma once

#include "net/reach.h"

enum { RPC_MAX_REPLY_SIZE = 256 << 20 };

/* Sends the preamble, logs in, and gives the socket its protection. `role` is "master" or "regionserver". */
bool rpc_log_in(const Reach *reach, Socket *socket, const char *role, const char *host, GError **error);
