/* Closed regions stay closed, so a job that dies while it has a table out of service is an outage. Its guard is a
 * second, detached hbsh that waits for that, and then puts back what the job left. */
#pragma once

#include "replication/location.h"

typedef struct Guard Guard;

/* Returns once the guard has reached the job's journal, which is in the root of a cluster. If this process is frozen
 * for `silence` seconds in the middle of a swap, the guard kills it. */
Guard *guard_start(const Session *session, const Location *home, const char *job, gint64 silence, GError **error);
void guard_dismiss(Guard *guard);

/* The guard_job command, which is the other side: "id" and "silence". */
json_t *guard_run(Session *session, const json_t *args, GError **error);
