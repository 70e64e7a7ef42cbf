/* The servers' logs of slow and large calls, and the balancer's. The text is JSON, as the stock shell's Gson writes it.
 */
#include "base/text.h"
#include "commands/tools/tools.h"
#include "commands/units.h"

#include <math.h>

typedef struct {
    const char *label, *key;
    bool unless_zero;
} Member;

typedef struct {
    const char *heading;
    const char *escaped; /* the characters that are written as \u00XX, though JSON does not ask it */
    const Member *members;
} Layout;

#define HTML_AND_DELETE "<>&='\x7F"

static const Member call_members[] = {
    {"startTime", "start_time"},
    {"processingTime", "processing_time"},
    {"queueTime", "queue_time"},
    {"responseSize", "response_size"},
    {"clientAddress", "client_address"},
    {"serverClass", "server_class"},
    {"methodName", "method_name"},
    {"callDetails", "call_details"},
    {"param", "param"},
    {"userName", "user_name"},
    {"multiGetsCount", "multi_gets", true},
    {"multiMutationsCount", "multi_mutations", true},
    {"multiServiceCalls", "multi_service_calls", true},
    {},
};

static const Member decision_members[] = {
    {"initialFunctionCosts", "initial_function_costs"},
    {"finalFunctionCosts", "final_function_costs"},
    {"initTotalCost", "init_total_cost"},
    {"computedTotalCost", "computed_total_cost"},
    {"computedSteps", "computed_steps"},
    {"regionPlans", "region_plans"},
    {},
};

static const Member rejection_members[] = {{"reason", "reason"}, {"costFuncInfoList", "cost_func_info"}, {}};

/* As Java does, with a power of ten outside 0.001 to 10,000,000. */
static void append_real(GString *out, double number)
{
    bool plain = number == 0 || (fabs(number) >= 1e-3 && fabs(number) < 1e7);
    g_autofree char *text = units_text_of_real(number, plain);
    const char *power = strchr(text, 'e');
    if (power)
        g_string_append_printf(out, "%.*sE%d", (int)(power - text), text, (int)g_ascii_strtoll(power + 1, NULL, 10));
    else
        g_string_append(out, text);
}

static void append_scalar(GString *out, const json_t *value, const char *escaped)
{
    g_autofree char *text = json_is_real(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    if (json_is_real(value))
        append_real(out, json_real_value(value));
    for (const char *at = text; at && *at; at++) {
        if (strchr(escaped, *at))
            g_string_append_printf(out, "\\u%04x", (unsigned)*at);
        else
            g_string_append_c(out, *at);
    }
}

static void append_entry(GString *out, const Layout *layout, const json_t *entry)
{
    const char *separator = "{";
    for (const Member *member = layout->members; member->label; member++) {
        const json_t *value = json_object_get(entry, member->key);
        if (!value || (member->unless_zero && json_integer_value(value) == 0))
            continue;
        g_string_append_printf(out, "%s\n  \"%s\": ", separator, member->label);
        separator = ",";
        json_each (item, value)
            append_scalar(g_string_append(out, item_index ? ",\n    " : "[\n    "), item, layout->escaped);
        if (json_is_array(value))
            g_string_append(out, json_array_size(value) ? "\n  ]" : "[]");
        else
            append_scalar(out, value, layout->escaped);
    }
    g_string_append(out, "\n}\n");
}

static void render_log(GString *out, const json_t *args, const json_t *entries)
{
    static const Layout slow = {"SlowLog Responses from RegionServers", HTML_AND_DELETE, call_members};
    static const Layout large = {"LargeLog Responses from RegionServers", HTML_AND_DELETE, call_members};
    static const Layout decisions = {"BalancerDecision Responses", HTML_AND_DELETE, decision_members};
    static const Layout rejections = {"BalancerRejection Responses", "\x7F", rejection_members};
    const Layout *layout = json_flag(args, "large") ? &large : &slow;
    if (json_text(args, "log"))
        layout = text_equal(json_text(args, "log"), "decisions") ? &decisions : &rejections;
    g_string_append_printf(out, "Retrieved %s\n", layout->heading);
    json_each (entry, entries)
        append_entry(out, layout, entry);
}

static void render_cleared(GString *out, const json_t *, const json_t *servers)
{
    size_t cleared = 0;
    json_each (server, servers)
        cleared += json_flag(server, "is_cleaned");
    g_string_append_printf(out, "Cleared Slowlog responses from %zu/%zu RegionServers\n", cleared,
                           json_array_size(servers));
}

static const Param call_options[] = {
    {"limit", PARAM_INT, "At most this many from each server. The default is 10.", .max = G_MAXINT32},
    {"table_name", PARAM_STRING, "Calls on the regions whose names begin with this.", COMPLETE_TABLE},
    {"region_name", PARAM_STRING, "Calls on the region with this whole name."},
    {"client_ip", PARAM_STRING, "Calls from this ADDRESS or ADDRESS:PORT."},
    {"user", PARAM_STRING, "Calls by this user."},
    {"filter_by_op", PARAM_STRING, "Whether a call must pass any of those tests, as by default, or all.",
     .choices = "OR|AND"},
    {},
};

static const Param balancer_options[] = {
    {"limit", PARAM_INT, "At most this many. The default is 250.", .max = G_MAXINT32},
    {},
};

// clang-format off
#define CALL_LOG(command, large, what) \
    {.name = (command), .summary = "Show the latest calls " what, \
     .details = "'*' means all servers. They keep this log only with hbase.regionserver.slowlog.buffer.enabled.", \
     .params = PARAMS({"servers", PARAM_BYTES, .list = true}), .options = OPTIONS(call_options), \
     .example = command " '*'\n" command " ['rs7.example'], TABLE_NAME => 'orders', LIMIT => 50", \
     .operation = ADMIN_SLOW_LOG, .member = "entries", .presets = PRESETS({"large", large}), .render = render_log}
#define BALANCER_LOG(kind, what) \
    {.name = "get_balancer_" kind "s", .summary = (what), \
     .details = "The master keeps this log only with hbase.master.balancer." kind ".buffer.enabled.", \
     .options = OPTIONS(balancer_options), .example = "get_balancer_" kind "s LIMIT => 3", \
     .operation = ADMIN_BALANCER_LOG, .member = "entries", .presets = PRESETS({"log", kind "s"}), \
     .render = render_log}
// clang-format on

const Command log_tools[] = {
    CALL_LOG("get_slowlog_responses", "false", "that took region servers too long"),
    CALL_LOG("get_largelog_responses", "true", "to which region servers gave too large a reply"),
    BALANCER_LOG("decision", "Show the balancer's latest plans, with their costs"),
    BALANCER_LOG("rejection", "Show the latest reasons for which the balancer made no plan"),
    {
        .name = "clear_slowlog_responses",
        .summary = "Empty the log of slow and large calls, on all servers or some",
        .details = SERVER_DETAILS,
        .params = PARAMS({"servers", PARAM_BYTES, .optional = true, .list = true}),
        .example = "clear_slowlog_responses\nclear_slowlog_responses ['rs7.example']",
        .operation = ADMIN_CLEAR_SLOW_LOG,
        .member = "servers",
        .render = render_cleared,
    },
    {},
};
