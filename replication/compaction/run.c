#include "replication/compaction/run.h"

#include "base/interrupt.h"
#include "replication/calendar.h"
#include "replication/journal.h"
#include "replication/lease.h"
#include "replication/policy_state.h"

/* No table can have this name. One run at a time keeps to the cap, and two would not. */
#define LEASE_SUBJECT "compact tables"

enum { RECORD_SECONDS = 2, FAILURES_NAMED = 5, FAILURES_RECORDED = 200 };

static const gint64 LEAST_INTERVAL = 5 * G_TIME_SPAN_MILLISECOND;

static size_t count_left(const Run *run)
{
    return run_count(run, TASK_WAITING) + run_count(run, TASK_RUNNING);
}

/* The record is only for the compactions and check commands. */
static void record(const Run *run, const Location *home, const char *id, gint64 started, bool ended)
{
    g_auto(Shield) shield = shield_raise();
    json_t *failures = json_array();
    for (size_t i = 0; i < FAILURES_RECORDED; i++)
        json_array_append(failures, json_array_get(run->failures, i));
    json_auto_t *document =
        json_pack("{si ss sO sI sI sb sI sI so}", "format", JOURNAL_FORMAT, "id", id, "pattern",
                  json_object_get(run->args, "pattern"), "started", (json_int_t)started, "updated",
                  (json_int_t)(g_get_real_time() / 1000), "ended", ended, "compacted",
                  (json_int_t)run_count(run, TASK_DONE), "left", (json_int_t)count_left(run), "failures", failures);
    g_autoptr(GError) ignored = NULL;
    journal_save(home->files, RUN_RECORD, document, &ignored);
}

/* A small share of how long the newest has run, so that a server is idle for little of its time. */
static bool rest(const Run *run, GError **error)
{
    gint64 newest = 0;
    for (guint i = 0; i < run->tasks->len; i++) {
        const Task *task = run->tasks->pdata[i];
        newest = task->state == TASK_RUNNING ? MAX(newest, task->began) : newest;
    }
    gint64 share = newest ? (g_get_monotonic_time() - newest) / 32 : G_TIME_SPAN_SECOND / 4;
    return interrupt_sleep(CLAMP(share, LEAST_INTERVAL, 5 * G_TIME_SPAN_SECOND), error);
}

static void show(const Run *run)
{
    size_t total = run->tasks->len - run_count(run, TASK_GONE);
    Progress progress = {"Compacting", .files_done = total - count_left(run), total, "regions"};
    run->session->console->progress(run->session->console, &progress);
}

/* A master or meta that is away is waited for. */
static bool work(Run *run, const Window *window, const Location *home, const char *id, GError **error)
{
    gint64 started = g_get_real_time() / 1000;
    bool paused = false;
    Retry patience = retry_within(cluster_patience(run->cluster));
    for (Retry next_record = retry_within(0); count_left(run) > 0;) {
        if (retry_expired(&next_record)) {
            g_autoptr(GError) unknown = NULL;
            if (json_flag(run->args, "heeds_pause"))
                policy_is_paused(home, &paused, &unknown);
            record(run, home, id, started, false);
            next_record = retry_within(RECORD_SECONDS);
        }
        bool may_start = !paused && window_is_open(window, g_get_real_time() / G_TIME_SPAN_SECOND);
        if (!may_start && run_count(run, TASK_RUNNING) == 0)
            break;
        if (run_step(run, may_start, error))
            patience = retry_within(cluster_patience(run->cluster));
        else if (!retry_again(&patience, error))
            break;
        show(run);
        if (count_left(run) > 0 && !rest(run, error))
            break;
    }
    run->session->console->progress(run->session->console, NULL);
    record(run, home, id, started, true);
    return !*error;
}

static json_t *conclude(const Run *run, GError **error)
{
    size_t done = run_count(run, TASK_DONE);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Compacted %zu regions", done);
    if (count_left(run) > 0)
        g_string_append_printf(text, ", and left %zu for the next run", count_left(run));
    json_each (failure, run->failures) {
        if (failure_index == 0)
            g_string_append_printf(text, ", with %zu failures.", json_array_size(run->failures));
        if (failure_index < FAILURES_NAMED)
            g_string_append_printf(
                text, " %s%s%s: %s", json_text(failure, "table"), json_text(failure, "region") ? " " : "",
                json_text(failure, "region") ? json_text(failure, "region") : "", json_text(failure, "message"));
    }
    if (json_array_size(run->failures) > 0)
        return fail_null(error, ERROR_FAILED, "%s%s", text->str,
                         json_array_size(run->failures) > FAILURES_NAMED ? " See compactions for the rest." : "");
    if (count_left(run) > 0)
        return fail_null(error, ERROR_WAITING, "%s: the window has closed, or policies are paused.", text->str);
    return json_pack("{sI sI sI}", "tables", (json_int_t)json_object_size(run->schemas), "compacted", (json_int_t)done,
                     "skipped", run->skipped);
}

static json_t *preview(const Run *run)
{
    for (guint i = 0; i < run->tasks->len; i++) {
        const Task *task = run->tasks->pdata[i];
        session_plan(run->session, "Compact region %s of %s, on %s.", task->region, task->table, task->server);
    }
    json_each (failure, run->failures)
        session_plan(run->session, "Fail on %s: %s", json_text(failure, "table"), json_text(failure, "message"));
    session_plan(run->session, "Skip %" G_GINT64_FORMAT " regions.", (gint64)run->skipped);
    return json_object();
}

json_t *compact_tables_run(Session *session, const json_t *args, GError **error)
{
    g_auto(Window) window = {};
    g_auto(Run) run = run_new(session, args);
    if (!window_parse(&window, json_text(args, "window"), json_text(args, "time_zone"), error))
        return NULL;
    if (session->plan)
        return run_find_tasks(&run, error) ? preview(&run) : NULL;
    if (!window_is_open(&window, g_get_real_time() / G_TIME_SPAN_SECOND))
        return fail_null(error, ERROR_WAITING, "It is outside the window %s, so nothing was started.",
                         json_text(args, "window"));
    g_autofree char *id = journal_new_id();
    Location *home = policy_home(session, run.cluster, error);
    g_autoptr(Lease) lease = home && location_adopt(home, &(FileAttributes){}, 0700, error)
                                 ? lease_take(home->files, LEASE_SUBJECT, id, error)
                                 : NULL;
    if (lease_is_in_the_way(*error))
        error_set(error, ERROR_WAITING, "Another compact_tables is running on %s: see compactions.",
                  cluster_name(run.cluster));
    return lease && run_find_tasks(&run, error) && work(&run, &window, home, id, error) ? conclude(&run, error) : NULL;
}
