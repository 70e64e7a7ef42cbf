/* Which source a copied table came from. The note lies in the table's own directory, so it lasts through restores
 * and goes when the table is dropped. */
#pragma once

#include "replication/export/plan.h"

typedef struct {
    const char *cluster_id, *table;
} Origin;

/* The note, or an empty object if there is none. */
json_t *origin_read(const Location *target, const char *table, GError **error);
bool origin_matches(const json_t *note, const Origin *origin);
bool origin_write(const Location *target, const char *table, const Origin *origin, const Plan *plan, GError **error);

/* Whether the planned files hold less than half of what the last copy did, or of the table's regions now.
 * `regions` are listed with their loads. */
bool origin_would_shrink(const json_t *note, const json_t *regions, const Plan *plan);
