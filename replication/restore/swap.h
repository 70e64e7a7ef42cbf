/* Replacing the files of a table's regions while they are closed.
 *
 * A state file in the root says how far it has got, so that any process can settle it. Until the failsafe is
 * published and the stage is "exchanging", settling opens the regions as they were. From then on it goes forward. */
#pragma once

#include "replication/restore/restore.h"

/* A swap leans on how a server opens and closes its regions, and so runs only where its tests do. */
#define SWAP_FIRST_RELEASE "2.4"

/* No region logs this many edits while it is open. */
#define SEQUENCE_GAP ((gint64)1 << 40)

typedef struct {
    bool has_replaced; /* set even on failure */
    gint64 pause_ms;
} SwapOutcome;

/* The table must be enabled, and each of the snapshot's regions must lie inside one of its own. A failure that
 * leaves it as it was, and that is worth another try, is ERROR_BUSY. */
bool swap_run(const Restore *restore, const char *failsafe, SwapOutcome *outcome, GError **error);

/* Closes and opens some regions of an enabled table, given by encoded name. Their sequence ids then go on from
 * `sequence`, unless that is 0. */
bool swap_reopen(const Restore *restore, const json_t *regions, gint64 sequence, GError **error);

/* Finishes or undoes what a swap left, if anything. */
bool swap_settle(Session *session, const Location *root, Cluster *cluster, const char *table, GError **error);
bool swap_is_under_way(const Location *root, const char *table);

gint64 swap_max_pause(const Restore *restore);
