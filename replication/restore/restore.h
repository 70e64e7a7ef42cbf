/* Restoring a snapshot as a table: over the one that is there, with a failsafe snapshot to return to, or as a new
 * one. docs/restoring.md has the steps, and the ways in which HBase would lose or resurrect rows without them. */
#pragma once

#include "hbase/manifest.h"
#include "replication/job.h"

typedef struct {
    Session *session;
    Cluster *cluster;
    const Location *root; /* NULL if the files are out of reach, which only a stock command puts up with */
    const char *snapshot, *table;
    const json_t *options; /* "online", "max_pause", "keep_schema", "max_filesize" and "restore_acl" */
    bool is_stock;         /* a table that exists must be disabled and stays so, and regions are not moved */
    bool is_rollback;      /* what it replaces is kept as "rejected", and so is not the next rollback's aim */
    bool is_rebuild;       /* the snapshot has the table's own regions */
    bool must_be_new;
    Job *job;

    /* What restore_survey finds. */
    const char *state;
    json_t *old_schema, *regions; /* NULL if there is no such table */
    json_t *schema;               /* as it is to be */
    Manifest *manifest;           /* with that schema */
    json_t *peers;                /* those that replicate the table, or NULL */
    /* What restore_inspect finds. */
    GHashTable *infos; /* see inspect.h */
    gint64 sequence;   /* no cell that is to come has a higher sequence id */
} Restore;

void restore_clear(Restore *restore);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Restore, restore_clear)

/* survey.c */

/* Sees what is to be done, and refuses what would not work. Changes nothing. Takes a manifest to go by, or with
 * NULL reads the snapshot's. */
bool restore_survey(Restore *restore, const Manifest *manifest, GError **error);
/* The same for the snapshot's files, of which it reads the ends. */
bool restore_inspect(Restore *restore, GError **error);
/* Sets the fields up to "peers" but the manifest, for a snapshot that has this schema. */
bool restore_survey_schema(Restore *restore, const json_t *schema, GError **error);
/* Whether the table has a MOB family, or will have. */
bool restore_has_mob(const Restore *restore);
/* Asks before a table is replaced, or made where peers replicate it. The sentence says the former. */
bool restore_confirm(const Restore *restore, const char *replacement, GError **error);

/* restore.c */

/* Surveys afresh, restores, reads from every region, and settles the regions. On failure, ending the job leaves the
 * table as it was. Returns {"table", "snapshot", "failsafe", "regions", "online", "pause_ms", "locality"}. */
json_t *restore_in_job(Restore *restore, Job *job, GError **error);
/* Checks that the regions cover all keys and that each serves a read, and adds "regions" to the result. */
bool restore_probe(const Restore *restore, json_t *result, GError **error);
/* Deletes a snapshot that hbsh made for its own use. One that cannot go yet gets a notice. */
void restore_discard_snapshot(const Session *session, Cluster *cluster, const char *snapshot);

/* commands.c. They take "name" or "table", as their users do, and the options. */

json_t *restore_table_run(Session *session, const json_t *args, GError **error);
json_t *restore_snapshot_run(Session *session, const json_t *args, GError **error);
json_t *restore_clone_run(Session *session, const json_t *args, GError **error);
json_t *restore_rollback_run(Session *session, const json_t *args, GError **error);
