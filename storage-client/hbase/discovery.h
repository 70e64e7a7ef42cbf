/* Finds the active master and hbase:meta: from a master that the site files name, or else from ZooKeeper. */
#pragma once

#include "hbase/client.h"
#include "hbase/zookeeper.h"

/* One attempt each. They set hbase->master and hbase->meta. */
bool discover_master(HBase *hbase, GError **error);
bool discover_meta(HBase *hbase, GError **error);

/* Whether ZooKeeper knows of a master that waits to take over. */
bool discover_has_backup(HBase *hbase);

/* The Address of each member of ZooKeeper's quorum. */
GArray *discover_quorum(const HBase *hbase, GError **error);
/* The path of one of HBase's znodes, or with NULL that of their parent. */
char *discover_znode(const HBase *hbase, const char *child);
/* What HBase stored in a znode. The result points into the data. */
Bytes discover_znode_contents(const GByteArray *data);

/* Puts a query to each member of the quorum in turn, from the one that answered last, until one answers, and gives its
 * result. */
typedef void *ZooKeeperQuery(ZooKeeper *zookeeper, const void *context, GError **error);
void *discover_in_zookeeper(HBase *hbase, ZooKeeperQuery *query, const void *context, GError **error);
