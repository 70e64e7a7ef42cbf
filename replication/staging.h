/* Where an export keeps its work at the target until it is published: .hbsh/staging/NAMESPACE/TABLE, which is
 * out of the cleaner's sight, and belongs to whoever holds that table's lease. */
#pragma once

#include "replication/location.h"

char *staging_directory(const char *table);
/* The name, in that directory, of the file with this key. */
char *staging_file_name(const char *key);
/* The snapshot's directory while it is being written, and the one that it replaces while that is set aside. */
char *staging_draft_path(const char *table);
char *staging_replaced_path(const char *table);
/* Holds the runs of shards, each under its id, and with the suffix once it is closed. */
char *staging_runs_path(const char *table);
#define CLOSED_RUN_SUFFIX ".closed"
/* On a flat store, files go straight to the archive. Until they are published, a manifest here names them. */
char *staging_claim_path(const char *table, guint32 manifest_crc);

/* On a flat store, this drops unfinished uploads, and moves manifests to the trash so that their files can be freed. */
bool staging_remove(const Location *location, const char *table, GError **error);
/* Moves a snapshot that was set aside back, unless its name has been taken. */
bool staging_put_back(const Location *location, const char *table, const char *snapshot, GError **error);

/* Where a job shows its manifest to the cleaner before publishing it. The caller frees *path. */
FileStore *staging_working_copy(const Location *location, const char *job, char **path);
