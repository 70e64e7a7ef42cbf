/* The commands on the snapshots that patterns match. */
#include "commands/dialogue.h"
#include "commands/snapshots/snapshots.h"

/* As in HBase, the snapshots of a table that has been dropped match no pattern of tables. */
static json_t *find_matching(Session *session, const json_t *args, GError **error)
{
    json_auto_t *all = command_fetch(session, ADMIN_LIST_SNAPSHOTS, NULL, "snapshots", error);
    json_auto_t *named = command_filter(args, all, error);
    if (!named || !json_text(args, "tables"))
        return json_incref(named);
    json_auto_t *input = json_pack("{ss}", "pattern", json_text(args, "tables"));
    json_auto_t *tables = command_fetch(session, ADMIN_LIST_TABLES, input, "tables", error);
    json_t *matching = tables ? json_array() : NULL;
    json_each (snapshot, named) {
        if (json_has_string(tables, json_text(snapshot, "table")))
            json_array_append(matching, snapshot);
    }
    return matching;
}

/* They go one at a time, so that of two which keep the same files for a table, the last one stays. */
static json_t *delete_matching(Session *session, const json_t *args, GError **error)
{
    json_auto_t *snapshots = find_matching(session, args, error);
    if (!snapshots)
        return NULL;
    g_autoptr(GString) list = g_string_new(NULL);
    snapshot_append_list(list, snapshots);
    dialogue_say(session, "%s", list->str);
    json_auto_t *names = json_array();
    json_each (snapshot, snapshots)
        json_array_append(names, json_object_get(snapshot, "name"));
    Bulk bulk = {names, "Delete", "snapshots", ADMIN_DELETE_SNAPSHOT, "name"};
    json_auto_t *result = dialogue_run_bulk(session, &bulk, args, error);
    const json_t *done = json_object_get(result, "done");
    json_each (name, json_text(args, "tables") ? done : NULL)
        dialogue_say(session, "Successfully deleted snapshot: %s\n", json_string_value(name));
    if (!json_text(args, "tables") && json_array_size(done) > 0)
        dialogue_say(session, "%zu snapshots successfully deleted.", json_array_size(done));
    return dialogue_end_bulk(&bulk, result, "deleted", error);
}

static void render_unmatched(GString *out, const json_t *args, const json_t *result)
{
    const char *pattern = json_text(args, "pattern") ? json_text(args, "pattern") : ".*";
    if (json_array_size(json_object_get(result, "matched")) > 0)
        return;
    if (json_text(args, "tables"))
        g_string_append_printf(
            out,
            "No snapshots matched the table name regular expression %s and the snapshot name regular expression %s\n",
            json_text(args, "tables"), pattern);
    else
        g_string_append_printf(out, "No snapshots matched the regex %s\n", pattern);
}

static const Param table_patterns[] = {
    {"tables", PARAM_STRING, .complete = COMPLETE_TABLE},
    {"pattern", PARAM_STRING, .complete = COMPLETE_SNAPSHOT, .optional = true},
    {},
};

static const Param force_options[] = {
    {"force", PARAM_BOOL, "Do not check whether a table needs them."},
    {},
};

// clang-format off
#define DELETES_MATCHING .run = delete_matching, .render = render_unmatched, .render_item = dialogue_render, \
    .options = OPTIONS(force_options), .destroys = true, \
    .details = "It lists the snapshots and asks. A piped script answers with y on its next line, and so does --yes. " \
               "A snapshot that a restored table still needs is kept."
// clang-format on

const Command snapshot_bulk_commands[] = {
    {
        .name = "delete_all_snapshot",
        .summary = "Delete the snapshots that match a pattern",
        .params = PARAMS({"pattern", PARAM_STRING, .complete = COMPLETE_SNAPSHOT}),
        .example = "delete_all_snapshot 'orders-2026.*'",
        DELETES_MATCHING,
    },
    {
        .name = "delete_table_snapshots",
        .summary = "Delete the snapshots of the tables that match a pattern",
        .params = table_patterns,
        .example = "delete_table_snapshots 'orders'\ndelete_table_snapshots 'sales:.*', 'nightly-.*'",
        DELETES_MATCHING,
    },
    {
        .name = "list_table_snapshots",
        .summary = "List the snapshots of the tables that match a pattern",
        .params = table_patterns,
        .example = "list_table_snapshots 'orders'\nlist_table_snapshots 'sales:.*', 'nightly-.*'",
        .run = find_matching,
        .render = snapshot_render_list,
        .returns = RETURNS_NAMES,
    },
    {},
};
