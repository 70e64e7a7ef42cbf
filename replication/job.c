#include "replication/job.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "replication/journal.h"

#include <unistd.h>

const char *job_id(const Job *job)
{
    return json_text(job->record, "id");
}

json_t *job_facts(const Job *job)
{
    return json_object_get(job->record, "facts");
}

static void job_free(Job *job)
{
    g_clear_pointer(&job->guard, guard_dismiss);
    g_clear_pointer(&job->lease, lease_release);
    json_decref(job->record);
    g_free(job);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

static void set_text(json_t *record, const char *key, const char *text)
{
    json_object_set_new(record, key, json_valid_string(text));
}

/* A write that is cut short would leave the journal behind the job. */
static bool save(const Job *job, json_t *record, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    json_object_set_new(record, "updated", json_integer(g_get_real_time() / 1000));
    if (lease_is_lost(job->lease))
        return fail(error, ERROR_INTERRUPTED, "Another job has taken over, since this one was silent for too long.");
    return journal_write(job->home->files, record, error);
}

/* Carries out a list's actions above the depth, newest first. One that fails stays, with those before it. */
static bool run_actions(const Job *job, json_t *record, const char *list, size_t depth, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    json_t *actions = json_object_get(record, list);
    bool stale = record != job->record || json_flag(record, "stale");
    for (size_t count; (count = json_array_size(actions)) > depth;) {
        if (!undo_run(job->session, job->home, json_array_get(actions, count - 1), stale, error))
            return false;
        json_array_remove(actions, count - 1);
    }
    return true;
}

static bool retire(const Job *job, json_t *record, const char *state, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    set_text(record, "state", state);
    json_object_set_new(record, "updated", json_integer(g_get_real_time() / 1000));
    job_set_signpost(job, json_text(record, "id"), false);
    return journal_retire(job->home->files, record, error);
}

static bool put_back_for(const Job *job, json_t *dead, GError **error)
{
    if (json_array_size(json_object_get(dead, "undo")) == 0)
        return true;
    session_notice(job->session, "Putting back what job %s left unfinished.", json_text(dead, "id"));
    if (run_actions(job, dead, "undo", 0, error))
        return save(job, dead, error);
    g_prefix_error(error, "Cannot put back what job %s left: ", json_text(dead, "id"));
    return false;
}

/* A new run of the same command replaces a dead one, and goes on with the files that it had staged. */
static bool supersede(Job *job, json_t *dead, GError **error)
{
    json_auto_t *staging = undo_remove_staging(json_text(dead, "table"));
    json_each (action, json_object_get(dead, "leftovers")) {
        g_autoptr(GError) problem = NULL;
        if (json_equal(action, staging)) {
            job->worth_resuming = true;
            job_add_leftover(job, json_incref(action));
        } else if (!undo_run(job->session, job->home, action, true, &problem)) {
            session_notice(job->session, "Cannot tidy up after job %s: %s", json_text(dead, "id"), problem->message);
        }
    }
    return retire(job, dead, "superseded", error);
}

/* With the lease in hand, any other record for the table belongs to a job that is no longer running. */
static bool take_over(Job *job, GError **error)
{
    json_auto_t *records = journal_list(job->home->files, error);
    json_each (dead, records) {
        if (text_equal(json_text(dead, "id"), job_id(job)) ||
            !text_equal(json_text(dead, "table"), json_text(job->record, "table")))
            continue;
        if (!put_back_for(job, dead, error) ||
            (text_equal(json_text(dead, "command"), json_text(job->record, "command")) && !supersede(job, dead, error)))
            return false;
    }
    return records != NULL;
}

static json_t *new_record(const JobStart *start, const char *id)
{
    json_t *record = json_pack("{si ss ss ss so sI s[] s[] s{}}", "format", JOURNAL_FORMAT, "id", id, "command",
                               start->command, "table", start->table, "args", json_deep_copy(start->args), "started",
                               (json_int_t)(g_get_real_time() / 1000), "undo", "leftovers", "facts");
    if (start->cluster)
        json_object_update_new(record, undo_refer_to(start->cluster));
    return record;
}

/* Takes over the lease, which is NULL on failure. The record is read after the lease is taken, so that it is the last
 * one that its job wrote. */
static Job *reopen(Session *session, Location *home, Lease *lease, const char *id, GError **error)
{
    g_autoptr(Job) job = g_new(Job, 1);
    *job = (Job){session, home, lease};
    job->record = job->lease ? journal_read(home->files, id, error) : NULL;
    if (!job->record)
        return NULL;
    json_object_set_new(job->record, "stale", json_true());
    if (!put_back_for(job, job->record, error))
        return NULL;
    json_object_del(job->record, "stale");
    json_object_del(job->record, "error");
    job->worth_resuming = true;
    return g_steal_pointer(&job);
}

Job *job_begin(Session *session, const JobStart *start, GError **error)
{
    g_autoptr(Job) job = NULL;
    const char *earlier = json_text(start->args, "job");
    if (earlier) {
        job =
            reopen(session, start->home, lease_take(start->home->files, start->table, earlier, error), earlier, error);
    } else {
        g_autofree char *id = journal_new_id();
        job = g_new(Job, 1);
        *job =
            (Job){session, start->home, lease_take(start->home->files, start->table, id, error), new_record(start, id)};
    }
    if (!job || !job->lease || !take_over(job, error))
        return NULL;
    set_text(job->record, "state", "running");
    set_text(job->record, "host", g_get_host_name());
    json_object_set_new(job->record, "pid", json_integer(getpid()));
    if (start->home->cluster != session->cluster && !start->home->is_state)
        job_set_signpost(job, job_id(job), true);
    return g_steal_pointer(&job);
}

bool job_start_guard(Job *job, gint64 silence, GError **error)
{
    if (!job->guard && save(job, job->record, error))
        job->guard = guard_start(job->session, job->home, job_id(job), silence, error);
    return job->guard != NULL;
}

bool job_step(Job *job, const char *step, json_t *undo, GError **error)
{
    json_auto_t *owned = undo;
    if (!interrupt_check(error))
        return false;
    set_text(job->record, "step", step);
    json_t *actions = json_object_get(job->record, "undo");
    if (owned)
        json_array_append(actions, owned);
    if (save(job, job->record, error))
        return true;
    if (owned)
        json_array_remove(actions, json_array_size(actions) - 1);
    return false;
}

size_t job_undo_depth(const Job *job)
{
    return json_array_size(json_object_get(job->record, "undo"));
}

bool job_unwind(Job *job, size_t depth, GError **error)
{
    return job_undo_depth(job) == depth ||
           (run_actions(job, job->record, "undo", depth, error) && save(job, job->record, error));
}

bool job_keep_changes(Job *job, size_t depth, GError **error)
{
    while (job_undo_depth(job) > depth)
        json_array_remove(json_object_get(job->record, "undo"), depth);
    return save(job, job->record, error);
}

void job_add_leftover(Job *job, json_t *action)
{
    json_auto_t *owned = action;
    json_t *leftovers = json_object_get(job->record, "leftovers");
    json_each (known, leftovers) {
        if (json_equal(known, owned))
            return;
    }
    json_array_append(leftovers, owned);
}

static void record_end(Job *job, GError **error)
{
    g_autoptr(GError) problem = NULL;
    bool cancelled = *error && lease_was_asked_to_stop(job->lease);
    bool stopped = error_is(*error, ERROR_INTERRUPTED);
    if (!run_actions(job, job->record, "undo", 0, &problem)) {
        error_set(error, ERROR_UNKNOWN, "%s%sNot everything could be put back: %s", *error ? (*error)->message : "",
                  *error ? " " : "", problem->message);
    } else if (!*error || cancelled || !job->worth_resuming) {
        if (!run_actions(job, job->record, "leftovers", 0, &problem))
            session_notice(job->session, "Cannot tidy up: %s Try again with cancel_job '%s'.", problem->message,
                           job_id(job));
    }
    bool is_over = !problem && (!*error || cancelled || !job->worth_resuming);
    const char *outcome = stopped ? "interrupted" : "failed";
    outcome = error_is(*error, ERROR_WAITING) ? "waiting" : outcome;
    outcome = cancelled ? "cancelled" : outcome;
    if (*error)
        set_text(job->record, "error", (*error)->message);
    set_text(job->record, "state", *error ? outcome : "untidy");
    g_clear_error(&problem);
    if (is_over ? !retire(job, job->record, *error ? outcome : "done", &problem) : !save(job, job->record, &problem))
        session_notice(job->session, "Cannot record the end of job %s: %s", job_id(job), problem->message);
    if (*error && !is_over)
        error_append(error, "Go on with resume_job '%s', or give up with cancel_job.", job_id(job));
}

json_t *job_end(Job *job, json_t *result, GError **error)
{
    g_autoptr(Job) owned = job;
    json_auto_t *outcome = result;
    /* Whoever took the lease has undone this job's changes, and may have made its own. */
    if (lease_is_lost(job->lease))
        return fail_null(error, ERROR_UNKNOWN, "Another job took over from %s, which was silent for too long.",
                         job_id(job));
    if (job->is_waiting && !*error) {
        set_text(job->record, "state", "waiting");
        save(job, job->record, error);
    } else {
        record_end(job, error);
    }
    if (*error)
        return NULL;
    set_text(outcome, "job", job_id(job));
    return json_incref(outcome);
}

bool job_cancel_dead(Session *session, Location *home, const char *id, GError **error)
{
    json_auto_t *record = journal_read(home->files, id, error);
    g_autoptr(Job) job =
        record ? reopen(session, home, lease_take(home->files, json_text(record, "table"), id, error), id, error)
               : NULL;
    return job && run_actions(job, job->record, "leftovers", 0, error) && retire(job, job->record, "cancelled", error);
}

bool job_put_back_dead(Session *session, Location *home, const char *id, GError **error)
{
    json_auto_t *record = journal_read(home->files, id, error);
    Lease *lease = record ? lease_take_as_guard(home->files, json_text(record, "table"), id, error) : NULL;
    g_autoptr(Job) job = reopen(session, home, lease, id, error);
    return job != NULL;
}
