/* Makes one call to each of many regions, pipelined, with all their servers working at once. */
#pragma once

#include "hbase/meta.h"

typedef struct {
    const char *table;                                   /* NULL for all tables */
    bool (*wanted)(void *context, const Region *region); /* optional */
    RpcCall call;                                        /* to the AdminService */
    Pb__RegionSpecifier **specifier;                     /* the request's field that names the region */
    void (*visit)(void *context, const Region *region, const void *reply); /* optional */
    void *context;
    int timeout_seconds; /* for each call */
    const GString *row;  /* optional, with a table: only the region that holds it */
} Sweep;

/* Regions that move or split meanwhile are followed. Fails with ERROR_NOT_FOUND if none is wanted. */
bool sweep_regions(HBase *hbase, const Sweep *sweep, GError **error);
