/* The snapshots that a restore writes by itself. The master takes none while regions are closed, is slow to take
 * one of a disabled table, and puts compacted files into it. */
#pragma once

#include "replication/restore/restore.h"

enum { FAILSAFE_SECONDS = 24 * 60 * 60 };

/* The directory for a restore's own files, which belongs to whoever holds the table's lease. */
char *failsafe_work_path(const char *table, const char *name);

/* While the table still serves: flushes it, reads its files, and shows the cleaner a manifest of them. That leaves
 * little to do once it is closed. Unwinding the job withdraws the manifest. */
bool failsafe_prepare(const Restore *restore, GError **error);

/* Publishes a snapshot, for a day, of a table whose regions are all closed. Of the restore, it needs only the session,
 * cluster, root and table. */
bool failsafe_take(const Restore *restore, const char *name, GError **error);

/* Publishes a manifest of files that another snapshot keeps, under a new name. It is deleted when the job ends, if
 * there is one, and otherwise expires in a week. */
bool failsafe_publish_plan(const Restore *restore, Manifest *manifest, GError **error);
