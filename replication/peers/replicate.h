/* replicate_table: live replication of a table that already has rows, with no gap.
 *
 * A disabled peer queues every edit from before the snapshot on, and replays them over the copy. The peer's own
 * settings record how far a run got, so the next run needs no journal. */
#pragma once

#include "replication/location.h"

/* In the configuration of a peer that hbsh made: "copying", and then "live". */
#define STAGE_SETTING "hbsh.replicate_table.stage"

typedef struct {
    Session *session;
    const json_t *args;
    const char *table;
    Cluster *source, *target;
    Location *to; /* the target's root */

    /* What replicate_survey finds. */
    json_t *key;
    json_t *schema, *target_schema; /* as they were; the latter is NULL if there was no such table */
    char *id;                       /* of the peer */
    json_t *peer;                   /* as it was; NULL if it is yet to be added */
    bool is_shared;                 /* it is not hbsh's own, or serves more than this table */
    bool is_live;                   /* an earlier run has made the copy */
} Replica;

void replica_clear(Replica *replica);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replica, replica_clear)

/* Chooses the peer, and refuses what would lose edits or hold up other tables'. Changes nothing. */
bool replicate_survey(Replica *replica, GError **error);

/* Takes "table", "to", "peer", "cluster_key", "wait", and options of copy_table. Returns {"table", "to", "peer",
 * "copy", "caught_up"}, in which "copy" is copy_table's result, or null if there was no need. */
json_t *replicate_run(Session *session, const json_t *args, GError **error);
