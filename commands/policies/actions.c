/* What each kind of policy does for one table. */
#include "base/text.h"
#include "commands/maintenance/maintenance.h"
#include "commands/policies/policy.h"
#include "replication/jobs.h"
#include "replication/retention/prune.h"
#include "replication/retention/tiers.h"
#include "replication/snapshot.h"

/* Takes over the arguments, and adds the policy's options. */
static json_t *run_command(Session *session, const Policy *policy, json_t *given, GError **error)
{
    json_auto_t *args = given;
    json_object_update_missing(args, policy->args);
    return command_find(policy->action->name)->run(session, args, error);
}

static json_t *balance(Session *session, const Policy *policy, const char *table, json_t *, GError **error)
{
    return run_command(session, policy, json_pack("{ss}", "table", table), error);
}

/* The snapshots are called POLICY-TABLE-TIME, and the policy prunes those alone. */
static json_t *take_snapshot(Session *session, const Policy *policy, const char *table, json_t *, GError **error)
{
    g_autofree char *name = snapshot_stamp_name(policy->name, table);
    json_auto_t *result = run_command(session, policy, json_pack("{ss ss}", "table", table, "name", name), error);
    if (!result || !tiers_are_given(policy->args))
        return json_incref(result);
    g_autofree char *own = snapshot_stamp_pattern(policy->name, table);
    g_autofree char *of_table = g_regex_escape_string(table, -1);
    json_auto_t *args = json_pack("{ss ss ss*}", "pattern", own, "tables", of_table, "time_zone",
                                  json_text(policy->section, "time_zone"));
    json_object_update_missing(args, policy->args);
    json_auto_t *pruned = prune_run(session, args, error);
    json_object_set(result, "deleted", json_object_get(pruned, "deleted"));
    /* Another snapshot would not mend that, and would be one more to prune. */
    if (!pruned)
        json_object_set_new(result, "fault",
                            json_sprintf("The snapshot is taken, but none was pruned. %s", (*error)->message));
    g_clear_error(error);
    return json_incref(result);
}

/* Each snapshot is sent once, oldest first, even if the target prunes it later. */
static json_t *export_snapshots(Session *session, const Policy *policy, const char *table, json_t *record,
                                GError **error)
{
    json_auto_t *all = command_fetch(session, ADMIN_LIST_SNAPSHOTS, NULL, "snapshots", error);
    json_auto_t *choice = json_pack("{ss}", "pattern", json_text(policy->section, "snapshots"));
    json_auto_t *snapshots = command_filter(choice, all, error);
    if (!snapshots)
        return NULL;
    json_sort_by(snapshots, "created");
    json_auto_t *exported = json_array();
    json_auto_t *results = json_array();
    json_each (snapshot, snapshots) {
        const char *name = json_text(snapshot, "name");
        if (!text_equal(json_text(snapshot, "table"), table) || snapshot_is_working(name))
            continue;
        g_autoptr(GError) problem = NULL;
        bool was_sent = json_has_string(json_object_get(record, "exported"), name);
        json_t *result = was_sent || error_is(*error, ERROR_INTERRUPTED)
                             ? NULL
                             : run_command(session, policy, json_pack("{ss}", "name", name), &problem);
        if (was_sent || json_array_append_new(results, result) == 0)
            json_array_append_new(exported, json_string(name));
        else if (problem)
            error_set(error, (ErrorKind)problem->code, "%s", problem->message);
    }
    json_object_set(record, "exported", exported);
    if (!*error && json_array_size(exported) == 0)
        error_set(error, ERROR_NOT_FOUND, "No snapshot of %s matches '%s'.", table, json_text(choice, "pattern"));
    return *error ? NULL : json_pack("{sO}", "exports", results);
}

static json_t *find_waiting_job(Session *session, const Policy *policy, const char *table)
{
    g_autoptr(GError) ignored = NULL;
    json_auto_t *jobs = jobs_list(session, json_text(policy->args, "to"), &ignored);
    json_each (job, jobs) {
        if (text_equal(json_text(job, "state"), "waiting") &&
            text_equal(json_text(json_object_get(job, "args"), "table"), table))
            return json_incref(json_object_get(job, "id"));
    }
    return NULL;
}

/* A copy whose files have arrived outside its restore window waits as a job. A new round takes that job's place. */
static json_t *copy(Session *session, const Policy *policy, const char *table, json_t *record, GError **error)
{
    json_auto_t *job = json_incref(json_object_get(record, "job"));
    json_object_del(record, "job");
    json_auto_t *today = json_pack("{ss? ss?}", "restore_window", json_text(policy->args, "restore_window"),
                                   "time_zone", json_text(policy->args, "time_zone"));
    json_t *result = json_is_string(job)
                         ? jobs_resume(session, json_string_value(job), json_text(policy->args, "to"), today, error)
                         : run_command(session, policy, json_pack("{ss}", "table", table), error);
    if (error_is(*error, ERROR_WAITING))
        json_object_set_new(record, "job", find_waiting_job(session, policy, table));
    return result;
}

/* Regions that were compacted since the round began are done, however much has been written to them since. */
static json_t *compact(Session *session, const Policy *policy, const char *, json_t *record, GError **error)
{
    return run_command(session, policy,
                       json_pack("{ss sO sb}", "pattern", json_text(policy->section, "tables"), "since",
                                 json_object_get(record, "began"), "heeds_pause", true),
                       error);
}

static json_t *prune(Session *session, const Policy *policy, const char *, json_t *, GError **error)
{
    return run_command(session, policy, json_pack("{ss}", "pattern", json_text(policy->section, "snapshots")), error);
}

static const char *needs_target(const json_t *args)
{
    return json_text(args, "to") ? NULL : "to";
}

static const char *needs_tiers(const json_t *args)
{
    return tiers_are_given(args) ? NULL : "keep";
}

const Action policy_actions[] = {
    {"snapshot", take_snapshot, .more_options = retention_options},
    {"balance_table", balance},
    {"prune_snapshots", prune, .takes_all_tables = true, .needs_snapshots = true, .find_missing = needs_tiers},
    {"export_snapshot", export_snapshots, .needs_snapshots = true, .find_missing = needs_target},
    {"copy_table", copy, .find_missing = needs_target},
    {"compact_tables", compact, .takes_all_tables = true},
    {},
};
