/* Operations on the master's procedures, and on the locks that they hold. */
#include "admin/handlers.h"
#include "base/text.h"
#include "hbase/procedures.pb-c.h"

json_t *start_procedure(HBase *hbase, const char *method, const void *request, GError **error)
{
    return start_procedure_as(hbase, method, request, EFFECT_REPEATABLE, error);
}

json_t *start_procedure_as(HBase *hbase, const char *method, const void *request, Effect effect, GError **error)
{
    RpcCall call = {method, request, &pb__create_table_response__descriptor};
    pb_auto Pb__CreateTableResponse *reply = hbase_call_master(hbase, &call, effect, error);
    if (!reply)
        return NULL;
    return json_pack("{so*}", "procedure", reply->has_proc_id ? json_integer((json_int_t)reply->proc_id) : NULL);
}

/* HBase 1 gives no id for a restore, which goes by its snapshot's "name" and its "table", or for the reopening of the
 * regions of a "table" that has been altered. Their handlers return those fields, and the id 0. */
static json_t *progress_without_procedure(HBase *hbase, const json_t *input, GError **error)
{
    if (!json_text(input, "name")) {
        json_auto_t *progress = handle_alter_progress(hbase, input, error);
        return progress ? json_pack("{sb}", "done", json_int(progress, "pending") == 0) : NULL;
    }
    json_t *snapshot = json_pack("{ss ss}", "name", json_text(input, "name"), "table", json_text(input, "table"));
    JsonCall call = {"IsRestoreSnapshotDone", &pb__is_snapshot_done_request__descriptor,
                     &pb__is_snapshot_done_response__descriptor, json_pack("{so}", "snapshot", snapshot)};
    return call_master(hbase, &call, EFFECT_READS, error);
}

/* A procedure that failed is an error, so that it reads like a call that was refused at once. */
json_t *handle_procedure(HBase *hbase, const json_t *input, GError **error)
{
    if (json_text(input, "table"))
        return progress_without_procedure(hbase, input, error);
    Pb__GetProcedureResultRequest request = PB__GET_PROCEDURE_RESULT_REQUEST__INIT;
    request.proc_id = (guint64)json_int(input, "procedure");
    RpcCall call = {"getProcedureResult", &request, &pb__get_procedure_result_response__descriptor};
    pb_auto Pb__GetProcedureResultResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    if (!reply)
        return NULL;
    if (reply->state == PB__GET_PROCEDURE_RESULT_RESPONSE__STATE__NOT_FOUND)
        return fail_null(error, ERROR_UNKNOWN, "The master has no record of procedure %" G_GUINT64_FORMAT ".",
                         request.proc_id);
    if (!reply->exception)
        return json_pack("{sb}", "done", reply->state == PB__GET_PROCEDURE_RESULT_RESPONSE__STATE__FINISHED);
    const Pb__GenericExceptionMessage *cause = reply->exception->generic_exception;
    rpc_set_exception(error, cause ? cause->class_name : NULL, cause ? cause->message : NULL);
    if (error_traits(*error)->passing)
        (*error)->code = ERROR_FAILED; /* asking again would give the same answer */
    return NULL;
}

static const ProtobufCMessageDescriptor *const state_types[] = {
    &pb__clone_snapshot_state_data__descriptor,
    &pb__close_region_procedure_state_data__descriptor,
    &pb__create_namespace_state_data__descriptor,
    &pb__create_table_state_data__descriptor,
    &pb__delete_namespace_state_data__descriptor,
    &pb__delete_table_state_data__descriptor,
    &pb__enable_table_state_data__descriptor,
    &pb__flush_table_procedure_state_data__descriptor,
    &pb__gcmultiple_merged_regions_state_data__descriptor,
    &pb__gcregion_state_data__descriptor,
    &pb__lock_procedure_data__descriptor,
    &pb__merge_table_regions_state_data__descriptor,
    &pb__modify_namespace_state_data__descriptor,
    &pb__modify_table_state_data__descriptor,
    &pb__open_region_procedure_state_data__descriptor,
    &pb__peer_procedure_state_data__descriptor,
    &pb__region_info__descriptor,
    &pb__region_remote_procedure_base_state_data__descriptor,
    &pb__region_state_transition_state_data__descriptor,
    &pb__reopen_table_regions_state_data__descriptor,
    &pb__restore_snapshot_state_data__descriptor,
    &pb__server_crash_state_data__descriptor,
    &pb__snapshot_procedure_state_data__descriptor,
    &pb__split_table_region_state_data__descriptor,
    &pb__split_waldata__descriptor,
    &pb__state_machine_procedure_data__descriptor,
    &pb__truncate_table_state_data__descriptor,
};

/* A record of a rarer kind is only named. */
static json_t *state_to_json(const Pb__Procedure__Any *state)
{
    const char *dot = state->type_url ? strrchr(state->type_url, '.') : NULL;
    const char *name = dot ? dot + 1 : "";
    const char *like = text_equal(name, "DisableTableStateData") ? "EnableTableStateData" : name;
    for (size_t i = 0; i < G_N_ELEMENTS(state_types); i++) {
        pb_auto void *message =
            text_equal(state_types[i]->short_name, like) ? wire_unpack(state_types[i], state->value) : NULL;
        if (message)
            return message_to_standard_json(message);
    }
    return json_pack("{so}", "@type", json_valid_string(name));
}

static json_t *procedure_to_json(const Pb__Procedure *procedure)
{
    json_t *result = message_to_standard_json(procedure);
    for (size_t i = 0; i < procedure->n_state_message; i++)
        json_array_set_new(json_object_get(result, "stateMessage"), i, state_to_json(procedure->state_message[i]));
    return result;
}

static json_t *procedures_to_json(Pb__Procedure *const *procedures, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, procedure_to_json(procedures[i]));
    return list;
}

json_t *handle_list_procedures(HBase *hbase, const json_t *, GError **error)
{
    Pb__GetProceduresRequest request = PB__GET_PROCEDURES_REQUEST__INIT;
    RpcCall call = {"GetProcedures", &request, &pb__get_procedures_response__descriptor};
    pb_auto Pb__GetProceduresResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    return reply ? json_pack("{so}", "procedures", procedures_to_json(reply->procedure, reply->n_procedure)) : NULL;
}

static json_t *lock_to_json(const Pb__LockedResource *lock)
{
    json_t *result = message_to_standard_json(lock);
    if (lock->exclusive_lock_owner_procedure)
        json_object_set_new(result, "exclusiveLockOwnerProcedure",
                            procedure_to_json(lock->exclusive_lock_owner_procedure));
    if (lock->n_waiting_procedures > 0)
        json_object_set_new(result, "waitingProcedures",
                            procedures_to_json(lock->waiting_procedures, lock->n_waiting_procedures));
    return result;
}

/* The regions that a procedure holds, as the keys of an object, and with "details" every lock. */
json_t *handle_list_locks(HBase *hbase, const json_t *input, GError **error)
{
    Pb__GetLocksRequest request = PB__GET_LOCKS_REQUEST__INIT;
    RpcCall call = {"GetLocks", &request, &pb__get_locks_response__descriptor};
    pb_auto Pb__GetLocksResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    if (!reply)
        return NULL;
    json_t *regions = json_object();
    json_t *locks = json_flag(input, "details") ? json_array() : NULL;
    for (size_t i = 0; i < reply->n_lock; i++) {
        if (reply->lock[i]->resource_type == PB__LOCKED_RESOURCE__TYPE__REGION)
            json_object_set_new(regions, reply->lock[i]->resource_name, json_true());
        if (locks)
            json_array_append_new(locks, lock_to_json(reply->lock[i]));
    }
    return json_pack("{so so*}", "regions", regions, "locks", locks);
}
