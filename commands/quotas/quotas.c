/* Setting and listing quotas, and their switches. */
#include "commands/quotas/quotas.h"

#include "commands/groups.h"

enum { USER, TABLE, NAMESPACE, SERVER, OWNERS };

static const struct {
    const char *key, *label;
} owners[OWNERS] = {
    {"user", "USER"}, {"table", "TABLE"}, {"namespace", "NAMESPACE"}, {"region_server", "REGIONSERVER"}};

/* The quotas whose owner of this kind matches the filter's pattern for it. */
static json_t *select_by(const json_t *quotas, const json_t *filter, int owner, GError **error)
{
    const char *text = json_text(filter, owners[owner].key);
    g_autoptr(GRegex) pattern = text && *text ? text_compile_pattern(text, error) : NULL;
    json_t *chosen = *error ? NULL : json_array();
    json_each (quota, pattern ? quotas : NULL) {
        const char *name = json_text(quota, owners[owner].key);
        if (name && g_regex_match(pattern, name, 0, NULL))
            json_array_append(chosen, quota);
    }
    return chosen;
}

static bool is_filtered(const json_t *filter, int owner)
{
    return json_string_length(json_object_get(filter, owners[owner].key)) > 0;
}

/* A user's quotas on a table or a namespace are the user's, and not the table's. */
static json_t *apply_filter(const json_t *all, const json_t *filter, GError **error)
{
    bool by_place = is_filtered(filter, TABLE) || is_filtered(filter, NAMESPACE);
    json_auto_t *quotas = is_filtered(filter, USER) ? select_by(all, filter, USER, error) : json_array();
    json_each (quota, is_filtered(filter, USER) ? NULL : all) {
        if (!by_place || !json_text(quota, "user"))
            json_array_append(quotas, quota);
    }
    if (!quotas || !by_place)
        return json_incref(quotas);
    json_auto_t *chosen = select_by(quotas, filter, TABLE, error);
    json_auto_t *more = chosen ? select_by(quotas, filter, NAMESPACE, error) : NULL;
    return json_array_extend(chosen, more) == 0 ? json_incref(chosen) : NULL;
}

json_t *quotas_fetch(Session *session, const json_t *filter, GError **error)
{
    json_auto_t *all = command_fetch(session, ADMIN_LIST_QUOTAS, NULL, "quotas", error);
    return json_is_array(all) ? apply_filter(all, filter, error) : json_incref(all);
}

void quotas_render(GString *out, const json_t *quotas)
{
    g_string_append(out, json_is_array(quotas) ? "QUOTAS\n" : "Quota is disabled\n");
    json_each (quota, quotas) {
        quota_append_settings(out, quota);
        g_string_append_c(out, '\n');
    }
    if (json_is_array(quotas))
        command_render_count(out, quotas);
}

static json_t *list_quotas(Session *session, const json_t *args, GError **error)
{
    json_t *quotas = quotas_require(quotas_fetch(session, args, error), error);
    while (json_int(args, "limit") > 0 && json_array_size(quotas) > (size_t)json_int(args, "limit"))
        json_array_remove(quotas, json_array_size(quotas) - 1);
    return quotas;
}

static void render_quotas(GString *out, const json_t *, const json_t *result)
{
    g_string_append(out, "OWNER  QUOTAS\n");
    json_each (quota, result) {
        const char *separator = "";
        for (int i = 0; i < OWNERS; i++) {
            if (!json_text(quota, owners[i].key))
                continue;
            g_string_append_printf(out, "%s %s => %s", separator, owners[i].label, json_text(quota, owners[i].key));
            separator = ",";
        }
        quota_append_settings(g_string_append_c(out, ' '), quota);
        g_string_append_c(out, '\n');
    }
    command_render_count(out, result);
}

static json_t *set_quota(Session *session, const json_t *args, GError **error)
{
    json_t *input = quota_from_options(args, error);
    return input ? admin_call_new(session_cluster(session), ADMIN_SET_QUOTA, input, error) : NULL;
}

// clang-format off
#define SWITCH(command, text, setter, on, label) \
    {.name = #command, .summary = (text), .example = #command, .operation = (setter), .member = "was_on", \
     .presets = PRESETS({"on", #on}, {"label", "Previous " label " : "}), SHOWS_VALUE}
#define THROTTLING(command, on, text) SWITCH(command, text, ADMIN_SET_THROTTLING, on, "rpc throttle state")
#define EXCEEDING(command, on, text) SWITCH(command, text, ADMIN_SET_EXCEEDING, on, "exceed throttle quota enabled")
// clang-format on

static const Command commands[] = {
    {
        .name = "set_quota",
        .summary = "Limit the rate of requests, or the space that tables take",
        .details = "A throttle belongs to a user, a table, a namespace, a user on one of those, or all region servers. "
                   "A space quota belongs to a table or a namespace. LIMIT => NONE removes either.",
        .options = OPTIONS(PARAMS(
            {"type", PARAM_STRING, "The kind of quota.", .choices = "THROTTLE|SPACE"},
            {"limit", PARAM_STRING,
             "For a throttle, a number of req, CU, ms or bytes (B, K, M, G, T, P), per sec, min, hour or day. For "
             "space, a size."},
            {"user", PARAM_STRING, "Whose requests count."},
            {"table", PARAM_TABLE, "The table that it is for.", COMPLETE_TABLE},
            {"namespace", PARAM_NAMESPACE, "The namespace that it is for.", COMPLETE_NAMESPACE},
            {"regionserver", PARAM_STRING, "HBase has one throttle for all region servers.", .choices = "all"},
            {"throttle_type", PARAM_STRING,
             "READ, WRITE or by default REQUEST, or a whole type such as READ_SIZE or ATOMIC_REQUEST_NUMBER."},
            {"scope", PARAM_STRING, "What the limit is for. The default is each machine.",
             .choices = "MACHINE|CLUSTER"},
            {"policy", PARAM_STRING, "What to do when the space is used up.",
             .choices = "NO_INSERTS|NO_WRITES|NO_WRITES_COMPACTIONS|DISABLE"},
            {"global_bypass", PARAM_BOOL, "Free a user from the throttles of tables and namespaces."})),
        .example = "set_quota TYPE => THROTTLE, USER => 'etl', THROTTLE_TYPE => WRITE, LIMIT => '20M/sec'\n"
                   "set_quota TYPE => SPACE, NAMESPACE => 'sales', LIMIT => '2T', POLICY => NO_INSERTS\n"
                   "set_quota TYPE => THROTTLE, TABLE => 'orders', LIMIT => NONE",
        .run = set_quota,
    },
    {
        .name = "list_quotas",
        .summary = "List the quotas, or those whose owner's whole name matches a pattern",
        .options = OPTIONS(PARAMS({"user", PARAM_STRING, "A pattern for users."},
                                  {"table", PARAM_STRING, "A pattern for tables.", COMPLETE_TABLE},
                                  {"namespace", PARAM_STRING, "A pattern for namespaces.", COMPLETE_NAMESPACE},
                                  {"limit", PARAM_INT, "The most quotas to list.", .min = -1})),
        .example = "list_quotas\nlist_quotas USER => 'etl.*', TABLE => 'orders'",
        .run = list_quotas,
        .render = render_quotas,
    },
    THROTTLING(enable_rpc_throttle, true, "Enforce the throttles"),
    THROTTLING(disable_rpc_throttle, false, "Stop enforcing the throttles, but keep them"),
    EXCEEDING(enable_exceed_throttle_quota, true,
              "Let requests pass their throttle while the region server's has room"),
    EXCEEDING(disable_exceed_throttle_quota, false, "Hold requests to their own throttle"),
    {
        .name = "rpc_throttle_enabled",
        .summary = "Say whether the throttles are enforced",
        .example = "rpc_throttle_enabled",
        .operation = ADMIN_GET_THROTTLING,
        .member = "on",
        SHOWS_VALUE,
    },
    {},
};

const Command *const quota_tables[] = {commands, quota_usage_commands, NULL};
