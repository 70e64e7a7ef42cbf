/* Deleting old snapshots, table by table. */
#pragma once

#include "replication/session.h"

/* The prune_snapshots command: "pattern", "tables", "at", "time_zone", "max_delete" and the tiers' options.
 * Returns {"deleted": [NAME], "kept": [{"name", "table", "created", "kept": REASON}]}. */
json_t *prune_run(Session *session, const json_t *args, GError **error);
