/* Finding, resuming and cancelling jobs. They are looked for where "at" points, or else in the current cluster's
 * root, its state directory, and the homes of the unfinished jobs that were started from here. */
#pragma once

#include "replication/session.h"

/* An array of records: all that have not ended, and the latest that have. */
json_t *jobs_list(Session *session, const char *at, GError **error);

/* Runs the job's command again, keeping what it had done. The result gains "command".
 * `changes`, which may be NULL, replace some of its arguments. */
json_t *jobs_resume(Session *session, const char *id, const char *at, const json_t *changes, GError **error);

/* Stops the job if it is running, puts back what it changed, and removes what it made for its own use. */
json_t *jobs_cancel(Session *session, const char *id, const char *at, GError **error);
