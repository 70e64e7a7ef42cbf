/* Operations on snapshots. */
#include "admin/find.h"
#include "admin/handlers.h"
#include "base/text.h"
#include "hbase/dependents.h"
#include "hbase/schema.h"

json_t *handle_list_snapshots(HBase *hbase, const json_t *, GError **error)
{
    Pb__GetCompletedSnapshotsRequest request = PB__GET_COMPLETED_SNAPSHOTS_REQUEST__INIT;
    RpcCall call = {"GetCompletedSnapshots", &request, &pb__get_completed_snapshots_response__descriptor};
    pb_auto Pb__GetCompletedSnapshotsResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    if (!reply)
        return NULL;
    json_t *snapshots = json_array();
    for (size_t i = 0; i < reply->n_snapshots; i++)
        json_array_append_new(snapshots, manifest_describe(reply->snapshots[i]));
    json_sort_by(snapshots, "name");
    return json_pack("{so}", "snapshots", snapshots);
}

static json_t *find_snapshot(HBase *hbase, const json_t *input, GError **error)
{
    json_auto_t *list = handle_list_snapshots(hbase, NULL, error);
    json_t *found = json_find(json_object_get(list, "snapshots"), "name", json_text(input, "name"));
    if (list && !found)
        error_set(error, ERROR_NOT_FOUND, "Unknown snapshot %s!", json_text(input, "name"));
    return json_incref(found);
}

static Pb__SnapshotDescription description_of(const json_t *input)
{
    Pb__SnapshotDescription description = PB__SNAPSHOT_DESCRIPTION__INIT;
    description.name = (char *)json_text(input, "name");
    description.table = (char *)json_text(input, "table");
    return description;
}

/* A read-only region cannot flush, and HBase 2.6 would have its snapshot try for ever, with the table locked. Its
 * memory is empty, unless it has not been reopened since, and then it flushes when asked. */
static bool spare_read_only(HBase *hbase, Pb__SnapshotDescription *description, GError **error)
{
    json_auto_t *input = json_pack("{ss}", "table", description->table);
    json_auto_t *schema = handle_get_schema(hbase, input, error);
    if (!schema_setting_is(schema, "READONLY", "true"))
        return schema != NULL;
    description->type = PB__SNAPSHOT_DESCRIPTION__TYPE__SKIPFLUSH;
    if (text_equal(hbase_table_state(hbase, description->table, error), "ENABLED"))
        json_decref(handle_flush(hbase, input, error));
    return !*error;
}

/* A master that runs no procedure for it returns none: then poll ADMIN_SNAPSHOT_PROGRESS. */
json_t *handle_take_snapshot(HBase *hbase, const json_t *input, GError **error)
{
    const char *kind = json_text(input, "kind");
    Pb__SnapshotDescription description = description_of(input);
    description.has_type = description.has_ttl = description.has_max_file_size = description.has_version = true;
    description.version = 2;
    description.ttl = json_int(input, "ttl");
    description.max_file_size = json_int(input, "max_filesize");
    if (text_equal(kind, "skip_flush"))
        description.type = PB__SNAPSHOT_DESCRIPTION__TYPE__SKIPFLUSH;
    else if (text_equal(kind, "disabled"))
        description.type = PB__SNAPSHOT_DESCRIPTION__TYPE__DISABLED;
    else if (kind && !text_equal(kind, "flush"))
        return fail_null(error, ERROR_USAGE, "A snapshot's kind is flush, skip_flush or disabled.");
    if (g_str_has_prefix(description.table, "hbase:"))
        return fail_null(error, ERROR_USAGE, "System table snapshots are not allowed.");
    if (description.type == PB__SNAPSHOT_DESCRIPTION__TYPE__FLUSH && !spare_read_only(hbase, &description, error))
        return NULL;
    Pb__SnapshotRequest request = PB__SNAPSHOT_REQUEST__INIT;
    request.snapshot = &description;
    SET_NONCE(request, input);
    pb_auto Pb__SnapshotResponse *reply = hbase_call_master(
        hbase, &(RpcCall){"Snapshot", &request, &pb__snapshot_response__descriptor}, EFFECT_ONCE, error);
    return reply ? json_pack("{so*}", "procedure", reply->has_proc_id ? json_integer(reply->proc_id) : NULL) : NULL;
}

json_t *handle_snapshot_progress(HBase *hbase, const json_t *input, GError **error)
{
    Pb__SnapshotDescription description = description_of(input);
    Pb__IsSnapshotDoneRequest request = PB__IS_SNAPSHOT_DONE_REQUEST__INIT;
    request.snapshot = &description;
    RpcCall call = {"IsSnapshotDone", &request, &pb__is_snapshot_done_response__descriptor};
    pb_auto Pb__IsSnapshotDoneResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    /* The master's cleaner pauses until the master forgets the snapshot, which it does when asked after the end. */
    g_autoptr(GError) ignored = NULL;
    if (reply && reply->done)
        wire_free_message(hbase_call_master(hbase, &call, EFFECT_READS, &ignored));
    return reply ? json_pack("{sb}", "done", reply->done) : NULL;
}

/* To list its snapshots the master reads every one's description, so it is asked only to explain a failure. */
json_t *handle_snapshot_dependents(HBase *hbase, const json_t *input, GError **error)
{
    const char *name = json_text(input, "name");
    g_autoptr(GError) unread = NULL;
    g_autoptr(FileStore) root = name_check_snapshot(name, &unread) ? find_root(hbase, &unread) : NULL;
    g_autoptr(Manifest) manifest = root ? manifest_read(root, name, &unread) : NULL;
    json_auto_t *listed = manifest ? NULL : find_snapshot(hbase, input, error);
    /* The snapshot exists, so if its files do not, the root is wrong. */
    if (listed)
        error_set(error, error_is(unread, ERROR_NOT_FOUND) ? ERROR_FAILED : (ErrorKind)unread->code, "%s",
                  unread->message);
    json_t *tables = manifest ? dependents_find(root, manifest, error) : NULL;
    return tables ? json_pack("{so}", "tables", tables) : NULL;
}

static bool check_unneeded(HBase *hbase, const json_t *input, GError **error)
{
    json_auto_t *dependents = handle_snapshot_dependents(hbase, input, error);
    if (!dependents && !error_is(*error, ERROR_NOT_FOUND) && !error_is(*error, ERROR_INTERRUPTED))
        error_append(error, "So hbsh cannot tell whether a table needs snapshot %s. FORCE => true deletes it anyway.",
                     json_text(input, "name"));
    return dependents && dependents_check_none(json_object_get(dependents, "tables"), json_text(input, "name"), error);
}

json_t *handle_delete_snapshot(HBase *hbase, const json_t *input, GError **error)
{
    if (!json_flag(input, "force") && !check_unneeded(hbase, input, error))
        return NULL;
    Pb__SnapshotDescription description = description_of(input);
    Pb__DeleteSnapshotRequest request = PB__DELETE_SNAPSHOT_REQUEST__INIT;
    request.snapshot = &description;
    RpcCall call = {"DeleteSnapshot", &request, &pb__delete_snapshot_response__descriptor};
    pb_auto void *reply = hbase_call_master(hbase, &call, EFFECT_ONCE, error);
    if (error_is(*error, ERROR_NOT_FOUND))
        error_set(error, ERROR_NOT_FOUND, "Unknown snapshot %s!", description.name);
    return reply ? json_object() : NULL;
}

static json_t *restore_as(HBase *hbase, const json_t *input, const char *table, GError **error)
{
    Pb__SnapshotDescription description = description_of(input);
    description.table = (char *)table;
    Pb__RestoreSnapshotRequest request = PB__RESTORE_SNAPSHOT_REQUEST__INIT;
    request.snapshot = &description;
    request.restore_acl = json_flag(input, "restore_acl");
    request.custom_sft = (char *)json_text(input, "tracker");
    SET_NONCE(request, input);
    json_t *started = start_procedure(hbase, "RestoreSnapshot", &request, error);
    if (started && !json_object_get(started, "procedure"))
        json_object_update_new(started,
                               json_pack("{si ss ss}", "procedure", 0, "name", description.name, "table", table));
    return started;
}

/* Restores the snapshot's own table, which must be disabled or absent. */
json_t *handle_restore_snapshot(HBase *hbase, const json_t *input, GError **error)
{
    json_auto_t *snapshot = find_snapshot(hbase, input, error);
    const char *table = json_text(snapshot, "table");
    const char *state = snapshot ? hbase_table_state(hbase, table, error) : NULL;
    if (state && !text_equal(state, "DISABLED") && !text_equal(state, "ABSENT"))
        return fail_null(error, ERROR_FAILED, "Table %s should be disabled!", table);
    return state ? restore_as(hbase, input, table, error) : NULL;
}

/* The same call naming a table that exists would overwrite the snapshot's own table, and report success. */
json_t *handle_clone_snapshot(HBase *hbase, const json_t *input, GError **error)
{
    const char *table = json_text(input, "table");
    json_auto_t *snapshot = find_snapshot(hbase, input, error);
    const char *state = snapshot ? hbase_table_state(hbase, table, error) : NULL;
    if (state && !text_equal(state, "ABSENT"))
        return fail_null(error, ERROR_EXISTS, "Table already exists: %s!", table);
    return state ? restore_as(hbase, input, table, error) : NULL;
}
