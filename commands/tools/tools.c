#include "base/text.h"
#include "commands/command.h"

/* The name is a table's, a region's (whole or encoded), or a server's. */
static json_t *choose_regions(Cluster *cluster, const json_t *args, GError **error)
{
    g_autoptr(GString) name = json_unescaped(json_object_get(args, "name"));
    const char *comma = strchr(name->str, ',');
    if (comma && name->len > ENCODED_NAME_LENGTH + 2 && name->str[name->len - 1] == '.') {
        g_autofree char *table = g_strndup(name->str, (gsize)(comma - name->str));
        json_t *encoded =
            json_escaped((Bytes){ENCODED_NAME_LENGTH, (uint8_t *)name->str + name->len - 1 - ENCODED_NAME_LENGTH});
        return json_pack("{so s[o]}", "table", json_string_nocheck(table), "regions", encoded);
    }
    if (comma)
        return json_pack("{sO}", "server", json_object_get(args, "name"));
    const char *state = name_is_encoded_region(name->str) ? admin_table_state(cluster, name->str, error) : "";
    if (text_equal(state, "ABSENT"))
        return json_pack("{s[s]}", "regions", name->str);
    return state ? json_pack("{so}", "table", json_stringn_nocheck(name->str, name->len)) : NULL;
}

static json_t *flush(Session *session, const json_t *args, GError **error)
{
    Cluster *cluster = session_cluster(session);
    json_t *input = choose_regions(cluster, args, error);
    json_object_set(input, "family", json_object_get(args, "family"));
    json_object_set_new(input, "timeout", json_integer(cluster_patience(cluster)));
    return input ? admin_call_new(cluster, ADMIN_FLUSH, input, error) : NULL;
}

static json_t *major_compact(Session *session, const json_t *args, GError **error)
{
    json_t *input = choose_regions(session_cluster(session), args, error);
    json_object_set(input, "family", json_object_get(args, "family"));
    return input ? admin_call_new(session_cluster(session), ADMIN_MAJOR_COMPACT, input, error) : NULL;
}

static json_t *balance_switch(Session *session, const json_t *args, GError **error)
{
    json_t *input = json_pack("{ss sb}", "switch", "balancer", "on", json_flag(args, "on"));
    json_auto_t *result = admin_call_new(session_cluster(session), ADMIN_SET_SWITCH, input, error);
    return result ? json_boolean(json_flag(result, "was_on")) : NULL;
}

static void render_balance_switch(GString *out, G_GNUC_UNUSED const json_t *args, const json_t *result)
{
    g_string_append_printf(out, "Previous balancer state : %s\n", json_is_true(result) ? "true" : "false");
}

static const Command commands[] = {
    {
        .name = "balance_switch",
        .summary = "Turn the balancer on or off, and show how it was",
        .params = PARAMS({"on", PARAM_BOOL}),
        .example = "balance_switch false",
        .run = balance_switch,
        .render = render_balance_switch,
        .returns = RETURNS_VALUE,
    },
    {
        .name = "flush",
        .summary = "Write the memstores of a table, a region or a server to files",
        .params = PARAMS({"name", PARAM_BYTES, .complete = COMPLETE_TABLE},
                         {"family", PARAM_BYTES, .complete = COMPLETE_FAMILY, .optional = true}),
        .example = "flush 'orders'\nflush 'orders', 'f'",
        .run = flush,
    },
    {
        .name = "major_compact",
        .summary = "Ask for a major compaction of a table or a region",
        .details = "It returns once the servers have queued the work. Since HBase 2.5, MOB files are compacted with "
                   "the rest, so both types do the same.",
        .params = PARAMS({"name", PARAM_BYTES, .complete = COMPLETE_TABLE},
                         {"family", PARAM_BYTES, .complete = COMPLETE_FAMILY, .optional = true},
                         {"type", PARAM_STRING, .choices = "NORMAL|MOB", .optional = true}),
        .example = "major_compact 'orders'\nmajor_compact 'orders', 'f'",
        .run = major_compact,
    },
    {0},
};

const Command *const tool_tables[] = {commands, NULL};
