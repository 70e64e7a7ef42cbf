/* Restores that the master carries out: of a new table, and over one whose regions are not the snapshot's.
 *
 * It is given a copy of the snapshot whose regions have new names. With their old ones, a crash would replay the edits
 * that an earlier table of that name logged, the FILE tracker's lists would go unwritten, and split parents could
 * come back online. */
#pragma once

#include "replication/restore/restore.h"

/* Both add to the result. */
bool master_create(Restore *restore, json_t *result, GError **error);
bool master_replace(Restore *restore, const char *failsafe, json_t *result, GError **error);

/* Returns the table to its failsafe, and leaves it disabled. If it may have taken writes since, they are first
 * kept in another snapshot. */
bool master_roll_back(Session *session, const Location *home, Cluster *cluster, const char *table, const char *failsafe,
                      bool was_served, GError **error);
