/* PREFIX_TREE is a block encoding that can hang a compaction on HBase 1, and that HBase 2 cannot read. */
#pragma once

#include "hbase/manifest.h"
#include "replication/location.h"

#define ENCODING_SETTING "DATA_BLOCK_ENCODING"
#define DROPPED_ENCODING "PREFIX_TREE"

/* For a table that would have that encoding: passes only on a cluster that can read it. */
bool encoding_allow_dropped(Cluster *cluster, const char *table, GError **error);

/* Refuses to send a snapshot to a cluster that could not read it. Altering a family rewrites no file, so from a
 * cluster that may have such files, this reads the end of each. */
bool encoding_check_snapshot(const Session *session, const Location *from, const Location *to, const Manifest *manifest,
                             GError **error);
