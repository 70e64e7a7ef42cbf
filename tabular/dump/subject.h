/* What a dump reads: a table, or a snapshot through a temporary clone. */
#pragma once

#include "replication/session.h"

/* From "table" and "snapshot". A "table" that is no table's name may be a snapshot's. Gives {"table"}, or for a
 * snapshot its description. */
json_t *subject_find(Session *session, const json_t *args, GError **error);
/* The snapshot's name, or else the table's. */
const char *subject_name(const json_t *subject);

typedef bool (*SubjectReader)(void *context, const char *table, GError **error);

/* Calls `read` with a table that holds the subject's rows. A clone is dropped however that ends. After kill -9, the
 * job's guard drops it, or else cancel_job or the next dump of a snapshot. */
bool subject_read(Session *session, const json_t *subject, const json_t *args, SubjectReader read, void *context,
                  GError **error);
