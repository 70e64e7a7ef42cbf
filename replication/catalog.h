/* The snapshots that lie in a location, read from its files, with no need for a running cluster. */
#pragma once

#include "replication/location.h"

/* Their descriptions, by name. One that is damaged gets a notice instead. */
json_t *catalog_list(const Session *session, const Location *location, GError **error);

/* A description with "regions", "files", "bytes" and "exclusive_bytes": those that no other snapshot or table holds. */
json_t *catalog_describe(const Session *session, const Location *location, const char *snapshot, GError **error);

/* Deletes a snapshot. Where no cleaner runs, also frees the files that no other snapshot needs.
 * Returns {"files_freed", "bytes_freed"}. */
json_t *catalog_delete(const Session *session, Location *location, const char *snapshot, GError **error);

/* On a flat store, frees the files that a cancelled export had put in the archive. A failure gets a notice. */
void catalog_free_cancelled(const Session *session, Location *location);
