/* Checks that scheduled work is being done. */
#include "base/text.h"
#include "commands/health/findings.h"
#include "commands/policies/policy.h"
#include "commands/units.h"
#include "replication/compaction/run.h"
#include "replication/jobs.h"
#include "replication/snapshot.h"

/* Cron is taken to call at least this often. */
enum { CRON_SECONDS = 15 * 60 };

static gint64 now_seconds(void)
{
    return g_get_real_time() / G_TIME_SPAN_SECOND;
}

/* With no max_age, that is when a whole period has been missed. */
static bool is_overdue(const Policy *policy, gint64 since)
{
    if (policy->max_age)
        return now_seconds() - since > policy->max_age;
    gint64 missed = schedule_next(&policy->schedule, since, since);
    return now_seconds() > schedule_next(&policy->schedule, missed, missed) + CRON_SECONDS;
}

static void check_policy_table(const Checkup *checkup, const Policy *policy, const json_t *row)
{
    const char *state = json_text(row, "state");
    g_autofree char *subject = g_strconcat(policy->name, " ", json_text(row, "table"), NULL);
    g_autoptr(GString) when = g_string_new(json_int(row, "succeeded") ? "last succeeded at " : "has never succeeded");
    if (json_int(row, "succeeded"))
        units_append_time(when, json_int(row, "succeeded"));
    gint64 since = json_int_or(row, "succeeded", json_int(row, "first")) / 1000;
    bool is_late = since && is_overdue(policy, since);
    bool guards_data = !policy->action->takes_all_tables && !text_equal(policy->action->name, "balance_table");
    const char *message = json_text(row, "message") ? json_text(row, "message") : "";
    bool is_faulty =
        text_equal(state, "failed") || text_equal(state, "died") || (text_equal(state, "done") && *message);
    if (is_late || is_faulty || !since)
        checkup_add(checkup, is_late && guards_data ? SEVERITY_CRITICAL : SEVERITY_WARNING, subject,
                    g_strdup_printf("run_policies '%s'", policy->name), "Policy %s, for %s, %s%s. %s", policy->name,
                    json_text(row, "table"), is_late ? "is overdue: it " : "", when->str, message);
}

bool check_policies(const Checkup *checkup, GError **error)
{
    Session *session = checkup->session;
    g_autoptr(GPtrArray) policies = policies_load(session, NULL, error);
    bool paused = false;
    for (guint i = 0; policies && i < policies->len && !*error; i++) {
        const Policy *policy = policies->pdata[i];
        json_auto_t *rows =
            cluster_is_same(session_cluster(session), policy->cluster) ? policy_describe(session, policy, error) : NULL;
        json_each (row, rows) {
            paused |= json_flag(row, "paused");
            check_policy_table(checkup, policy, row);
        }
    }
    if (paused)
        checkup_add(checkup, SEVERITY_WARNING, "", g_strdup("resume_policies"), "The policies are paused.");
    return !*error;
}

/* Failsafes and the like are no backups. A copy's snapshot on its target is. */
bool check_snapshots(const Checkup *checkup, GError **error)
{
    gint64 max_age = json_int(checkup->args, "max_age");
    if (!max_age)
        return true;
    json_auto_t *tables = checkup_list_tables(checkup, error);
    json_auto_t *snapshots =
        tables ? command_fetch(checkup->session, ADMIN_LIST_SNAPSHOTS, NULL, "snapshots", error) : NULL;
    json_auto_t *newest = json_object();
    json_each (snapshot, snapshots) {
        const char *table = json_text(snapshot, "table");
        if (!snapshot_is_working(json_text(snapshot, "name")))
            json_object_set_new(newest, table,
                                json_integer(MAX(json_int(newest, table), json_int(snapshot, "created") / 1000)));
    }
    json_each (name, snapshots ? tables : NULL) {
        const char *table = json_string_value(name);
        if (now_seconds() - json_int(newest, table) > max_age)
            checkup_add(checkup, SEVERITY_CRITICAL, table,
                        g_strdup_printf("snapshot '%s', NAME; or copy_table at its source", table),
                        "Table %s has no snapshot or copy from the last %" G_GINT64_FORMAT " s.", table, max_age);
    }
    return snapshots != NULL;
}

static bool check_overdue(const Checkup *checkup, GError **error)
{
    json_auto_t *args = json_pack("{ss sO}", "pattern", checkup_table_pattern(checkup), "min_age",
                                  json_object_get(checkup->args, "compaction_age"));
    g_auto(Run) run = run_new(checkup->session, args);
    if (!run_find_tasks(&run, error))
        return error_forgive(error, ERROR_NOT_FOUND);
    json_auto_t *counts = json_object();
    for (guint i = 0; i < run.tasks->len; i++) {
        const char *table = ((Task *)run.tasks->pdata[i])->table;
        json_object_set_new(counts, table, json_integer(json_int(counts, table) + 1));
    }
    const char *table;
    json_t *count;
    json_object_foreach (counts, table, count)
        checkup_add(checkup, SEVERITY_WARNING, table, g_strdup_printf("compact_tables '%s'", table),
                    "%" G_GINT64_FORMAT " regions of %s are overdue for a major compaction.",
                    (gint64)json_integer_value(count), table);
    return true;
}

bool check_compactions(const Checkup *checkup, GError **error)
{
    json_auto_t *now = compactions_run(checkup->session, NULL, error);
    json_each (region, json_object_get(now, "regions")) {
        if (text_equal(json_text(region, "state"), "stuck"))
            checkup_add(
                checkup, SEVERITY_WARNING, json_text(region, "region"),
                g_strdup_printf("compactions to watch it; if it stands still, restart %s", json_text(region, "server")),
                "The compaction of region %s of %s is past its deadline.", json_text(region, "region"),
                json_text(region, "table"));
    }
    return now && (!json_object_get(checkup->args, "compaction_age") || check_overdue(checkup, error));
}

bool check_jobs(const Checkup *checkup, GError **error)
{
    json_auto_t *jobs = jobs_list(checkup->session, NULL, error);
    json_each (job, jobs) {
        const char *state = json_text(job, "state");
        const char *id = json_text(job, "id");
        if (json_flag(job, "ended") || text_equal(state, "running") || text_equal(state, "waiting"))
            continue;
        /* Then it has left something off or closed. */
        bool is_harmful = json_int(job, "to_undo") > 0;
        checkup_add(
            checkup, is_harmful ? SEVERITY_CRITICAL : SEVERITY_WARNING, id,
            g_strdup_printf(text_equal(state, "untidy") ? "cancel_job '%s'" : "resume_job '%s', or cancel_job", id),
            "Job %s on %s is unfinished: %s%s.", id, json_text(job, "table") ? json_text(job, "table") : "some table",
            state ? state : "damaged", is_harmful ? ", with changes to put back" : "");
    }
    return jobs != NULL;
}
