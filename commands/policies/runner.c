/* run_policies. Each policy has a lease, so a run that overlaps another passes over what that one is doing, and takes
 * what it has not reached. */
#include "base/interrupt.h"
#include "base/text.h"
#include "commands/policies/policy.h"
#include "replication/journal.h"
#include "replication/lease.h"
#include "replication/policy_state.h"

/* Keeps notices for the result, since cron mails whatever is printed. */
typedef struct {
    Console console;
    json_t *notices;
} Quiet;

static void keep_notice(Console *console, const char *text)
{
    json_array_append_new(((Quiet *)console)->notices, json_valid_string(text));
}

static void drop_progress(Console *, const Progress *)
{
}

typedef struct {
    Session *session;
    const Policy *policy;
    Location *home;
    json_t *state;
    json_t *outcomes; /* of the whole run */
} Turn;

static gint64 now_ms(void)
{
    return g_get_real_time() / 1000;
}

static json_t *record_of(const Turn *turn, const char *table)
{
    return json_object_get(json_object_get(turn->state, "tables"), table);
}

static bool is_due(const Turn *turn, const char *table)
{
    gint64 now = now_ms() / 1000;
    return policy_next_run(turn->policy, record_of(turn, table), now) <= now;
}

static json_t *new_outcome(const Turn *turn, const char *table, const char *state, const char *message)
{
    const Policy *policy = turn->policy;
    json_t *outcome = json_pack("{ss ss ss ss ss so*}", "policy", policy->name, "action", policy->action->name,
                                "cluster", cluster_name(policy->cluster), "table", table, "state", state, "message",
                                message ? json_valid_string(message) : NULL);
    json_array_append_new(turn->outcomes, outcome);
    return outcome;
}

static void call_hook(const Turn *turn, json_t *outcome)
{
    const char *key = text_equal(json_text(outcome, "state"), "done") ? "on_success" : "on_failure";
    const char *hook = json_text(turn->policy->section, key);
    g_autoptr(GError) problem = NULL;
    if (hook && !turn->session->plan && !text_equal(json_text(outcome, "state"), "waiting") &&
        !hook_run(hook, outcome, &problem))
        json_object_set_new(outcome, "hook_error", json_sprintf("Its %s hook failed: %s", key, problem->message));
}

/* A round is one period's work, which may take several runs. One that a compaction has not finished goes on. */
static json_t *begin_record(const Turn *turn, const char *table)
{
    const Policy *policy = turn->policy;
    json_t *record = record_of(turn, table);
    if (!json_is_object(record))
        json_object_set_new(json_object_get(turn->state, "tables"), table, record = json_object());
    gint64 now = now_ms();
    const char *state = json_text(record, "state");
    bool is_cut_short = text_equal(state, "waiting") || text_equal(state, "running");
    bool goes_on = json_text(record, "job") ? window_is_open(&policy->restore_window, now / 1000)
                                            : (is_cut_short && policy->action->takes_all_tables) ||
                                                  schedule_next(&policy->schedule, json_int(record, "began") / 1000,
                                                                now / 1000) > now / 1000;
    if (!goes_on || !json_int(record, "began")) {
        json_object_del(record, "job");
        json_object_set_new(record, "began", json_integer(now));
    }
    json_object_set_new(record, "first", json_integer(json_int_or(record, "first", now)));
    json_object_set_new(record, "state", json_string("running"));
    return record;
}

/* The file is the operator's consent. */
static json_t *run_quietly(const Turn *turn, const char *table, json_t *record, json_t *notices, GError **error)
{
    const Policy *policy = turn->policy;
    if (text_equal(table, ALL_TABLES) && !policy->action->takes_all_tables)
        return fail_null(error, ERROR_NOT_FOUND, "No table matches '%s'.", json_text(policy->section, "tables"));
    Quiet quiet = {{keep_notice, drop_progress}, notices};
    Session own = *turn->session;
    own.console = &quiet.console;
    own.cluster = policy->cluster;
    own.assume_yes = true;
    return policy->action->run(&own, policy, table, record, error);
}

static bool run_table(const Turn *turn, const char *table, GError **error)
{
    json_t *record = begin_record(turn, table);
    if (!policy_state_write(turn->home, turn->policy->name, turn->state, error))
        return false;
    g_autoptr(GError) problem = NULL;
    json_auto_t *notices = json_array();
    json_auto_t *result = run_quietly(turn, table, record, notices, &problem);
    bool waits = error_is(problem, ERROR_WAITING) || lease_is_in_the_way(problem);
    const char *state = waits ? "waiting" : "failed";
    state = result ? "done" : state;
    const char *message = problem ? problem->message : json_text(result, "fault");
    json_object_update_new(record, json_pack("{ss sI sI so}", "state", state, "ended", (json_int_t)now_ms(), "failures",
                                             (json_int_t)(result ? 0 : json_int(record, "failures") + !waits),
                                             "message", json_valid_string(message)));
    if (result)
        json_object_set(record, "succeeded", json_object_get(record, "ended"));
    g_auto(Shield) shield = shield_raise();
    policy_state_write(turn->home, turn->policy->name, turn->state, error);
    json_t *outcome = new_outcome(turn, table, result && message ? "failed" : state, message);
    json_object_update_new(outcome, json_pack("{sO* sO}", "result", result, "notices", notices));
    call_hook(turn, outcome);
    return !*error;
}

static json_t *find_due(Turn *turn, GError **error)
{
    json_decref(turn->state);
    turn->state = policy_state_read(turn->home, turn->policy->name, error);
    json_auto_t *tables = turn->state ? policy_list_tables(turn->policy, error) : NULL;
    json_t *due = tables ? json_array() : NULL;
    json_each (table, tables) {
        if (is_due(turn, json_string_value(table)))
            json_array_append(due, table);
    }
    return due;
}

/* Each table is asked about again at its turn, since the window may have closed, or the switch been thrown. */
static bool run_tables(Turn *turn, const char *id, GError **error)
{
    json_auto_t *due = find_due(turn, error);
    json_object_set_new(turn->state, "run", json_string(id));
    bool paused = false;
    json_each (table, due) {
        if (!interrupt_check(error) || !policy_is_paused(turn->home, &paused, error) || paused ||
            (is_due(turn, json_string_value(table)) && !run_table(turn, json_string_value(table), error)))
            break;
    }
    return !*error;
}

static bool run_policy(Turn *turn, GError **error)
{
    const Policy *policy = turn->policy;
    bool paused = false;
    turn->home = policy_home(turn->session, policy->cluster, error);
    json_auto_t *due =
        turn->home && policy_is_paused(turn->home, &paused, error) && !paused ? find_due(turn, error) : NULL;
    json_each (table, turn->session->plan ? due : NULL)
        session_plan(turn->session, "Run policy %s: %s for %s.", policy->name, policy->action->name,
                     policy->action->takes_all_tables ? json_text(policy->section, "tables")
                                                      : json_string_value(table));
    if (!due || json_array_size(due) == 0 || turn->session->plan)
        return !*error;
    g_autofree char *subject = g_strconcat("policy ", policy->name, NULL);
    g_autofree char *id = journal_new_id();
    g_autoptr(Lease) lease = location_adopt(turn->home, &(FileAttributes){}, 0700, error)
                                 ? lease_take(turn->home->files, subject, id, error)
                                 : NULL;
    if (lease_is_in_the_way(*error))
        return error_forgive(error, ERROR_BUSY);
    return lease && run_tables(turn, id, error);
}

json_t *policies_run(Session *session, const json_t *args, GError **error)
{
    g_autoptr(GPtrArray) policies = policies_load(session, json_text(args, "pattern"), error);
    if (policies && policies->len == 0)
        return fail_null(error, ERROR_USAGE, "There is no [policy NAME] in %s.",
                         config_path(session->config) ? config_path(session->config) : "any hbsh.conf that hbsh found");
    json_auto_t *outcomes = json_array();
    for (guint i = 0; policies && i < policies->len && interrupt_check(error); i++) {
        Turn turn = {session, policies->pdata[i], .outcomes = outcomes};
        g_autoptr(GError) problem = NULL;
        if (!run_policy(&turn, &problem) && !error_is(problem, ERROR_INTERRUPTED))
            call_hook(&turn, new_outcome(&turn, ALL_TABLES, "failed", problem->message));
        json_decref(turn.state);
    }
    return *error || !interrupt_check(error) ? NULL : json_incref(outcomes);
}
