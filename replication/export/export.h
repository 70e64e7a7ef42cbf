/* Exporting a snapshot is a plan, a survey of what the target holds, workers that send the rest, and a commit. */
#pragma once

#include "replication/export/plan.h"
#include "replication/job.h"

typedef struct {
    Session *session;
    Location *from, *to;
    Manifest *manifest; /* as it is to be at the target */
    const char *name, *table;
    json_t *options;
    char *staging; /* the directory at the target in which files arrive */
    Plan *plan;
    unsigned workers;
    guint64 bytes_per_second; /* 0 for no limit */
    bool deep, overwrite;
    bool is_flat;  /* the target cannot rename, so files are sent to their places, where each appears whole */
    bool is_shard; /* only a transfer, of part of an export, whose directory may be taken away: see shards/run.h */

    bool is_published; /* the target has this very snapshot, with a good checksum list */
    bool replaces;     /* the target has some snapshot of this name */
    PlanTotal sent;
    json_t *report; /* further members for the result */
} Export;

/* The export_snapshot command: "to", "from", "chuser", "chgroup", "chmod", "confirmed" (do not ask), and what
 * export_prepare takes. */
json_t *export_run(Session *session, const json_t *args, GError **error);

/* Reads the manifest and plans. Takes "name", "target", "as", "families", "ttl", "workers", "bandwidth", "deep",
 * "overwrite", and for shards "engine", "shards", "queue" and "plan". */
Export *export_prepare(Session *session, Location *from, Location *to, const json_t *options, GError **error);
void export_free(Export *export);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Export, export_free)

/* Readies a target for the files of a source. The chosen attributes may be NULL. */
bool export_adopt_target(const Location *from, Location *to, const FileAttributes *chosen, GError **error);

/* The job's home is the target, and it holds the lease of export->table. */
json_t *export_in_job(Export *export, Job *job, GError **error);

/* The steps, each in its own file. */

/* Sees whether the name is taken at the target, and refuses another snapshot's unless it may be overwritten. */
bool export_check_name(Export *export, GError **error);
/* Finds which files the target holds, whole or staged in part. Changes nothing. */
bool export_survey(Export *export, GError **error);
/* The part of that which notes the files that an earlier run began. */
bool export_find_started(const Export *export, GError **error);
/* The missing files, each with the host that should get it. */
GPtrArray *export_list_missing(const Export *export);
/* On a flat store, records which files are about to arrive, so that they can be freed if they are never published. */
bool export_claim_files(const Export *export, GError **error);
/* Sends the missing files to their staging names. */
bool export_transfer(Export *export, GError **error);
/* Moves the files into place and publishes. If some have gone meanwhile, marks them missing and clears *done. */
bool export_commit(Export *export, Job *job, bool *done, GError **error);

/* How long a step waits for a server that is away. */
gint64 export_patience(const Export *export);
