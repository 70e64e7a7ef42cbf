/* copy_table: check, snapshot, export, restore and tidy up, as one job. */
#pragma once

#include "replication/session.h"

/* Takes "table", "to", "as", "replace", "keep", and the options of a snapshot, an export and a restore. A target that
 * is a plain location gets the snapshot, with nothing to restore. */
json_t *copy_run(Session *session, const json_t *args, GError **error);
