/* A job is work on one table that must survive a crash. It holds a lease, and records each change before making it,
 * with how to undo it. The next job on that table, resume_job or cancel_job undoes what a dead one left. */
#pragma once

#include "replication/guard.h"
#include "replication/lease.h"
#include "replication/undo.h"

typedef struct {
    Session *session;
    Location *home; /* holds the journal */
    Lease *lease;
    json_t *record;
    bool worth_resuming; /* if it fails, its leftovers stay for resume_job */
    bool is_waiting;     /* even if it succeeds, it stays open for resume_job */
    Guard *guard;
} Job;

typedef struct {
    const char *command;
    const json_t *args; /* to run it again with. With "job", that job is taken up where it stopped. */
    Cluster *cluster;   /* the one that the command was given to; NULL if it needs none */
    Location *home;     /* already adopted */
    const char *table;
} JobStart;

Job *job_begin(Session *session, const JobStart *start, GError **error);

/* Carries out what is still to undo, records the outcome, and frees the job. Takes over the result, which is NULL
 * on failure, and returns it with the job's id added. */
json_t *job_end(Job *job, json_t *result, GError **error);

/* From now until the job ends, a guard stands by: see guard.h. Asking again does nothing. */
bool job_start_guard(Job *job, gint64 silence, GError **error);

const char *job_id(const Job *job);
/* An object for what a resumed run should know. It is saved with each step. */
json_t *job_facts(const Job *job);

/* Records the step that is about to begin, and takes over `undo`, which may be NULL. Fails if interrupted. */
bool job_step(Job *job, const char *step, json_t *undo, GError **error);
size_t job_undo_depth(const Job *job);
/* Carries out the undo actions above this depth, newest first, whatever interrupts it. */
bool job_unwind(Job *job, size_t depth, GError **error);
/* Drops them instead, since the changes are to stay. */
bool job_keep_changes(Job *job, size_t depth, GError **error);

/* Takes over an action to carry out when the job has ended for good. It is saved with the next step. */
void job_add_leftover(Job *job, json_t *action);

/* The home for a job that changes no root. */
Location *job_state_home(Session *session, Cluster *cluster, GError **error);
/* The cluster's root, adopted, where a guard can work and other operators see the job. If that is out of reach and
 * there is a `consequence`, it is given as a notice, and the home is the state directory. */
Location *job_choose_home(Session *session, Cluster *cluster, const char *consequence, GError **error);
/* Notes in the state directory that the job with this id is open in this job's home, or no longer is. */
void job_set_signpost(const Job *job, const char *id, bool standing);
/* The names of the other homes in which jobs that were started from here have not ended, as a JSON array. */
json_t *job_list_other_homes(Session *session, GError **error);

/* Undoes and clears away a job whose process is gone, and ends it. */
bool job_cancel_dead(Session *session, Location *home, const char *id, GError **error);
/* Only undoes it, as its guard does. It can still be resumed. */
bool job_put_back_dead(Session *session, Location *home, const char *id, GError **error);
