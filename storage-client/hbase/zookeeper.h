/* Just enough of ZooKeeper's protocol to read one znode. */
#pragma once

#include "net/socket.h"

/* Returns the znode's data, or fails with ERROR_NOT_FOUND. */
GByteArray *zookeeper_read(const Address *server, const char *path, int timeout_seconds, GError **error);
