/* Which regions a table has and where they are, from hbase:meta. Secondary replicas hang from their primary. */
#pragma once

#include "hbase/client.h"

typedef struct {
    Pb__RegionInfo *info;
    GString *name;
    char encoded[ENCODED_NAME_LENGTH + 1];
    Address server; /* where it was last opened; the port is 0 if nowhere */
    guint64 start_code;
    char state[24];      /* OPEN, CLOSING and so on */
    guint64 sequence;    /* its sequence id when it was last opened, which grows with each opening */
    GPtrArray *replicas; /* of Region; NULL if it has none */
} Region;

void region_free(Region *region);
/* The result points into the region. */
Pb__RegionSpecifier region_specifier(const Region *region);
char *region_server_name(const Region *region);
bool region_holds(const Region *region, Bytes row);

/* Region items in key order, without split parents, for one table or with NULL for all. */
GPtrArray *meta_list_regions(HBase *hbase, const char *table, GError **error);
/* The same, but only the last that begins at or before the row. It costs no more on a table of many regions. */
GPtrArray *meta_list_nearest(HBase *hbase, const char *table, Bytes row, GError **error);

/* Whether the regions cover all keys, with no hole or overlap. */
bool meta_regions_are_whole(const GPtrArray *regions);

/* Fails with the stock shell's words unless the table exists and is not disabled. */
bool meta_require_serving(HBase *hbase, const char *table, GError **error);

typedef struct {
    const char *table;
    Bytes row;
    bool before; /* the region of the keys just below the row; with an empty row, the last region */
    Effect effect;
    bool (*act)(HBase *hbase, const Region *region, void *context, GError **error);
    void *context;
    bool even_if_closed; /* for an action that can turn to a secondary replica */
} RowAction;

/* Acts on the region that holds the row, and follows it if it moves or splits. */
bool meta_with_region(HBase *hbase, const RowAction *action, GError **error);
