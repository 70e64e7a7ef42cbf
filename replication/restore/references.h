/* A table restored from a snapshot of a fresh split or merge depends on that snapshot: see hbase/dependents.h. */
#pragma once

#include "replication/session.h"

/* Compacts the regions of an enabled table that depend on a snapshot, and waits for that. The restore has
 * succeeded by now and delete_snapshot guards the files, so a failure here is only a notice. */
void references_compact(Session *session, Cluster *cluster, const char *table);

/* If the table still depends on a snapshot that the master will delete by itself, takes one that does not expire. */
bool references_outlast(Session *session, Cluster *cluster, const char *table, const char *snapshot, GError **error);
