/* Major compactions that are waited for. */
#pragma once

#include "replication/session.h"

/* Takes FAMILY/NAME. */
typedef bool CompactionTest(const char *file);
CompactionTest compaction_is_reference, compaction_is_linked_reference;

/* Those of the regions, or with NULL of all the table's, that hold a file that passes the test; with no test, any
 * file. The result maps their encoded names to those files. */
json_t *compaction_find(Cluster *cluster, const char *table, const json_t *regions, CompactionTest *test,
                        GError **error);

/* Fails if the schema would have the servers drop the request. */
bool compaction_check_enabled(const json_t *schema, const char *table, GError **error);

/* Compacts what compaction_find gave, and returns once none of those files is in use. */
bool compaction_run(Cluster *cluster, const char *table, const json_t *found, GError **error);
