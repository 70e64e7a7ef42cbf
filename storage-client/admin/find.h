/* For handlers: finds regions in hbase:meta, secondary replicas included, tables by a pattern, and the root. */
#pragma once

#include "base/json.h"
#include "files/store.h"
#include "hbase/meta.h"

#define META_ENCODED_NAME "1588230740"

/* Frees a region at the end of its scope. */
#define region_auto __attribute__((cleanup(region_clear)))
void region_clear(Region **region);

/* Region items of one table, or with NULL of all, in which each region is followed by its replicas. */
GPtrArray *find_regions(HBase *hbase, const char *table, GError **error);

/* The region whose encoded name is the input's "region". A "table" there spares a scan of all of hbase:meta. The
 * caller frees the result. */
Region *find_region(HBase *hbase, const json_t *input, GError **error);

/* Whether hbase:meta has the region on a server. A closed one keeps the name of its last. */
bool region_is_placed(const Region *region);

/* As on the master, a table of the default namespace matches under both of its names. */
bool table_matches(const GRegex *pattern, const char *table);

/* The cluster's files. The caller closes the store. */
FileStore *find_root(const HBase *hbase, GError **error);
