/* Just enough of ZooKeeper's protocol to read znodes. */
#pragma once

#include "net/reach.h"

typedef struct ZooKeeper ZooKeeper;

/* Opens a session with one member of the quorum. */
ZooKeeper *zookeeper_open(const Reach *reach, const Address *server, int timeout_seconds, GError **error);
void zookeeper_close(ZooKeeper *zookeeper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZooKeeper, zookeeper_close)

/* These give a znode's data, and its children's names, or fail with ERROR_NOT_FOUND. */
GByteArray *zookeeper_read(ZooKeeper *zookeeper, const char *path, GError **error);
GPtrArray *zookeeper_list(ZooKeeper *zookeeper, const char *path, GError **error);

/* What a member answers to the word "stat", which needs no session: at most its first MiB. */
GByteArray *zookeeper_statistics(const Reach *reach, const Address *server, int timeout_seconds, GError **error);
