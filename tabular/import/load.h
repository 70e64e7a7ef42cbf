/* A bulk load is a job that stages HFiles under the cluster's root, and then has each region take its own. */
#pragma once

#include "hbase/hfile_writer.h"
#include "replication/job.h"
#include "replication/regions.h"

enum { DEFAULT_LOAD_WORKERS = 8, MAX_LOAD_WORKERS = 64 };

typedef struct {
    const json_t *schema;
    const char *name; /* in its printed form */
    GString *bytes;
    guint index;
    HFileStyle style;
    bool is_used;
} Family;

typedef struct {
    char *name; /* see admin/loading.h */
    const Family *family;
    GString *first_row, *last_row;
    guint64 size;
    FileStore *origin; /* NULL unless it still lies in the user's directory, where its name is its path */
} StagedFile;

typedef struct {
    Session *session;
    const char *table;
    unsigned workers;
    json_t *schema, *settings;
    Family *families;
    guint family_count;
    json_t *regions; /* as last seen */
    Location *root;
    Job *job; /* NULL in a dry run */

    GMutex lock; /* for what tasks share */
    GPtrArray *staged;
    guint names;
    guint64 files_loaded, bytes_loaded;
    bool may_have_loaded;
} Load;

/* Checks that the table can take files, and begins the job. The arguments are "table", "from" and "workers". */
Load *load_begin(Session *session, const char *command, const json_t *args, GError **error);
/* As job_end, and adds "table", "files" and "bytes" to the result. */
json_t *load_end(Load *load, json_t *result, GError **error);

/* Refuses a family that the table lacks or that is encrypted, and warns of what its files will not do. */
const Family *load_use_family(Load *load, Bytes name, GError **error);
/* Whether cells with this timestamp are past the TTL of a family that is used. */
bool load_has_expired(const Load *load, gint64 timestamp);

bool load_find_regions(Load *load, GError **error);
/* Whether one region holds both rows. */
bool load_is_one_region(const Load *load, Bytes first, Bytes last);

typedef struct {
    const char *label;
    size_t count;
    bool (*task)(void *context, size_t index, GError **error);
    void *context;
} LoadTasks;

/* Runs them on the workers, shows their progress, and repeats one whose error is a passing one. */
bool load_run_tasks(Load *load, const LoadTasks *tasks, GError **error);

StagedFile *staged_file_new(const Family *family, Bytes first_row);
void staged_file_free(StagedFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StagedFile, staged_file_free)
/* Gives the file a name in the staging directory, and begins it on the host of its region. */
FileWriter *load_create_file(Load *load, StagedFile *file, GError **error);

/* commit.c */

/* Loads every staged file. One that no longer fits a region is cut again. */
bool load_commit(Load *load, GError **error);
