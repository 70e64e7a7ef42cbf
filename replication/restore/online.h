/* What must be done while a table serves, before and after a swap that its clients only wait for. */
#pragma once

#include "replication/restore/restore.h"

/* online.c */

/* Refuses, and says why, what cannot be done without failing a client. Needs the survey. */
bool online_check(const Restore *restore, GError **error);
/* In milliseconds. */
gint64 online_estimate_pause(const Restore *restore);

/* reshape.c */

/* Merges away each boundary that the snapshot lacks. */
bool reshape_merge(const Restore *restore, GError **error);
/* Splits at each boundary that only the snapshot has. */
bool reshape_split(const Restore *restore, GError **error);
/* Fails, naming the setting, if the master would refuse to "split" or "merge" under this schema. */
bool reshape_check_allowed(const Restore *restore, const json_t *schema, const char *change, GError **error);

/* scans.c */

/* A scan that spans the swap keeps its read point, and so would miss the new cells that have higher sequence ids.
 * This raises the regions' ids above those, where need be, and waits for the scans that began before. */
bool scans_outrun(const Restore *restore, GError **error);
