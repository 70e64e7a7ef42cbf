/* A run's application on YARN: a Hadoop Streaming job with one map task for each shard. It is found by a tag that is
 * made from the run's id, so a job can record it before it exists. */
#pragma once

#include "replication/session.h"

/* `tokens` and `queue` may be NULL. */
bool application_submit(const Session *session, const json_t *order, const GByteArray *tokens, const char *queue,
                        GError **error);
/* {"id", "has_ended", "outcome"}, or ERROR_NOT_FOUND. */
json_t *application_find(const Session *session, const Cluster *cluster, const char *run, GError **error);
/* The same, from what `yarn application -list` has printed. */
json_t *application_parse(const char *listing, const char *run);
/* One that has ended, or never began, is no error. */
bool application_kill(const Session *session, const Cluster *cluster, const char *run, GError **error);
