/* Commands that have the master place, split, merge and empty regions. */
#include "replication/regions.h"
#include "base/text.h"
#include "commands/ddl/ddl.h"
#include "commands/tools/tools.h"

/* The region is looked up first, so that a dry run checks its name too. */
static json_t *act_on_region(Session *session, AdminOperation operation, const json_t *args, GError **error)
{
    json_auto_t *region = tool_find_region(session, json_text(args, "region"), error);
    if (!region)
        return NULL;
    json_auto_t *input = json_copy((json_t *)args);
    json_object_set(input, "region", json_object_get(region, "encoded"));
    json_object_set(input, "table", json_object_get(region, "table"));
    return command_forward(session, operation, input, error);
}

static json_t *change_assignment(Session *session, const json_t *args, GError **error)
{
    return act_on_region(session, ADMIN_CHANGE_ASSIGNMENT, args, error);
}

static json_t *truncate_region(Session *session, const json_t *args, GError **error)
{
    return act_on_region(session, ADMIN_TRUNCATE_REGION, args, error);
}

static json_t *merge_region(Session *session, const json_t *args, GError **error)
{
    bool force;
    json_auto_t *names = tool_names_and_flag(args, "region", &force, error);
    if (names && json_array_size(names) < 2)
        return fail_null(error, ERROR_USAGE, "Must pass at least 2 regions to merge");
    json_auto_t *regions = json_array();
    json_each (name, names) {
        json_auto_t *region = tool_find_region(session, json_string_value(name), error);
        if (!region)
            return NULL;
        json_array_append(regions, json_object_get(region, "encoded"));
    }
    json_auto_t *input = json_pack("{sO sb}", "regions", regions, "force", force);
    return names ? admin_call(session_cluster(session), ADMIN_MERGE_REGIONS, input, error) : NULL;
}

/* Gives {"table": ..., "regions": [...]}. */
static json_t *choose_to_split(Session *session, const json_t *args, GError **error)
{
    json_auto_t *found = tool_find_table_or_region(session, json_text(args, "name"), error);
    const char *table = json_text(found, "table");
    if (json_int(found, "replica") > 0)
        return fail_null(error, ERROR_USAGE, "A replica splits with its primary, and not by itself.");
    if (!table || json_text(found, "encoded"))
        return table ? json_pack("{ss s[O]}", "table", table, "regions", found) : NULL;
    json_auto_t *regions = regions_list(session_cluster(session), table, error);
    g_autoptr(GString) key = json_unescaped(json_object_get(args, "key"));
    if (!regions || key->len == 0)
        return regions ? json_pack("{ss sO}", "table", table, "regions", regions) : NULL;
    return json_pack("{ss s[O*]}", "table", table, "regions", regions_find(regions, bytes_of_buffer(key)));
}

/* The splits run side by side. Of a whole table, a region that the master refuses, as too small or as fresh from a
 * split, is left as it is. */
static json_t *split(Session *session, const json_t *args, GError **error)
{
    Cluster *cluster = session_cluster(session);
    json_auto_t *chosen = choose_to_split(session, args, error);
    json_auto_t *started = json_array();
    g_autoptr(GError) refusal = NULL;
    json_each (region, json_object_get(chosen, "regions")) {
        json_auto_t *input = json_pack("{sO sO* sO*}", "table", json_object_get(chosen, "table"), "start",
                                       json_object_get(region, "start"), "key", json_object_get(args, "key"));
        if (json_array_append_new(started, admin_start(cluster, ADMIN_SPLIT_REGION, input, error)) == 0)
            continue;
        if (!error_is(*error, ERROR_FAILED))
            return NULL;
        g_clear_error(&refusal);
        refusal = g_steal_pointer(error);
    }
    if (chosen && json_array_size(started) == 0)
        return fail_null(error, ERROR_FAILED, "Nothing was split: %s",
                         refusal ? refusal->message : "no region holds the key.");
    json_each (procedure, session->plan ? NULL : started) {
        if (!admin_await(cluster, ADMIN_PROCEDURE, procedure, cluster_patience(cluster), error))
            return NULL;
    }
    size_t refused = json_array_size(json_object_get(chosen, "regions")) - json_array_size(started);
    if (refusal)
        session_notice(session, "%zu region(s) were not split. For the last: %s", refused, refusal->message);
    return chosen ? json_pack("{sI sI}", "split", (json_int_t)json_array_size(started), "refused", (json_int_t)refused)
                  : NULL;
}

static json_t *regioninfo(Session *session, const json_t *args, GError **error)
{
    return tool_find_region(session, json_text(args, "region"), error);
}

static void render_regioninfo(GString *out, const json_t *, const json_t *region)
{
    ddl_append_region(out, region);
}

/* The master does not say which server, so the stock shell always prints null. */
static void render_transitions(GString *out, const json_t *, const json_t *regions)
{
    json_each (region, regions) {
        gint64 since = json_int(region, "since") / 1000;
        g_autofree char *date = text_of_java_date(json_int(region, "since"));
        g_string_append_printf(out, "%s state=%s, ts=%s (%" G_GINT64_FORMAT "s ago), server=null\n",
                               json_text(region, "name"), json_text(region, "state"), date,
                               g_get_real_time() / G_TIME_SPAN_SECOND - since);
    }
    command_render_count(out, regions);
}

#define A_REGION "'5e0c1c7bd8a3f1f6a2d94be07c6a11d3'"

const Command region_tools[] = {
    {
        .name = "assign",
        .summary = "Open a region that is closed",
        .details = REGION_DETAILS,
        .params = PARAMS(REGION_PARAM),
        .example = "assign " A_REGION,
        .run = change_assignment,
        .presets = PRESETS({"action", "assign"}),
    },
    {
        .name = "unassign",
        .summary = "Close a region, until assign opens it again",
        .details = REGION_DETAILS " HBase 2 ignores FORCE.",
        .params = PARAMS(REGION_PARAM, {"force", PARAM_BOOL, .optional = true}),
        .example = "unassign " A_REGION,
        .run = change_assignment,
        .presets = PRESETS({"action", "unassign"}),
    },
    {
        .name = "move",
        .summary = "Move a region to a server, or to any other",
        .details = REGION_DETAILS " " SERVER_DETAILS,
        .params = PARAMS(REGION_PARAM, {"server", PARAM_BYTES, .optional = true}),
        .example = "move " A_REGION "\nmove " A_REGION ", 'rs7.example,16020'",
        .run = change_assignment,
        .presets = PRESETS({"action", "move"}),
    },
    {
        .name = "split",
        .summary = "Split a region, or each region of a table, in the middle or at a key",
        .details = "With a table and a key, it splits only the region that holds the key. It returns when the new "
                   "regions are open.",
        .params = PARAMS(TABLE_OR_REGION_PARAM, {"key", PARAM_BYTES, .optional = true}),
        .example = "split 'orders'\nsplit 'orders', '2027'\nsplit " A_REGION,
        .run = split,
    },
    {
        .name = "merge_region",
        .summary = "Merge two or more neighbouring regions into one",
        .details = REGION_DETAILS " With true at the end it merges regions that are not neighbours, which leaves an "
                                  "overlap with those between them.",
        .params = PARAMS({"region", PARAM_SPECS}),
        .example = "merge_region " A_REGION ", '90b3a6f2c41de87750aa3c1f2b9d04e6'",
        .run = merge_region,
    },
    {
        .name = "truncate_region",
        .summary = "Delete all the rows of one region",
        .details = REGION_DETAILS " It needs HBase 2.6.",
        .params = PARAMS(REGION_PARAM),
        .example = "truncate_region " A_REGION,
        .run = truncate_region,
        .destroys = true,
    },
    {
        .name = "regioninfo",
        .summary = "Show a region's names and keys",
        .details = REGION_DETAILS,
        .params = PARAMS(REGION_PARAM),
        .example = "regioninfo " A_REGION,
        .run = regioninfo,
        .render = render_regioninfo,
    },
    {
        .name = "rit",
        .summary = "List the regions in transition",
        .example = "rit",
        .operation = ADMIN_TRANSITIONS,
        .member = "regions",
        .render = render_transitions,
    },
    {},
};
