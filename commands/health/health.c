/* The check command, for a monitoring system. */
#include "base/text.h"
#include "commands/groups.h"
#include "commands/health/findings.h"
#include "commands/units.h"
#include "replication/regions.h"

static const char *const severities[] = {"ok", "warning", "critical"};

static const struct {
    const char *name;
    Check *run;
} checks[] = {
    {"servers", check_servers},
    {"regions", check_regions},
    {"transitions", check_transitions},
    {"balancer", check_balancer},
    {"jobs", check_jobs},
    {"policies", check_policies},
    {"snapshots", check_snapshots},
    {"compactions", check_compactions},
    {"locality", check_locality},
    {"replication", check_replication},
};

void checkup_add(const Checkup *checkup, Severity severity, const char *subject, char *mend, const char *format, ...)
{
    g_autofree char *owned = mend;
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strchomp(g_strdup_vprintf(format, args));
    va_end(args);
    json_array_append_new(checkup->findings,
                          json_pack("{ss ss so so so}", "check", checkup->check, "severity", severities[severity],
                                    "subject", json_valid_string(subject), "message", json_valid_string(message),
                                    "mend", json_valid_string(owned)));
}

const char *checkup_table_pattern(const Checkup *checkup)
{
    return json_text(checkup->args, "tables") ? json_text(checkup->args, "tables") : ".*";
}

json_t *checkup_list_tables(const Checkup *checkup, GError **error)
{
    return tables_matching(session_cluster(checkup->session), checkup_table_pattern(checkup), error);
}

static Severity worst_of(const json_t *findings, const char *check)
{
    Severity worst = SEVERITY_FINE;
    json_each (finding, findings) {
        Severity own = text_equal(json_text(finding, "severity"), "critical") ? SEVERITY_CRITICAL : SEVERITY_WARNING;
        worst = !check || text_equal(json_text(finding, "check"), check) ? MAX(worst, own) : worst;
    }
    return worst;
}

/* What cannot be looked at is a finding too, so that silence never means that all is well. */
static json_t *check(Session *session, const json_t *args, GError **error)
{
    g_autoptr(GRegex) tables =
        json_text(args, "tables") ? text_compile_pattern(json_text(args, "tables"), error) : NULL;
    if (*error)
        return NULL;
    json_auto_t *findings = json_array();
    Checkup checkup = {session, args, findings, "cluster"};
    g_autoptr(GError) problem = NULL;
    bool answers = cluster_identity(session_cluster(session), &problem) != NULL;
    if (error_is(problem, ERROR_UNSUPPORTED))
        return fail_null(error, ERROR_UNSUPPORTED, "%s", problem->message);
    if (!answers)
        checkup_add(&checkup, SEVERITY_CRITICAL, "", g_strdup("hbase-daemon.sh start master"), "%s", problem->message);
    for (size_t i = 0; answers && i < G_N_ELEMENTS(checks) && !error_is(problem, ERROR_INTERRUPTED); i++) {
        g_clear_error(&problem);
        checkup.check = checks[i].name;
        if (!json_has_string(json_object_get(args, "skip"), checks[i].name) && !checks[i].run(&checkup, &problem))
            checkup_add(&checkup, SEVERITY_CRITICAL, "",
                        g_strdup_printf("check SKIP => '%s', until that is put right", checks[i].name),
                        "Cannot check the %s: %s", checks[i].name, problem->message);
    }
    return json_pack("{ss ss sO}", "cluster", cluster_name(session_cluster(session)), "status",
                     severities[worst_of(findings, NULL)], "findings", findings);
}

static int exit_status(const json_t *result)
{
    return (int)worst_of(json_object_get(result, "findings"), NULL);
}

static void append_label(GString *out, const char *before, const char *value)
{
    g_string_append_printf(out, "%s=\"", before);
    for (const char *at = value; *at; at++) {
        if (strchr("\\\"\n", *at))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at == '\n' ? 'n' : *at);
    }
    g_string_append_c(out, '"');
}

static void render_metrics(GString *out, const json_t *args, const json_t *result)
{
    const json_t *findings = json_object_get(result, "findings");
    const char *cluster = json_text(result, "cluster");
    g_string_append(out, "# HELP hbsh_status The worst finding: 0 for none, 1 for a warning, 2 if critical.\n"
                         "# TYPE hbsh_status gauge\n");
    append_label(out, "hbsh_status{cluster", cluster);
    g_string_append_printf(out,
                           "} %d\n# HELP hbsh_check_status The same for one check.\n# TYPE hbsh_check_status gauge\n",
                           worst_of(findings, NULL));
    for (size_t i = 0; !json_find(findings, "check", "cluster") && i < G_N_ELEMENTS(checks); i++) {
        if (json_has_string(json_object_get(args, "skip"), checks[i].name))
            continue;
        append_label(out, "hbsh_check_status{cluster", cluster);
        g_string_append_printf(out, ",check=\"%s\"} %d\n", checks[i].name, worst_of(findings, checks[i].name));
    }
    g_string_append(out, "# HELP hbsh_finding The same for one finding.\n# TYPE hbsh_finding gauge\n");
    json_each (finding, findings) {
        append_label(out, "hbsh_finding{cluster", cluster);
        append_label(out, ",check", json_text(finding, "check"));
        append_label(out, ",subject", json_text(finding, "subject"));
        g_string_append_printf(out, "} %d\n", text_equal(json_text(finding, "severity"), "critical") ? 2 : 1);
    }
}

static void render_check(GString *out, const json_t *args, const json_t *result)
{
    if (json_flag(args, "prometheus")) {
        render_metrics(out, args, result);
        return;
    }
    const json_t *findings = json_object_get(result, "findings");
    g_autofree char *status = g_ascii_strup(json_text(result, "status"), -1);
    g_string_append_printf(out, "%s: %zu finding(s) on %s\n", status, json_array_size(findings),
                           json_text(result, "cluster"));
    json_each (finding, findings)
        g_string_append_printf(out, "%s: %s\n    To mend it: %s\n", json_text(finding, "severity"),
                               json_text(finding, "message"), json_text(finding, "mend"));
}

static const Param check_options[] = {
    {"prometheus", PARAM_BOOL, "Print metrics in Prometheus's text format."},
    {"tables", PARAM_STRING, "Look only at the tables that match this pattern.", COMPLETE_TABLE},
    {"skip", PARAM_STRING, "Leave out these checks.", .list = true,
     .choices = "servers|regions|transitions|balancer|jobs|policies|snapshots|compactions|locality|replication"},
    {"max_age", PARAM_DURATION, "Report a table with no snapshot or copy this recent. Policies have their own.",
     .min = 1},
    {"compaction_age", PARAM_DURATION, "Report regions in need that have had no major compaction for this long.",
     .max = UNITS_FOREVER},
    {"max_transition", PARAM_DURATION, "How long a region may be in transition. The default is 300."},
    {"min_locality", PARAM_FRACTION, "The lowest locality that a table may have. The default is 0.7."},
    {"max_lag", PARAM_DURATION, "How far behind a replication peer may be. The default is 600."},
    {},
};

static const Command commands[] = {
    {
        .name = "check",
        .summary = "Check the cluster and its scheduled work, and say what mends each finding",
        .details = "The exit status is 0 if all is well, 1 for a warning, and 2 if something is critical.",
        .options = OPTIONS(check_options),
        .example = "check\ncheck TABLES => 'orders', MAX_AGE => '26h', SKIP => 'balancer'",
        .run = check,
        .render = render_check,
        .exit_status = exit_status,
    },
    {},
};

const Command *const health_tables[] = {commands, NULL};
