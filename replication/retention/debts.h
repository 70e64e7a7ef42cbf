/* The snapshots that a cluster's export policies have still to send, and that so must not be pruned. */
#pragma once

#include "replication/session.h"

/* Gives an item for each such policy. */
GPtrArray *debts_find(Session *session, Cluster *cluster, GError **error);
/* Takes a snapshot's description. */
bool debts_include(const GPtrArray *debts, const json_t *snapshot);
