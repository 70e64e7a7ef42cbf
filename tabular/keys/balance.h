/* Which of a table's regions to split, and which to merge. */
#pragma once

#include "base/json.h"

typedef struct {
    gint64 most_mb;    /* the size at which the table's regions should split by themselves */
    double least_rate; /* no region is busy with fewer requests a second */
} BalanceLimits;

/* Takes [{"encoded", "start", "size_mb", "requests", "writes"}] in key order. A region that is not open has no size,
 * and the rates are optional. Gives [{"action": "split" or "merge", "regions", "reason", "command"}]. */
json_t *balance_advise(const json_t *regions, BalanceLimits limits);
