/* Commands on memstores, compactions and cached blocks. */
#include "base/text.h"
#include "commands/tools/tools.h"
#include "replication/regions.h"

/* The name is a table's, a region's (whole or encoded), or a server's. */
static json_t *choose_regions(Session *session, const json_t *args, GError **error)
{
    const char *name = json_text(args, "name");
    if (!name || (strchr(name, ',') && !tool_is_whole_region_name(name)))
        return json_pack("{ss}", "server", name ? name : json_text(args, "server"));
    json_auto_t *found = tool_find_table_or_region(session, name, error);
    if (json_text(found, "encoded"))
        json_object_set_new(found, "regions", json_pack("[s]", json_text(found, "encoded")));
    return found ? json_pack("{sO sO*}", "table", json_object_get(found, "table"), "regions",
                             json_object_get(found, "regions"))
                 : NULL;
}

static json_t *flush(Session *session, const json_t *args, GError **error)
{
    json_auto_t *input = choose_regions(session, args, error);
    const json_t *families = json_object_get(args, "families");
    json_auto_t *result = NULL;
    for (size_t i = 0; !*error && i < MAX(json_array_size(families), 1); i++) {
        json_object_set(input, "family", json_array_get(families, i));
        json_decref(result);
        result = command_forward(session, ADMIN_FLUSH, input, error);
    }
    return json_incref(result);
}

static json_t *compact(Session *session, const json_t *args, GError **error)
{
    json_auto_t *input = choose_regions(session, args, error);
    json_object_set(input, "family", json_object_get(args, "family"));
    AdminOperation operation = json_flag(args, "major") ? ADMIN_MAJOR_COMPACT : ADMIN_MINOR_COMPACT;
    return input ? admin_call(session_cluster(session), operation, input, error) : NULL;
}

/* The heading's quotes and brackets are the stock shell's. */
static void render_compaction_switch(GString *out, const json_t *, const json_t *servers)
{
    g_string_append(out, "['SERVER'  'PREV_STATE']\n");
    json_each (server, servers)
        g_string_append_printf(out, " %s %s\n", json_text(server, "name"),
                               json_flag(server, "prev_state") ? "true" : "false");
    command_render_count(out, servers);
}

static void render_evictions(GString *out, const json_t *, const json_t *result)
{
    const json_t *failed = json_object_get(result, "failed");
    g_string_append_printf(out,
                           "CacheEvictionStats{evictedBlocks=%" G_GINT64_FORMAT ", maxCacheSize=%" G_GINT64_FORMAT
                           ", failedRegionsSize=%zu, failedRegions=[",
                           json_int(result, "evicted_blocks"), json_int(result, "max_cache_size"),
                           json_array_size(failed));
    json_each (name, failed) {
        g_autofree char *encoded = region_encoded_name(json_string_value(name));
        g_string_append_printf(out, "%s%s", name_index ? ", " : "", encoded);
    }
    g_string_append(out, "]}\n");
}

static const Param compaction_params[] = {
    TABLE_OR_REGION_PARAM,
    {"family", PARAM_BYTES, .complete = COMPLETE_FAMILY, .optional = true},
    {"type", PARAM_STRING, .choices = "NORMAL|MOB", .optional = true},
    {},
};

static const char compaction_details[] = "It returns once the servers have queued the work. Since HBase 2.5, MOB files "
                                         "are compacted with the rest, so both types do the same.";

const Command store_tools[] = {
    {
        .name = "flush",
        .summary = "Write the memstores of a table, a region or a server to files",
        .params = PARAMS(TABLE_OR_REGION_PARAM,
                         {"families", PARAM_BYTES, .complete = COMPLETE_FAMILY, .optional = true, .list = true}),
        .example = "flush 'orders'\nflush 'orders', 'f', 'g'\nflush 'rs7.example,16020'",
        .run = flush,
    },
    {
        .name = "compact",
        .summary = "Ask for a minor compaction of a table or a region",
        .details = compaction_details,
        .params = compaction_params,
        .example = "compact 'orders'\ncompact 'orders', 'f'",
        .run = compact,
    },
    {
        .name = "major_compact",
        .summary = "Ask for a major compaction of a table or a region",
        .details = compaction_details,
        .params = compaction_params,
        .example = "major_compact 'orders'\nmajor_compact 'orders', 'f'",
        .run = compact,
        .presets = PRESETS({"major", "true"}),
    },
    {
        .name = "compact_rs",
        .summary = "Ask for a compaction of each region of a server",
        .details = SERVER_DETAILS,
        .params = PARAMS(SERVER_PARAM, {"major", PARAM_BOOL, .optional = true}),
        .example = "compact_rs 'rs7.example,16020'\ncompact_rs 'rs7.example,16020', true",
        .run = compact,
    },
    {
        .name = "compaction_state",
        .summary = "Show which compactions a table is undergoing: NONE, MINOR, MAJOR or MAJOR_AND_MINOR",
        .params = PARAMS(TABLE_PARAM),
        .example = "compaction_state 'orders'",
        .operation = ADMIN_COMPACTION_STATE,
        .member = "state",
        SHOWS_VALUE,
    },
    {
        .name = "compaction_switch",
        .summary = "Turn compactions on or off on all servers or some, and show how they were",
        .details =
            "Turning them off stops those that are running, and lasts until the server restarts. " SERVER_DETAILS,
        .params = PARAMS({"on", PARAM_BOOL}, {"servers", PARAM_BYTES, .optional = true, .list = true}),
        .example = "compaction_switch false\ncompaction_switch true, 'rs7.example', 'rs8.example'",
        .operation = ADMIN_SWITCH_COMPACTIONS,
        .member = "servers",
        .render = render_compaction_switch,
    },
    {
        .name = "clear_compaction_queues",
        .summary = "Drop the compactions that are waiting on a server, in both queues or in one",
        .details = "HBase goes on counting them in compaction_state until their regions reopen. " SERVER_DETAILS,
        .params =
            PARAMS(SERVER_PARAM, {"queues", PARAM_STRING, .choices = "long|short", .optional = true, .list = true}),
        .example = "clear_compaction_queues 'rs7.example,16020'\nclear_compaction_queues 'rs7.example,16020', 'long'",
        .operation = ADMIN_CLEAR_COMPACTION_QUEUES,
    },
    {
        .name = "clear_block_cache",
        .summary = "Drop a table's blocks from the servers' caches",
        .params = PARAMS(TABLE_PARAM),
        .example = "clear_block_cache 'orders'",
        .operation = ADMIN_CLEAR_BLOCK_CACHE,
        .render = render_evictions,
    },
    {},
};
