/* Keeping regions on the hosts that hold their blocks. */
#pragma once

#include "replication/export/plan.h"

/* The locality command: "table" and "fix". Returns {"table", "regions", "bytes", "locality", "servers": [{"server",
 * "regions", "bytes", "locality"}]}, and with "fix" also "moved" and "compacted". */
json_t *locality_run(Session *session, const json_t *args, GError **error);

/* The balance_table command: "table". Returns {"table", "regions", "moved"}. */
json_t *locality_balance_run(Session *session, const json_t *args, GError **error);

/* Moves regions to their blocks, compacts those of up to `most_to_compact` bytes that are still far from them, and sets
 * "regions" and "locality" in the result. The root is a cluster's. */
bool locality_settle(const Session *session, const Location *root, const char *table, guint64 most_to_compact,
                     json_t *result, GError **error);

/* Gives each file that an export has still to send the host that should serve it. The target is a cluster's root. */
bool locality_choose_hosts(const Location *to, const Manifest *manifest, Plan *plan, GError **error);
