/* The real files behind a snapshot, once each, and what is known about them. */
#pragma once

#include "hbase/manifest.h"
#include "replication/location.h"

typedef enum {
    PLAN_MISSING, /* still to send */
    PLAN_STAGED,  /* sent and checked, under its staging name */
    PLAN_HELD,    /* in its place at the target */
} PlanState;

typedef struct {
    guint64 size;
    bool has_size, has_crc;
    guint32 crc;
    gint64 modified_ms; /* the time that the file had at the target when it had this checksum, or 0 */
    PlanState state;
    bool is_live;        /* the target's copy belongs to a table, and so is not ours to touch */
    bool is_started;     /* some of it may be staged */
    guint64 staged_size; /* how much, at the last look */
    const char *host;    /* where the target should keep a replica, or NULL */
    char key[];          /* see hfile_search */
} PlanFile;

typedef struct {
    GPtrArray *files; /* of PlanFile */
    GHashTable *by_key;
} Plan;

enum { DEFAULT_WORKERS = 8, MAX_WORKERS = 64 };

/* Without a manifest, it is empty. */
Plan *plan_new(const Manifest *manifest);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Gives the file with this key, which is added if need be. */
PlanFile *plan_add(Plan *plan, const char *key);
/* Maps each staging_file_name to its PlanFile. */
GHashTable *plan_index_by_staging_name(const Plan *plan);

/* Old manifests give no sizes, so those are looked up. */
bool plan_fill_sizes(Plan *plan, const Location *location, GError **error);

typedef struct {
    size_t files;
    guint64 bytes;
} PlanTotal;

PlanTotal plan_total(const Plan *plan);
PlanTotal plan_total_in(const Plan *plan, PlanState state);

/* What remains to be sent of one file, and of a list of them. */
guint64 plan_file_bytes_left(const PlanFile *file);
guint64 plan_bytes_left(const GPtrArray *files);
/* Puts the file with most left first, so that no worker starts on a large one at the end. */
void plan_sort_for_sending(GPtrArray *files);

/* The work of several threads on a plan's files, shown as progress. */
typedef struct PlanWork PlanWork;
struct PlanWork {
    const Session *session;
    GPtrArray *files;
    unsigned workers;
    const char *label; /* NULL to show nothing */
    bool (*task)(PlanWork *work, PlanFile *file, GError **error);
    void *context;

    /* A task that moves bytes may count them itself. Otherwise each file counts when it is done. */
    bool counts_bytes;
    _Atomic guint64 bytes_done, bytes_skipped;
    _Atomic size_t files_done;
    guint64 bytes_total;
};

/* A task that fails for a passing reason is tried again with back-off, for `patience` seconds at a time. */
bool plan_work_run(PlanWork *work, gint64 patience, GError **error);
