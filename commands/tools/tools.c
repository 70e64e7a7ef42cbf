#include "commands/tools/tools.h"

#include "admin/find.h"
#include "base/text.h"
#include "commands/groups.h"
#include "replication/regions.h"

json_t *tool_names_and_flag(const json_t *args, const char *key, bool *flag, GError **error)
{
    const json_t *specs = json_object_get(args, key);
    json_auto_t *items = json_copy((json_t *)specs);
    const json_t *last = json_array_get(specs, json_array_size(specs) - 1);
    *flag = json_is_true(last) || text_equal(json_string_value(last), "true");
    if (*flag || json_is_false(last) || text_equal(json_string_value(last), "false"))
        json_array_remove(items, json_array_size(items) - 1);
    return param_convert(&(Param){key, PARAM_BYTES, .list = true}, items, error);
}

bool tool_is_whole_region_name(const char *name)
{
    return text_equal(name, META_TABLE ",,1") || (strchr(name, ',') && g_str_has_suffix(name, "."));
}

char *tool_encode_region(const char *name, GError **error)
{
    if (text_equal(name, META_TABLE ",,1") || text_equal(name, META_ENCODED_NAME))
        return g_strdup(META_ENCODED_NAME);
    g_autofree char *encoded = region_encoded_name(name);
    if (!name_is_encoded_region(encoded))
        return fail_null(error, ERROR_USAGE, "'%.200s' is not the name of a region, whole or encoded.", name);
    return g_steal_pointer(&encoded);
}

/* Takes printed bytes. */
static json_t *to_table(const char *text, size_t length, GError **error)
{
    g_autoptr(GString) bytes = bytes_unescape((Bytes){length, (uint8_t *)text}, error);
    json_auto_t *typed = bytes ? json_stringn_nocheck(bytes->str, bytes->len) : NULL;
    return typed ? param_convert(&(Param)TABLE_PARAM, typed, error) : NULL;
}

json_t *tool_find_region(Session *session, const char *name, GError **error)
{
    g_autofree char *encoded = tool_encode_region(name, error);
    json_auto_t *table = encoded && strchr(name, ',') ? to_table(name, strcspn(name, ","), error) : NULL;
    if (*error)
        return NULL;
    json_t *input = json_pack("{ss sO*}", "region", encoded, "table", table);
    return admin_call_new(session_cluster(session), ADMIN_FIND_REGION, input, error);
}

json_t *tool_find_table_or_region(Session *session, const char *name, GError **error)
{
    bool may_be_either = name_is_encoded_region(name) || text_equal(name, META_ENCODED_NAME);
    const char *state = may_be_either ? admin_table_state(session_cluster(session), name, error) : "";
    if (!state)
        return NULL;
    if (strchr(name, ',') || text_equal(state, "ABSENT"))
        return tool_find_region(session, name, error);
    json_t *table = to_table(name, strlen(name), error);
    return table ? json_pack("{so}", "table", table) : NULL;
}

static json_t *trace(Session *, const json_t *args, GError **error)
{
    if (text_equal(json_text(args, "action"), "start"))
        return fail_null(error, ERROR_USAGE,
                         "hbsh cannot trace its calls: that takes the Java client's tracing library. To see which "
                         "calls were slow, use get_slowlog_responses.");
    return json_false();
}

static json_t *close_region(Session *, const json_t *, GError **)
{
    return json_string("DEPRECATED!!! Use 'unassign' command instead.");
}

static const Command retired_tools[] = {
    {
        .name = "close_region",
        .summary = "Retired: use unassign",
        .details = "As in the stock shell, it says so and closes nothing.",
        .params = PARAMS(REGION_PARAM, {"server", PARAM_BYTES, .optional = true}),
        .example = "close_region '5e0c1c7bd8a3f1f6a2d94be07c6a11d3'",
        .run = close_region,
        .render = command_render_value,
    },
    {
        .name = "trace",
        .summary = "Say that tracing is off: only the Java client can start it",
        .params = PARAMS({"action", PARAM_STRING, .choices = "start|stop|status", .optional = true},
                         {"span", PARAM_STRING, .optional = true}),
        .example = "trace 'status'",
        .run = trace,
        .returns = RETURNS_VALUE,
    },
    {},
};

const Command *const tool_tables[] = {switch_tools, region_tools,  store_tools, server_tools,
                                      log_tools,    retired_tools, NULL};
