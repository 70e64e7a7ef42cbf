#include "replication/snapshot.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "replication/regions.h"

enum { DEFAULT_RETRIES = 6, DEFAULT_TIMEOUT = 300 };

static const gint64 FIRST_PAUSE = 250 * G_TIME_SPAN_MILLISECOND;
static const gint64 LONGEST_PAUSE = 30 * G_TIME_SPAN_SECOND;

typedef struct {
    Session *session;
    Cluster *cluster;
    const char *table, *name;
    const json_t *options;
    gint64 timeout;
    const char *kind;
    json_t *running; /* what to poll for a snapshot that has begun and not been seen to end */
} Snapshot;

const char *table_await_settled(Cluster *cluster, const char *table, gint64 seconds, GError **error)
{
    for (Retry retry = retry_within(seconds);;) {
        const char *state = admin_table_state(cluster, table, error);
        if (!state || !g_str_has_suffix(state, "ING"))
            return state;
        if (retry_expired(&retry))
            return fail_null(error, ERROR_BUSY, "Table %s is still %s after %" G_GINT64_FORMAT " s.", table, state,
                             seconds);
        if (!retry_pause(&retry, error))
            return NULL;
    }
}

/* A snapshot that waits on a stuck region holds one of the master's handlers, so the waiting is done here. */
static bool await_calm(const Snapshot *snapshot, GError **error)
{
    for (Retry retry = retry_within(snapshot->timeout);;) {
        json_auto_t *transitions = regions_in_transition(snapshot->cluster, snapshot->table, error);
        const json_t *region = json_object_iter_value(json_object_iter(transitions));
        if (!region)
            return transitions != NULL;
        if (retry_expired(&retry))
            return fail(error, ERROR_BUSY, "Region %s is still %s after %" G_GINT64_FORMAT " s.",
                        json_text(region, "name"), json_text(region, "state"), snapshot->timeout);
        if (!retry_pause(&retry, error))
            return false;
    }
}

static bool may_fall_back(const Snapshot *snapshot)
{
    return json_text(snapshot->options, "fallback") && text_equal(snapshot->kind, "flush");
}

static void fall_back(Snapshot *snapshot, const GError *cause)
{
    session_notice(snapshot->session, "%s Falling back to a snapshot with no flush.", cause->message);
    snapshot->kind = "skip_flush";
}

/* A snapshot that is stuck in a flush cannot be called off, and would keep its name. So flush first, and see. */
static bool try_flush(Snapshot *snapshot, GError **error)
{
    json_t *input = json_pack("{ss sI}", "table", snapshot->table, "timeout", (json_int_t)snapshot->timeout);
    if (admin_do(snapshot->cluster, ADMIN_FLUSH, input, error))
        return true;
    if (error_is(*error, ERROR_UNKNOWN) && !interrupt_is_raised())
        fall_back(snapshot, *error);
    return !may_fall_back(snapshot) && error_forgive(error, ERROR_UNKNOWN);
}

static bool begin(Snapshot *snapshot, GError **error)
{
    const char *state = table_await_settled(snapshot->cluster, snapshot->table, snapshot->timeout, error);
    if (!state || !await_calm(snapshot, error))
        return false;
    if (text_equal(state, "ABSENT"))
        return fail(error, ERROR_NOT_FOUND, "Unknown table %s!", snapshot->table);
    if (text_equal(state, "ENABLED") && may_fall_back(snapshot) && !try_flush(snapshot, error))
        return false;
    json_auto_t *input = json_pack("{ss ss ss sO* sO*}", "name", snapshot->name, "table", snapshot->table, "kind",
                                   text_equal(state, "DISABLED") ? "disabled" : snapshot->kind, "ttl",
                                   json_object_get(snapshot->options, "ttl"), "max_filesize",
                                   json_object_get(snapshot->options, "max_filesize"));
    json_auto_t *started = admin_start(snapshot->cluster, ADMIN_TAKE_SNAPSHOT, input, error);
    if (started)
        snapshot->running = json_object_get(started, "procedure")
                                ? json_incref(started)
                                : json_pack("{ss ss}", "name", snapshot->name, "table", snapshot->table);
    return started != NULL;
}

/* After a timeout, the next attempt goes on waiting for the same snapshot. */
static bool attempt(Snapshot *snapshot, GError **error)
{
    if (!snapshot->running && !begin(snapshot, error))
        return false;
    Retry waiting = retry_within(snapshot->timeout);
    AdminOperation poll = json_object_get(snapshot->running, "procedure") ? ADMIN_PROCEDURE : ADMIN_SNAPSHOT_PROGRESS;
    if (admin_await(snapshot->cluster, poll, snapshot->running, snapshot->timeout, error))
        return true;
    if (!error_is(*error, ERROR_UNKNOWN) || !retry_expired(&waiting))
        g_clear_pointer(&snapshot->running, json_decref);
    if (!snapshot->running && may_fall_back(snapshot) && strstr((*error)->message, "Timeout"))
        fall_back(snapshot, *error);
    return false;
}

static json_t *find_own(const Snapshot *snapshot, GError **error)
{
    json_auto_t *found = admin_find_snapshot(snapshot->cluster, snapshot->name, error);
    if (found && !text_equal(json_text(found, "table"), snapshot->table))
        return fail_null(error, ERROR_EXISTS, "Snapshot %s already exists, of another table.", snapshot->name);
    return json_incref(found);
}

/* HBase reports moved regions, rival snapshots and timeouts under many names, so only the lasting causes are listed. */
static bool is_lasting(const GError *error)
{
    static const ErrorKind lasting[] = {ERROR_USAGE, ERROR_NOT_FOUND, ERROR_EXISTS, ERROR_DENIED, ERROR_INTERRUPTED};
    for (size_t i = 0; i < G_N_ELEMENTS(lasting); i++) {
        if (error_is(error, lasting[i]))
            return true;
    }
    /* See hbase/mob.h. */
    bool is_mob_link =
        g_regex_match_simple("Can't find hfile: \\S+=\\S+ in the real \\(\\S+/mobdir/", error->message, 0, 0);
    g_autoptr(GError) interrupted = NULL;
    return is_mob_link || !interrupt_check(&interrupted);
}

static json_t *take_with_retries(Snapshot *snapshot, GError **error)
{
    gint64 retries = json_int_or(snapshot->options, "retries", DEFAULT_RETRIES);
    gint64 pause = FIRST_PAUSE;
    for (gint64 attempts = 1;; attempts++, pause = MIN(pause * 2, LONGEST_PAUSE)) {
        /* Whatever an attempt reports, the snapshot may have been made. */
        g_autoptr(GError) cause = NULL;
        attempt(snapshot, &cause);
        json_t *found = find_own(snapshot, error);
        if (found || !cause) {
            json_object_set_new(found, "attempts", json_integer(attempts));
            return found;
        }
        g_clear_error(error);
        if (is_lasting(cause) || attempts > retries) {
            g_propagate_error(error, g_steal_pointer(&cause));
            if (error_is(*error, ERROR_UNKNOWN))
                error_append(error, "Look for %s with list_snapshots before you try again.", snapshot->name);
            return NULL;
        }
        session_notice(snapshot->session, "Snapshot attempt %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT ": %s", attempts,
                       retries + 1, cause->message);
        if (!snapshot->running && !interrupt_sleep(pause, error))
            return NULL;
    }
}

static bool hold_regions_still(Job *job, Cluster *cluster, GError **error)
{
    static const char *const switches[] = {"balancer", "split", "merge"};
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
        json_auto_t *state = admin_call_new(cluster, ADMIN_GET_SWITCH, json_pack("{ss}", "switch", switches[i]), error);
        if (!state)
            return false;
        if (json_flag(state, "on") &&
            (!job_step(job, "quiesce", undo_switch_on(cluster, switches[i]), error) ||
             !admin_do(cluster, ADMIN_SET_SWITCH, json_pack("{ss sb}", "switch", switches[i], "on", false), error)))
            return false;
    }
    return true;
}

static json_t *take_offline(Snapshot *snapshot, Job *job, GError **error)
{
    const char *state = table_await_settled(snapshot->cluster, snapshot->table, snapshot->timeout, error);
    bool enabled = text_equal(state, "ENABLED");
    if (!state || (enabled && !job_step(job, "quiesce", undo_enable_table(snapshot->cluster, snapshot->table), error)))
        return NULL;
    /* Enabling a table while its snapshot runs can hang both, so this is seen through. */
    g_auto(Shield) shield = shield_raise();
    if (enabled &&
        !admin_do(snapshot->cluster, ADMIN_DISABLE_TABLE, json_pack("{ss}", "table", snapshot->table), error))
        return NULL;
    return take_with_retries(snapshot, error);
}

void snapshot_explain(json_t *description)
{
    const char *kind = json_text(description, "kind");
    const char *lack =
        text_equal(kind, "skip_flush") ? "all writes that were still in memory" : "writes made while it ran";
    json_object_set_new(description, "may_lack", text_equal(kind, "disabled") ? json_null() : json_string(lack));
}

static bool check_possible(Cluster *cluster, const char *table, const char *name, GError **error)
{
    const char *state = admin_table_state(cluster, table, error);
    if (text_equal(state, "ABSENT"))
        return fail(error, ERROR_NOT_FOUND, "Unknown table %s!", table);
    json_auto_t *existing = state ? admin_find_snapshot(cluster, name, error) : NULL;
    if (existing)
        return fail(error, ERROR_EXISTS, "Snapshot '%s' already stored on the filesystem.", name);
    return error_forgive(error, ERROR_NOT_FOUND);
}

json_t *snapshot_take(Session *session, Job *job, Cluster *cluster, const char *table, const char *name,
                      const json_t *options, GError **error)
{
    Snapshot snapshot = {
        .session = session,
        .cluster = cluster,
        .table = table,
        .name = name,
        .options = options,
        .timeout = json_int_or(options, "timeout", DEFAULT_TIMEOUT),
        .kind = json_flag(options, "skip_flush") ? "skip_flush" : "flush",
    };
    const char *quiesce = json_text(options, "quiesce");
    size_t depth = quiesce ? job_undo_depth(job) : 0;
    if (!check_possible(cluster, table, name, error) ||
        (text_equal(quiesce, "balancer") && !hold_regions_still(job, cluster, error)))
        return NULL;
    json_auto_t *result =
        text_equal(quiesce, "disable") ? take_offline(&snapshot, job, error) : take_with_retries(&snapshot, error);
    json_decref(snapshot.running);
    if (!result || (quiesce && !job_unwind(job, depth, error)))
        return NULL;
    snapshot_explain(result);
    return json_incref(result);
}

json_t *snapshot_run(Session *session, const json_t *args, GError **error)
{
    Cluster *cluster = session_cluster(session);
    const char *table = json_text(args, "table");
    const char *name = json_text(args, "name");
    const char *quiesce = json_text(args, "quiesce");
    if (session->plan) {
        if (!check_possible(cluster, table, name, error))
            return NULL;
        session_plan(session, "Take snapshot %s of %s%s%s.", name, table, quiesce ? ", with QUIESCE " : "",
                     quiesce ? quiesce : "");
        return json_object();
    }
    if (!quiesce)
        return snapshot_take(session, NULL, cluster, table, name, args, error);

    Location *home = job_state_home(session, cluster, error);
    Job *job = home && location_adopt(home, &(FileAttributes){}, 0700, error)
                   ? job_begin(session, &(JobStart){"snapshot", args, cluster, home, table}, error)
                   : NULL;
    if (!job)
        return NULL;
    json_t *result = snapshot_take(session, job, cluster, table, name, args, error);
    /* The master finishes a snapshot whether or not its client lives, and at any moment. */
    if (json_text(args, "job") && error_forgive(error, ERROR_EXISTS) &&
        (result = find_own(&(Snapshot){session, cluster, table, name}, error)))
        snapshot_explain(result);
    return job_end(job, result, error);
}
