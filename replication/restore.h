/* Restoring a snapshot over its table, with a failsafe snapshot to return to. */
#pragma once

#include "replication/job.h"

/* The commands. They take "name" and "restore_acl", and restore_table also "as". */
json_t *restore_table_run(Session *session, const json_t *args, GError **error);
json_t *restore_snapshot_run(Session *session, const json_t *args, GError **error);

typedef struct {
    Cluster *cluster;
    const char *snapshot, *table; /* the snapshot's own table, unless that name is free */
    bool restore_acl;
    bool keep_disabled; /* as the stock command does: the table must be disabled, and stays so */
} Restore;

/* Disables, takes the failsafe, restores, enables and reads from every region; or clones, if there is no such table.
 * On failure, ending the job puts the table back. Returns {"table", "snapshot", "failsafe", "regions"}. */
json_t *restore_in_job(Job *job, const Restore *restore, GError **error);

/* Returns the table to its failsafe, and leaves it disabled. If it may have taken writes since, they are first
 * kept in another snapshot. */
bool restore_roll_back(Session *session, const Location *home, Cluster *cluster, const char *table,
                       const char *failsafe, bool was_served, GError **error);

/* Deletes snapshots that hbsh made for its own use. One that cannot go yet gets a notice. */
void restore_discard_snapshot(const Session *session, Cluster *cluster, const char *snapshot);
