/* What HBase 1 keeps in ZooKeeper, where later releases have the master answer for it. */
#pragma once

#include "hbase/client.h"
#include "hbase/replication.pb-c.h"

/* As hbase_table_state. */
const char *znodes_table_state(HBase *hbase, const char *table, GError **error);
/* The caller frees it. */
Pb__ListReplicationPeersResponse *znodes_list_peers(HBase *hbase, GError **error);
