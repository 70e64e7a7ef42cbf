/* compact_tables: major compactions, region by region, with a cap for each server.
 *
 * It keeps no list of what is left. A region that it has compacted has nothing to gain, or is the youngest, so the
 * next run goes on where this one stopped. */
#pragma once

#include "replication/location.h"

/* Takes "pattern", "per_server", "max_queue", "deadline", "window", "time_zone", what need.h lists, and "heeds_pause".
 * Returns {"tables", "compacted", "skipped"}. If regions are left for the next window, that is ERROR_WAITING. */
json_t *compact_tables_run(Session *session, const json_t *args, GError **error);

/* The compactions command. Returns {"run": the record of the latest compact_tables or null, "regions": [{"table",
 * "region", "server", "kind", "state", "progress"}]}. */
json_t *compactions_run(Session *session, const json_t *args, GError **error);

/* The parts share what follows. */

#define RUN_RECORD OWN_DIRECTORY "/compaction.json"

/* As a region's load gives its "compaction_state". */
enum { COMPACTING_MINOR = 1, COMPACTING_MAJOR = 2 };

typedef enum { TASK_WAITING, TASK_RUNNING, TASK_DONE, TASK_FAILED, TASK_GONE } TaskState;

typedef struct {
    char *table, *region, *name; /* the region's encoded name, and its whole one */
    char *start;                 /* its first key, as printed */
    const char *server;          /* interned */
    gint64 last_major_ms;
    TaskState state;
    json_t *files; /* those that it had at the last request, or NULL */
    int requests;
    gint64 began; /* monotonic: when it began to run, or was first found to be held up */
} Task;

typedef struct {
    Session *session;
    Cluster *cluster;
    const json_t *args;
    json_t *schemas;   /* of the tables to compact, by name */
    GPtrArray *tasks;  /* oldest first */
    GHashTable *known; /* the encoded name of each region that has been looked at, to its task or NULL */
    json_t *failures;  /* of {"table", "region", "message", "stuck"} */
    json_int_t skipped;
    bool lacks_files; /* they have been found to be out of reach */
} Run;

/* tasks.c */

Run run_new(Session *session, const json_t *args);
void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)
/* Finds the tables, and a task for each region in need. A table that cannot be compacted is a failure of the run. */
bool run_find_tasks(Run *run, GError **error);
/* Looks at a table again, and follows the regions that have moved, split or merged. */
bool run_refresh(Run *run, const char *table, GError **error);
void run_fail(Run *run, const char *table, Task *task, const char *format, ...) G_GNUC_PRINTF(4, 5);
size_t run_count(const Run *run, TaskState state);

/* outdated.c */

/* Takes an array of {"region": as listed, "files": its FAMILY/NAME}, and sets "outdated" in each that has a file with
 * another codec or encoding than its family's. Files that are out of reach get a notice, and count as up to date. */
bool run_find_outdated(Run *run, const char *table, json_t *doubtful, GError **error);

/* pace.c */

/* Looks at the servers once, ends the tasks that are over, and if allowed starts those that there is room for. */
bool run_step(Run *run, bool may_start, GError **error);
