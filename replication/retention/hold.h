/* A hold keeps a snapshot from being pruned for a while. It is a file in the snapshot's own directory. */
#pragma once

#include "replication/location.h"

/* The hold_snapshot command: "name", "for" (seconds; 0 ends the hold) and "at". A hold is never shortened otherwise.
 * Returns {"name", "until"}. */
json_t *hold_run(Session *session, const json_t *args, GError **error);

bool hold_is_on(const Location *location, const char *snapshot, bool *held, GError **error);
