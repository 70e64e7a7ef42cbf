/* Operations on the master's locks. */
#include "admin/handlers.h"

/* The regions that a procedure holds, as the keys of an object. */
json_t *handle_list_locks(HBase *hbase, G_GNUC_UNUSED const json_t *input, GError **error)
{
    Pb__GetLocksRequest request = PB__GET_LOCKS_REQUEST__INIT;
    RpcCall call = {"GetLocks", &request, &pb__get_locks_response__descriptor};
    pb_auto Pb__GetLocksResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    json_t *regions = reply ? json_object() : NULL;
    for (size_t i = 0; reply && i < reply->n_lock; i++) {
        if (reply->lock[i]->resource_type == PB__LOCKED_RESOURCE_TYPE__REGION)
            json_object_set_new(regions, reply->lock[i]->resource_name, json_true());
    }
    return reply ? json_pack("{so}", "regions", regions) : NULL;
}

/* Queues for the table's exclusive lock. The same nonce gives the same lock, so one can be found again. */
json_t *handle_lock_table(HBase *hbase, const json_t *input, GError **error)
{
    Pb__TableName name = name_split_table(json_text(input, "table"));
    Pb__LockRequest request = PB__LOCK_REQUEST__INIT;
    request.table_name = &name;
    request.description = "hbsh is restoring this table";
    SET_NONCE(request, input);
    RpcCall call = {"RequestLock", &request, &pb__lock_response__descriptor};
    pb_auto Pb__LockResponse *reply = hbase_call_master_for(hbase, SERVICE_LOCK, &call, EFFECT_REPEATABLE, error);
    return reply ? json_pack("{sI}", "lock", (json_int_t)reply->proc_id) : NULL;
}

/* Keeps a lock for another 30 seconds, or gives it up. */
json_t *handle_renew_lock(HBase *hbase, const json_t *input, GError **error)
{
    Pb__LockHeartbeatRequest request = PB__LOCK_HEARTBEAT_REQUEST__INIT;
    request.proc_id = (guint64)json_int(input, "lock");
    request.keep_alive = json_flag(input, "keep");
    RpcCall call = {"LockHeartbeat", &request, &pb__lock_heartbeat_response__descriptor};
    pb_auto Pb__LockHeartbeatResponse *reply =
        hbase_call_master_for(hbase, SERVICE_LOCK, &call, EFFECT_REPEATABLE, error);
    return reply ? json_pack("{sb}", "held", reply->lock_status == PB__LOCK_HEARTBEAT_RESPONSE__LOCK_STATUS__LOCKED)
                 : NULL;
}
