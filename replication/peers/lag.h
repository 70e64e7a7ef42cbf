/* How far behind a peer is. The figures come from the region servers' reports to the master, which are seconds old. A
 * lag of 0 in one means only that no batch was in flight: a peer that is disabled, or has yet to read its WALs, has
 * that too. So to know that edits have arrived, hbsh rolls the WALs, and sees the old ones leave the peer's queues. */
#pragma once

#include "admin/cluster.h"

/* For each peer, or the one with this id: {"id", "enabled", "wals", "recovered_queues", "age_ms", "last_shipped",
 * "queues": [{"server", "recovered", "wals", "age_ms", "last_shipped"}]}. An age that cannot be known is null. */
json_t *lag_describe(Cluster *cluster, const char *id, GError **error);

/* Rolls every server's WAL, and gives the marks that lag_await_marks takes. If the peer is disabled, every roll is seen
 * in its queue before this returns. */
json_t *lag_set_marks(Cluster *cluster, const char *id, bool is_disabled, GError **error);
/* Waits until the peer has every edit that was written before lag_set_marks was called. Time running out is ERROR_BUSY.
 */
bool lag_await_marks(Cluster *cluster, const char *id, json_t *marks, gint64 seconds, GError **error);
