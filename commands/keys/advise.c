/* Reviews tables, and gives a command for each finding. */
#include "base/interrupt.h"
#include "commands/keys/internal.h"
#include "commands/keys/review.h"
#include "commands/policies/policy.h"
#include "commands/units.h"
#include "replication/regions.h"

static const struct {
    const char *name;
    ReviewStep *run;
    bool needs_regions;
} steps[] = {
    {"regions", review_regions, true},        {"families", review_families},           {"rows", review_rows, true},
    {"compression", review_compression},      {"encoding", review_encodings},          {"wal", review_durability},
    {"compactions", review_compaction_timer}, {"storage", review_cold_families, true},
};
#define STEP_NAMES "regions|families|rows|compression|encoding|wal|compactions|storage"

void review_add(const Review *review, const char *kind, char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(review->findings, json_pack("{ss ss so ss}", "table", review->table, "kind", kind, "message",
                                                      json_valid_string(message), "command", command));
    g_free(command);
}

char *review_quote(const char *printed)
{
    if (!strpbrk(printed, "\\'"))
        return g_strdup_printf("'%s'", printed);
    GString *quoted = g_string_new(printed);
    g_string_replace(quoted, "\"", "\\\"", 0);
    g_string_replace(quoted, "#", "\\#", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '"'), '"'), FALSE);
}

char *review_alter(const Review *review, const json_t *family, const char *attribute, const char *value)
{
    g_autofree char *name = review_quote(json_text(family, "name"));
    return g_strdup_printf("alter '%s', NAME => %s, %s => %s", review->table, name, attribute, value);
}

static json_t *find_compacting_policies(Session *session, GError **error)
{
    g_autoptr(GPtrArray) policies = policies_load(session, NULL, error);
    json_auto_t *by_table = json_object();
    for (guint i = 0; policies && i < policies->len && !*error; i++) {
        const Policy *policy = policies->pdata[i];
        if (!text_equal(policy->action->name, "compact_tables") ||
            !cluster_is_same(session_cluster(session), policy->cluster))
            continue;
        json_auto_t *tables = tables_matching(policy->cluster, json_text(policy->section, "tables"), error);
        json_each (table, tables)
            json_object_set_new(by_table, json_string_value(table), json_string(policy->name));
    }
    return *error ? NULL : json_incref(by_table);
}

/* A step that fails is a finding, so that one closed region does not hide all the rest. */
static bool review_table(Review *review, const char *table, GError **error)
{
    json_auto_t *schema = admin_table_schema(review->cluster, table, error);
    const char *state = schema ? admin_table_state(review->cluster, table, error) : NULL;
    json_auto_t *regions = text_equal(state, "ENABLED") ? regions_list_with_loads(review->cluster, table, error) : NULL;
    review->table = table;
    review->schema = schema;
    review->regions = regions;
    for (size_t i = 0; i < G_N_ELEMENTS(steps) && !*error; i++) {
        g_autoptr(GError) problem = NULL;
        if ((steps[i].needs_regions && !regions) ||
            json_has_string(json_object_get(review->args, "skip"), steps[i].name))
            continue;
        if (!steps[i].run(review, &problem))
            review_add(review, "unchecked", g_strdup_printf("advise '%s', SKIP => '%s'", table, steps[i].name),
                       "Cannot look at its %s: %s", steps[i].name, problem->message);
        interrupt_check(error);
    }
    return !*error;
}

static json_t *advise(Session *session, const json_t *args, GError **error)
{
    const char *only = json_text(args, "table"), *pattern = json_text(args, "tables");
    if (only && pattern)
        return fail_null(error, ERROR_USAGE, "Give a table or TABLES, and not both.");
    if (only && g_str_has_prefix(only, "hbase:"))
        return fail_null(error, ERROR_USAGE, "%s is HBase's own table, to which this advice does not apply.", only);
    Cluster *cluster = session_cluster(session);
    json_auto_t *tables = only ? json_pack("[s]", only) : tables_matching(cluster, pattern ? pattern : ".*", error);
    json_auto_t *policies = tables ? find_compacting_policies(session, error) : NULL;
    json_auto_t *findings = json_array();
    Review review = {cluster, args, findings, policies};
    json_each (table, policies ? tables : NULL) {
        session->console->progress(session->console,
                                   &(Progress){"Reviewing", .files_done = table_index,
                                               .files_total = json_array_size(tables), .items = "tables"});
        if (!review_table(&review, json_string_value(table), error) && (only || !error_forgive(error, ERROR_NOT_FOUND)))
            break;
    }
    session->console->progress(session->console, NULL);
    return *error ? NULL : json_pack("{sO sO}", "tables", tables, "findings", findings);
}

static void render_advice(GString *out, const json_t *, const json_t *result)
{
    const json_t *findings = json_object_get(result, "findings");
    json_each (finding, findings)
        g_string_append_printf(out, "%s: %s\n    %s\n", json_text(finding, "table"), json_text(finding, "message"),
                               json_text(finding, "command"));
    g_string_append_printf(out, "%zu finding(s) in %zu table(s)\n", json_array_size(findings),
                           json_array_size(json_object_get(result, "tables")));
}

static const Param advice_options[] = {
    {"tables", PARAM_STRING, "Look only at the tables that match this pattern.", COMPLETE_TABLE},
    {"skip", PARAM_STRING, "Leave these out. Only rows and storage read from the table.", .choices = STEP_NAMES,
     .list = true},
    {"large_row", PARAM_SIZE, "The size from which a row is very large. The default is 10MB.", .min = 1,
     .max = 1 << 30},
    {"cold_after", PARAM_DURATION, "A family with no write for this long is cold. The default is 90 days.", .min = 1,
     .max = UNITS_FOREVER},
    {},
};

const Command advice_commands[] = {
    {
        .name = "advise",
        .summary = "Review a table or all of them, and print a command for each finding",
        .details = "It changes nothing, and reads a few megabytes of each table. Of a disabled table it reviews only "
                   "the schema.",
        .params = PARAMS({"table", PARAM_TABLE, .complete = COMPLETE_TABLE, .optional = true}),
        .options = OPTIONS(advice_options),
        .example = "advise\nadvise 'orders', COLD_AFTER => '30d'\nadvise TABLES => 'sales:.*', SKIP => 'rows'",
        .run = advise,
        .render = render_advice,
    },
    {},
};
