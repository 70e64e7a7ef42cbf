/* What scheduled work remembers between runs. It lies with the cluster, so that every host sees the same. */
#pragma once

#include "replication/location.h"

/* The cluster's `state` setting if it has one, else its root, and if that is not known, this account's state
 * directory. It must be adopted before it is written to. */
Location *policy_home(Session *session, Cluster *cluster, GError **error);

/* {"format", "tables": {NAME: {...}}}, as in docs/formats.md. A policy that has never run has no tables. */
json_t *policy_state_read(const Location *home, const char *policy, GError **error);
bool policy_state_write(const Location *home, const char *policy, const json_t *state, GError **error);

bool policy_is_paused(const Location *home, bool *paused, GError **error);
bool policy_set_paused(Location *home, bool paused, GError **error);
