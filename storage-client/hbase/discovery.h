/* Finds the active master and hbase:meta: from a master that the site files name, or else from ZooKeeper. */
#pragma once

#include "hbase/client.h"

/* One attempt each. They set hbase->master and hbase->meta. */
bool discover_master(HBase *hbase, GError **error);
bool discover_meta(HBase *hbase, GError **error);
