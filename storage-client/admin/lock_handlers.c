/* Operations on hbsh's own locks at the master. */
#include "admin/handlers.h"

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
