/* Calls whose request and reply are written as JSON. */
#include "admin/handlers.h"

static void *make_request(const JsonCall *call, GError **error)
{
    json_auto_t *fields = call->fields ? call->fields : json_object();
    return message_from_json(call->request, fields, error);
}

json_t *call_master(HBase *hbase, const JsonCall *call, Effect effect, GError **error)
{
    pb_auto void *request = make_request(call, error);
    RpcCall rpc = {call->method, request, call->reply};
    pb_auto void *reply = request ? hbase_call_master_for(hbase, call->service, &rpc, effect, error) : NULL;
    return message_to_json(reply);
}

json_t *call_server(HBase *hbase, const char *server, const JsonCall *call, GError **error)
{
    pb_auto void *request = make_request(call, error);
    pb_auto Pb__ServerName *name = request ? name_parse_server(server, error) : NULL;
    json_auto_t *live = name ? list_live_servers(hbase, error) : NULL;
    if (!live)
        return NULL;
    if (!json_has_string(live, server))
        return fail_null(error, ERROR_NOT_FOUND, "%.200s is not a live region server.", server);
    Address address = address_of(name->host_name, (int)name->port);
    pb_auto void *reply =
        hbase_call(hbase, &address, SERVICE_ADMIN, &(RpcCall){call->method, request, call->reply}, error);
    return message_to_json(reply);
}
