/* Snapshots that succeed on a busy cluster. The options are "skip_flush", "fallback", "quiesce", "retries",
 * "timeout", "ttl" and "max_filesize". A result is the snapshot's description, with "attempts" and "may_lack". */
#pragma once

#include "replication/job.h"
#include "replication/snapshot_names.h"

/* The snapshot command: "table", "name" and the options. */
json_t *snapshot_run(Session *session, const json_t *args, GError **error);

/* Takes one as part of a job, which only "quiesce" needs. The options may be NULL. */
json_t *snapshot_take(Session *session, Job *job, Cluster *cluster, const char *table, const char *name,
                      const json_t *options, GError **error);
/* Sets "may_lack" in a description. */
void snapshot_explain(json_t *description);

/* Waits while the table is being enabled or disabled, and returns its state. */
const char *table_await_settled(Cluster *cluster, const char *table, gint64 seconds, GError **error);
