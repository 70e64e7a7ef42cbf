/* One attempt at one shard. Any number may be made, at any time: one works, and the others wait for it. */
#pragma once

#include "replication/session.h"

/* The export_shard command: "plan" and "shard". */
json_t *worker_run(Session *session, const json_t *args, GError **error);
