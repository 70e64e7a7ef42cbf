#include "base/text.h"
#include "commands/groups.h"
#include "commands/policies/policy.h"
#include "commands/units.h"
#include "replication/policy_state.h"

static bool has_failed(const json_t *outcome)
{
    return text_equal(json_text(outcome, "state"), "failed");
}

static int run_status(const json_t *result)
{
    json_each (outcome, result) {
        if (has_failed(outcome) || json_text(outcome, "hook_error"))
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

static json_t *run_policies(Session *session, const json_t *args, GError **error)
{
    json_t *outcomes = policies_run(session, args, error);
    json_each (outcome, outcomes) {
        const char *problems[] = {has_failed(outcome) ? json_text(outcome, "message") : NULL,
                                  json_text(outcome, "hook_error")};
        for (size_t i = 0; i < G_N_ELEMENTS(problems); i++) {
            if (problems[i])
                session_notice(session, "ERROR: policy %s, table %s: %s", json_text(outcome, "policy"),
                               json_text(outcome, "table"), problems[i]);
        }
    }
    return outcomes;
}

static json_t *list_policies(Session *session, const json_t *args, GError **error)
{
    g_autoptr(GPtrArray) policies = policies_load(session, json_text(args, "pattern"), error);
    json_t *rows = policies ? json_array() : NULL;
    for (guint i = 0; policies && i < policies->len; i++) {
        const Policy *policy = policies->pdata[i];
        g_autoptr(GError) problem = NULL;
        json_auto_t *own = policy_describe(session, policy, &problem);
        if (own)
            json_array_extend(rows, own);
        else
            json_array_append_new(rows, json_pack("{ss ss ss ss so}", "policy", policy->name, "action",
                                                  policy->action->name, "table", ALL_TABLES, "state", "unknown",
                                                  "message", json_valid_string(problem->message)));
    }
    return rows;
}

static void append_time_or(GString *out, gint64 milliseconds, const char *otherwise)
{
    if (milliseconds)
        units_append_time(out, milliseconds);
    else
        g_string_append_printf(out, "%-25s", otherwise);
    g_string_append(out, "  ");
}

static void render_policies(GString *out, const json_t *, const json_t *result)
{
    int width = (int)strlen("POLICY");
    json_each (row, result)
        width = MAX(width, (int)strlen(json_text(row, "policy")));
    g_string_append_printf(out, "%-*s  %-15s  %-9s  %-25s  %-25s  %s\n", width, "POLICY", "ACTION", "RESULT",
                           "LAST SUCCESS", "NEXT RUN", "TABLE");
    json_each (row, result) {
        g_string_append_printf(out, "%-*s  %-15s  %-9s  ", width, json_text(row, "policy"), json_text(row, "action"),
                               json_text(row, "state"));
        append_time_or(out, json_int(row, "succeeded"), "-");
        append_time_or(out, json_flag(row, "paused") ? 0 : json_int(row, "next"),
                       json_flag(row, "paused") ? "paused" : "-");
        g_string_append_printf(out, "%s\n", json_text(row, "table"));
        if (json_text(row, "message"))
            g_string_append_printf(out, "    %s\n", json_text(row, "message"));
    }
    g_string_append_printf(out, "%zu row(s)\n", json_array_size(result));
}

/* It must work while the file has a mistake, and on the clusters that answer while another does not. */
static json_t *throw_switch(Session *session, bool paused, GError **error)
{
    json_auto_t *clusters = json_array();
    const char *name;
    json_t *section;
    json_object_foreach (config_sections(session->config, "policy"), name, section) {
        g_autoptr(GError) problem = NULL;
        const char *named = json_text(section, "cluster");
        Cluster *cluster = named ? session_find_cluster(session, named, &problem) : session_cluster(session);
        if (cluster && json_has_string(clusters, cluster_name(cluster)))
            continue;
        Location *home = cluster ? policy_home(session, cluster, &problem) : NULL;
        if (home && session->plan)
            session_plan(session, "%s the policies of %s.", paused ? "Pause" : "Resume", cluster_name(cluster));
        if (home && (session->plan || policy_set_paused(home, paused, &problem)))
            json_array_append_new(clusters, json_string(cluster_name(cluster)));
        else if (problem)
            error_set(error, (ErrorKind)problem->code, "Policy %s is not %s: %s", name, paused ? "paused" : "resumed",
                      problem->message);
    }
    if (!*error && json_array_size(clusters) == 0)
        error_set(error, ERROR_USAGE, "There is no [policy NAME] in hbsh.conf.");
    return *error ? NULL : json_pack("{sb sO}", "paused", paused, "clusters", clusters);
}

static json_t *pause_policies(Session *session, const json_t *, GError **error)
{
    return throw_switch(session, true, error);
}

static json_t *resume_policies(Session *session, const json_t *, GError **error)
{
    return throw_switch(session, false, error);
}

static void render_switch(GString *out, const json_t *, const json_t *result)
{
    json_each (cluster, json_object_get(result, "clusters"))
        g_string_append_printf(out, "The policies of %s are %s.\n", json_string_value(cluster),
                               json_flag(result, "paused") ? "paused" : "running");
}

static const Command commands[] = {
    {
        .name = "pause_policies",
        .summary = "Stop every policy in hbsh.conf from starting work, on every host",
        .details = "A copy or export that is running finishes its table, and a compaction its regions.",
        .example = "pause_policies",
        .run = pause_policies,
        .render = render_switch,
    },
    {
        .name = "policies",
        .summary = "Show each policy's last result and next run",
        .params = PARAMS({"pattern", PARAM_STRING, .optional = true}),
        .example = "policies",
        .run = list_policies,
        .render = render_policies,
    },
    {
        .name = "resume_policies",
        .summary = "Let the policies run again",
        .example = "resume_policies",
        .run = resume_policies,
        .render = render_switch,
    },
    {
        .name = "run_policies",
        .summary = "Do whatever the policies in hbsh.conf have due, or those whose name matches a pattern",
        .details = "It is for cron to call every few minutes, and prints nothing when all is well.",
        .params = PARAMS({"pattern", PARAM_STRING, .optional = true}),
        .example = "run_policies",
        .run = run_policies,
        .exit_status = run_status,
    },
    {},
};

const Command *const policy_tables[] = {commands, NULL};
