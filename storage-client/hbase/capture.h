/* A manifest of the files that a table's stores hold now. */
#pragma once

#include "hbase/manifest.h"

/* Takes a schema as in hbase/schema.h, and regions with an "id", "start" and "end". The entries have no sizes. It is a
 * true snapshot only while the regions are closed. */
Manifest *capture_table(FileStore *root, const char *table, const json_t *schema, const json_t *regions,
                        const char *snapshot, GError **error);

/* The same with no stores. */
Manifest *capture_regions(const char *table, const json_t *schema, const json_t *regions, const char *snapshot);
