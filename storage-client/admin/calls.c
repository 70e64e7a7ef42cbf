/* Calls whose request and reply are written as JSON. */
#include "admin/handlers.h"

void *call_make_request(const JsonCall *call, GError **error)
{
    json_auto_t *fields = call->fields ? call->fields : json_object();
    return message_from_json(call->request, fields, error);
}

json_t *call_master(HBase *hbase, const JsonCall *call, Effect effect, GError **error)
{
    pb_auto void *request = call_make_request(call, error);
    RpcCall rpc = {call->method, request, call->reply};
    pb_auto void *reply = request ? hbase_call_master_for(hbase, call->service, &rpc, effect, error) : NULL;
    return message_to_json(reply);
}
