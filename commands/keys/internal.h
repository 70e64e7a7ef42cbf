/* What the files of this group share. */
#pragma once

#include "commands/keys/keys.h"
#include "tabular/keys/balance.h"

extern const Command design_commands[], hotspot_commands[], advice_commands[];

/* hotspots.c: the limits of a table with this schema, for balance_advise. */
BalanceLimits hotspots_limits(Cluster *cluster, const json_t *schema, const json_t *args);

/* existing.c: split keys that share out what a table holds now. Unless the arguments have "numregions", `wanted`
 * becomes the number that the table has, if that is more than one. */
json_t *existing_splits(Session *session, const char *table, const json_t *args, gint64 *wanted, GError **error);
