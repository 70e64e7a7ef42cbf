#include "files/hdfs/ipc.h"

#include "files/hdfs/login.h"
#include "files/hdfs/tokens.h"

#define PROTOCOL "org.apache.hadoop.hdfs.protocol.ClientProtocol"

enum { CONTEXT_CALL_ID = -3 };

static void put_header(GByteArray *out, HdfsStore *store, int id, int attempt)
{
    Hdfs__RpcRequestHeader header = HDFS__RPC_REQUEST_HEADER__INIT;
    header.call_id = id;
    header.client_id = (Bytes){sizeof store->client_id, store->client_id};
    header.retry_count = attempt;
    wire_put_delimited(out, &header);
}

/* A delegation token says whose it is, so with one there is no name. */
static void put_context(GByteArray *out, HdfsStore *store, char *name)
{
    Hdfs__UserInformation user = HDFS__USER_INFORMATION__INIT;
    user.effective_user = name;
    Hdfs__IpcConnectionContext context = HDFS__IPC_CONNECTION_CONTEXT__INIT;
    context.user_info = name ? &user : NULL;
    context.protocol = PROTOCOL;
    guint frame = wire_begin_frame(out);
    put_header(out, store, CONTEXT_CALL_ID, -1);
    wire_put_delimited(out, &context);
    wire_end_frame(out, frame);
}

static void put_call(GByteArray *out, HdfsStore *store, const IpcCall *call)
{
    Hdfs__RequestHeader header = HDFS__REQUEST_HEADER__INIT;
    header.method_name = (char *)call->method;
    header.declaring_class_protocol_name = PROTOCOL;
    header.client_protocol_version = 1;
    guint frame = wire_begin_frame(out);
    put_header(out, store, call->id, call->attempt);
    wire_put_delimited(out, &header);
    wire_put_delimited(out, call->request);
    wire_end_frame(out, frame);
}

/* Logs in if need be, and adds what must come before the first call. */
static Socket *open_connection(HdfsStore *store, const Address *server, GByteArray *out, GError **error)
{
    const Reach *reach = store->base.reach;
    bool is_simple = !hdfs_uses_kerberos(store);
    pb_auto Hdfs__Token *token = is_simple ? NULL : tokens_find(store, error);
    g_autoptr(Socket) socket =
        *error ? NULL : reach_dial(reach, "the NameNode", server, store->base.timeout_seconds, error);
    if (!socket || (!is_simple && !namenode_log_in(reach, socket, server->host, token, error)))
        return NULL;
    if (is_simple)
        g_byte_array_append(out, (const guint8 *)"hrpc\x09\x00\x00", 7);
    g_autofree char *user = is_simple ? g_strdup(store->user) : NULL;
    if (!is_simple && !token && !(user = login_principal(reach->login, error)))
        return NULL;
    put_context(out, store, user);
    return g_steal_pointer(&socket);
}

/* The caller's next attempt meets the demand. */
static void note_demand_for_kerberos(HdfsStore *store, const Socket *socket, GError **error)
{
    login_insist_on_kerberos(store->base.reach->login, LOGIN_HADOOP);
    error_set(error, hdfs_names_user(store) ? ERROR_DENIED : ERROR_BUSY, "Kerberos is needed for %s.",
              socket_peer(socket));
    if (hdfs_names_user(store))
        error_append(error, "Leave the user out of the location.");
}

void *ipc_call(HdfsStore *store, const Address *server, Socket **connection, const IpcCall *call, GError **error)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    g_autoptr(Socket) socket = g_steal_pointer(connection);
    if (!socket)
        socket = open_connection(store, server, out, error);
    put_call(out, store, call);
    if (!socket || !socket_send(socket, bytes_of_array(out), error))
        return NULL;
    g_autoptr(GByteArray) frame = socket_receive_frame(socket, IPC_MAX_REPLY_SIZE, error);
    if (!frame)
        return NULL;

    WireReader reader = {.rest = bytes_of_array(frame)};
    pb_auto Hdfs__RpcResponseHeader *header = wire_get_delimited(&reader, &hdfs__rpc_response_header__descriptor);
    void *reply = NULL;
    if (header && header->error_msg && g_str_has_prefix(header->error_msg, "SIMPLE authentication is not enabled"))
        note_demand_for_kerberos(store, socket, error);
    else if (header && header->status != HDFS__RPC_RESPONSE_HEADER__STATUS__SUCCESS)
        namenodes_set_exception(store->base.reach, header->exception_class_name, header->error_msg, error);
    else if (!header || header->call_id != (guint32)call->id || !(reply = wire_get_delimited(&reader, call->reply)))
        socket_reject_reply(socket, error);
    if (reply || (header && header->status == HDFS__RPC_RESPONSE_HEADER__STATUS__ERROR))
        *connection = g_steal_pointer(&socket);
    return reply;
}
