#include "commands/snapshots/snapshots.h"

#include "base/text.h"
#include "commands/groups.h"
#include "commands/units.h"
#include "hbase/schema.h"
#include "replication/catalog.h"
#include "replication/restore/restore.h"
#include "replication/snapshot.h"

void snapshot_render_kind(GString *out, const json_t *result)
{
    const char *lack = json_text(result, "may_lack");
    g_string_append_printf(out, "The snapshot's kind is %s: it %s%s.\n", json_text(result, "kind"),
                           lack ? "may lack " : "holds every write", lack ? lack : "");
}

static void render_taken(GString *out, const json_t *, const json_t *result)
{
    snapshot_render_kind(out, result);
}

static json_t *list_snapshots(Session *session, const json_t *args, GError **error)
{
    const char *at = json_text(args, "at");
    json_auto_t *all = NULL;
    if (at && file_is_location(at)) {
        const Location *location = location_find(session, at, error);
        all = location ? catalog_list(session, location, error) : NULL;
    } else {
        Cluster *cluster = at ? session_find_cluster(session, at, error) : session_cluster(session);
        json_auto_t *list = cluster ? admin_call(cluster, ADMIN_LIST_SNAPSHOTS, NULL, error) : NULL;
        all = list ? json_array() : NULL;
        json_array_extend(all, json_object_get(list, "snapshots"));
    }
    return command_filter(args, all, error);
}

void snapshot_append_list(GString *out, const json_t *snapshots)
{
    g_string_append(out, "SNAPSHOT  TABLE + CREATION TIME");
    json_each (snapshot, snapshots) {
        g_string_append_printf(out, "\n %s %s (", json_text(snapshot, "name"), json_text(snapshot, "table"));
        units_append_time(out, json_int(snapshot, "created"));
        g_string_append_c(out, ')');
    }
}

void snapshot_render_list(GString *out, const json_t *, const json_t *result)
{
    snapshot_append_list(out, result);
    g_string_append_printf(out, "\n%zu row(s)\n", json_array_size(result));
}

static json_t *clone_snapshot(Session *session, const json_t *args, GError **error)
{
    const char *tracker = json_text(args, "clone_sft");
    return !tracker || schema_check_tracker(tracker, error) ? restore_clone_run(session, args, error) : NULL;
}

static json_t *delete_snapshot(Session *session, const json_t *args, GError **error)
{
    const char *at = json_text(args, "at");
    if (at && file_is_location(at)) {
        Location *location = location_find(session, at, error);
        return location ? catalog_delete(session, location, json_text(args, "name"), error) : NULL;
    }
    Cluster *cluster = at ? session_find_cluster(session, at, error) : session_cluster(session);
    json_auto_t *input = json_pack("{ss sb}", "name", json_text(args, "name"), "force", json_flag(args, "force"));
    return cluster ? admin_call(cluster, ADMIN_DELETE_SNAPSHOT, input, error) : NULL;
}

static void render_delete(GString *out, const json_t *, const json_t *result)
{
    g_autofree char *size = text_of_size((guint64)json_int(result, "bytes_freed"));
    if (json_object_get(result, "files_freed"))
        g_string_append_printf(out, "Freed %" G_GINT64_FORMAT " files, %s.\n", json_int(result, "files_freed"), size);
}

static json_t *snapshot_info(Session *session, const json_t *args, GError **error)
{
    const Location *location = location_find(session, json_text(args, "at"), error);
    return location ? catalog_describe(session, location, json_text(args, "name"), error) : NULL;
}

static void render_info(GString *out, const json_t *, const json_t *result)
{
    g_autofree char *size = text_of_size((guint64)json_int(result, "bytes"));
    g_autofree char *exclusive = text_of_size((guint64)json_int(result, "exclusive_bytes"));
    g_string_append_printf(out, "Snapshot:  %s\nTable:     %s\nKind:      %s\nCreated:   ", json_text(result, "name"),
                           json_text(result, "table"), json_text(result, "kind"));
    units_append_time(out, json_int(result, "created"));
    g_string_append(out, "\nExpires:   ");
    if (json_object_get(result, "expires"))
        units_append_time(out, json_int(result, "expires"));
    else
        g_string_append(out, "never");
    g_string_append_printf(
        out, "\nRegions:   %" G_GINT64_FORMAT "\nFiles:     %" G_GINT64_FORMAT "\nSize:      %s\nOnly here: %s\n",
        json_int(result, "regions"), json_int(result, "files"), size, exclusive);
}

const Param snapshot_options[] = {
    {"skip_flush", PARAM_BOOL, "Do not flush. The snapshot then lacks the writes that are still in memory."},
    {"fallback", PARAM_STRING, "Take a snapshot with no flush, but only if flushing times out.",
     .choices = "skip_flush"},
    {"quiesce", PARAM_STRING,
     "Meanwhile, hold the balancer, splits and merges, or take the table offline. Either is put back afterwards.",
     .choices = "balancer|disable"},
    {"retries", PARAM_INT, "How often to try again after a passing failure. The default is 6.", .max = 1000},
    {"timeout", PARAM_DURATION,
     "How long each attempt waits for regions in transition, for a flush, and for the snapshot. The default is 300.",
     .min = 1, .max = 86400},
    {},
};

static const Param acl_options[] = {
    {"restore_acl", PARAM_BOOL, "Restore the grants that the snapshot holds."},
    {},
};

static const Command commands[] = {
    {
        .name = "clone_snapshot",
        .summary = "Create a table from a snapshot",
        .params = PARAMS(SNAPSHOT_PARAM, {"table", PARAM_TABLE}),
        .options = OPTIONS(acl_options,
                           PARAMS({"clone_sft", PARAM_STRING, "The new table's store file tracker: DEFAULT or FILE."})),
        .example = "clone_snapshot 'orders-0102', 'orders_check'",
        .run = clone_snapshot,
    },
    {
        .name = "delete_snapshot",
        .summary = "Delete one snapshot",
        .details = "It refuses while a restored table still needs the snapshot. At a plain location, it also frees the "
                   "files that no other snapshot there needs.",
        .params = PARAMS(SNAPSHOT_PARAM),
        .options =
            OPTIONS(PARAMS(AT_OPTION, {"force", PARAM_BOOL, "On a cluster, do not check whether a table needs it."})),
        .example = "delete_snapshot 'orders-0102'\ndelete_snapshot 'orders-0102', AT => 'file:///backup'",
        .run = delete_snapshot,
        .render = render_delete,
        .destroys = true,
    },
    {
        .name = "list_snapshots",
        .summary = "List the snapshots, or those whose whole name matches a pattern",
        .params = PARAMS({"pattern", PARAM_STRING, .complete = COMPLETE_SNAPSHOT, .optional = true}),
        .options = OPTIONS(PARAMS(AT_OPTION)),
        .example = "list_snapshots 'orders-.*'\nlist_snapshots AT => 'file:///backup'",
        .run = list_snapshots,
        .render = snapshot_render_list,
        .returns = RETURNS_NAMES,
    },
    {
        .name = "restore_snapshot",
        .summary = "Return a disabled table to a snapshot",
        .details = "A failsafe snapshot is taken first and kept for a day. If the restore fails, the table is rolled "
                   "back to it.",
        .params = PARAMS(SNAPSHOT_PARAM),
        .options = OPTIONS(acl_options),
        .example = "restore_snapshot 'orders-0102'",
        .run = restore_snapshot_run,
    },
    {
        .name = "snapshot",
        .summary = "Take a snapshot of a table",
        .details = "It waits for regions in transition, and tries again after passing failures.",
        .params = PARAMS(TABLE_PARAM, {"name", PARAM_SNAPSHOT}),
        .options =
            OPTIONS(snapshot_options,
                    PARAMS({"ttl", PARAM_DURATION, "When the master should delete it. The default is the master's."},
                           {"max_filesize", PARAM_SIZE, "The MAX_FILESIZE of tables that are made from it."})),
        .example = "snapshot 'orders', 'orders-0102'\nsnapshot 'orders', 'orders-0103', QUIESCE => 'balancer', "
                   "FALLBACK => 'skip_flush'",
        .run = snapshot_run,
        .render = render_taken,
    },
    {
        .name = "snapshot_info",
        .summary = "Show a snapshot's size, files, kind and expiry, and the bytes that only it holds",
        .params = PARAMS(SNAPSHOT_PARAM),
        .options = OPTIONS(PARAMS(AT_OPTION)),
        .example = "snapshot_info 'orders-0102'",
        .run = snapshot_info,
        .render = render_info,
    },
    {},
};

const Command *const snapshot_tables[] = {commands, snapshot_bulk_commands, NULL};
