#include "hbase/rpc.h"

#include "hbase/rpc_login.h"

#include <string.h>

static const struct {
    const char *name;
    bool is_masters;
} services[] = {
    [SERVICE_MASTER] = {"MasterService", true}, [SERVICE_REGISTRY] = {"ClientMetaService", true},
    [SERVICE_HBCK] = {"HbckService", true},     [SERVICE_LOCK] = {"LockService", true},
    [SERVICE_CLIENT] = {"ClientService"},       [SERVICE_ADMIN] = {"AdminService"},
    [SERVICE_SCAN] = {"ClientService"},
};

struct Rpc {
    const Reach *reach;
    Address server;
    RpcService service;
    Socket *socket;
    bool has_greeted, is_simple;
    int timeout_seconds;
    guint32 next_id;
    bool broken;
    GHashTable *unanswered; /* the ids of calls */
    GHashTable *early;      /* call id to the frame of a reply that overtook the awaited one */
};

Rpc *rpc_connect(const Reach *reach, const Address *server, RpcService service, int timeout_seconds, GError **error)
{
    const char *role = services[service].is_masters ? "the master" : "the region server";
    Socket *socket = reach_dial(reach, role, server, timeout_seconds, error);
    if (!socket)
        return NULL;
    Rpc *rpc = g_new(Rpc, 1);
    *rpc = (Rpc){
        .reach = reach,
        .server = *server,
        .service = service,
        .socket = socket,
        .timeout_seconds = timeout_seconds,
        .unanswered = g_hash_table_new(NULL, NULL),
        .early = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_byte_array_unref),
    };
    return rpc;
}

static void put_connection_header(GByteArray *out, const Rpc *rpc, const char *user)
{
    Pb__UserInformation who = PB__USER_INFORMATION__INIT;
    who.effective_user = (char *)user;
    /* A master makes a client that states no version wait for each procedure to end. */
    Pb__VersionInfo version = PB__VERSION_INFO__INIT;
    version.version = "2.6.0";
    version.url = version.revision = version.user = version.date = version.src_checksum = "hbsh";
    version.version_major = 2;
    version.version_minor = 6;
    Pb__ConnectionHeader header = PB__CONNECTION_HEADER__INIT;
    header.user_info = &who;
    header.service_name = (char *)services[rpc->service].name;
    header.version_info = &version;
    if (rpc->service == SERVICE_SCAN)
        header.cell_block_codec_class = "org.apache.hadoop.hbase.codec.KeyValueCodec";
    guint frame = wire_begin_frame(out);
    wire_put_message(out, &header);
    wire_end_frame(out, frame);
}

/* Logs in if need be, and adds what must come before the first call. That call's timeout then covers the login. */
static bool greet(Rpc *rpc, GByteArray *out, GError **error)
{
    Login *login = rpc->reach->login;
    rpc->is_simple = !login_uses_kerberos(login, LOGIN_HBASE);
    const char *role = services[rpc->service].is_masters ? "master" : "regionserver";
    g_autofree char *user = rpc->is_simple ? g_strdup(login_user(login)) : login_principal(login, error);
    if (rpc->is_simple) {
        g_byte_array_append(out, (const guint8 *)"HBas\x00\x50", 6);
    } else if (!user || !rpc_log_in(rpc->reach, rpc->socket, role, rpc->server.host, error)) {
        if (error_is(*error, ERROR_LOST))
            (*error)->code = ERROR_UNREACHABLE; /* no call has been sent */
        return false;
    }
    put_connection_header(out, rpc, user);
    rpc->has_greeted = true;
    return true;
}

void rpc_close(Rpc *rpc)
{
    socket_close(rpc->socket);
    g_hash_table_unref(rpc->unanswered);
    g_hash_table_unref(rpc->early);
    g_free(rpc);
}

bool rpc_is_usable(const Rpc *rpc)
{
    return !rpc->broken && !socket_has_ended(rpc->socket);
}

void rpc_set_timeout(Rpc *rpc, int seconds)
{
    rpc->timeout_seconds = seconds;
    socket_set_timeout(rpc->socket, seconds);
}

bool rpc_send(Rpc *rpc, const RpcCall *call, guint32 *id, GError **error)
{
    Pb__RequestHeader header = PB__REQUEST_HEADER__INIT;
    header.call_id = *id = rpc->next_id++ & G_MAXINT32;
    header.method_name = (char *)call->method;
    header.request_param = true;
    header.timeout = (guint32)MIN(rpc->timeout_seconds * 1000L, G_MAXINT32);
    g_autoptr(GByteArray) out = g_byte_array_new();
    if (!rpc->has_greeted && rpc->broken)
        return fail(error, ERROR_UNREACHABLE, "Cannot log in to %s.", socket_peer(rpc->socket));
    if (!rpc->has_greeted && !greet(rpc, out, error)) {
        rpc->broken = true;
        return false;
    }
    guint frame = wire_begin_frame(out);
    wire_put_delimited(out, &header);
    wire_put_delimited(out, call->request);
    wire_end_frame(out, frame);
    g_hash_table_add(rpc->unanswered, GUINT_TO_POINTER(*id));
    bool sent = socket_send(rpc->socket, bytes_of_array(out), error);
    rpc->broken |= !sent;
    return sent;
}

/* An exception for no call is about the connection. A demand for Kerberos is met on the caller's next attempt. */
static void explain_refusal(const Rpc *rpc, const Pb__ExceptionResponse *exception, GError **error)
{
    rpc_set_exception(error, exception->exception_class_name, exception->stack_trace);
    if (rpc->is_simple && strstr((*error)->message, "Authentication is required")) {
        login_insist_on_kerberos(rpc->reach->login, LOGIN_HBASE);
        error_set(error, ERROR_BUSY, "Kerberos is needed for %s.", socket_peer(rpc->socket));
    }
}

static GByteArray *receive_frame(Rpc *rpc, guint32 id, GError **error)
{
    void *early;
    if (g_hash_table_steal_extended(rpc->early, GUINT_TO_POINTER(id), NULL, &early))
        return early;
    if (rpc->broken)
        return fail_null(error, ERROR_LOST, "Lost the connection to %s.", socket_peer(rpc->socket));
    for (;;) {
        g_autoptr(GByteArray) frame = socket_receive_frame(rpc->socket, RPC_MAX_REPLY_SIZE, error);
        if (!frame)
            return NULL;
        WireReader reader = {.rest = bytes_of_array(frame)};
        pb_auto Pb__ResponseHeader *header = wire_get_delimited(&reader, &pb__response_header__descriptor);
        if (header && header->exception && header->call_id > G_MAXINT32) {
            explain_refusal(rpc, header->exception, error);
            return NULL;
        }
        /* One reply to each call bounds both what is held here and how long a server can keep this going. */
        if (!header || !g_hash_table_remove(rpc->unanswered, GUINT_TO_POINTER(header->call_id))) {
            socket_reject_reply(rpc->socket, error);
            return NULL;
        }
        if (header->call_id == id)
            return g_steal_pointer(&frame);
        g_hash_table_insert(rpc->early, GUINT_TO_POINTER(header->call_id), g_steal_pointer(&frame));
    }
}

void *rpc_receive(Rpc *rpc, guint32 id, const ProtobufCMessageDescriptor *reply, GError **error)
{
    g_autoptr(GByteArray) frame = NULL;
    return rpc_receive_cells(rpc, id, reply, &frame, &(Bytes){}, error);
}

void *rpc_receive_cells(Rpc *rpc, guint32 id, const ProtobufCMessageDescriptor *reply, GByteArray **frame, Bytes *cells,
                        GError **error)
{
    *frame = receive_frame(rpc, id, error);
    rpc->broken |= !*frame;
    if (!*frame)
        return NULL;
    WireReader reader = {.rest = bytes_of_array(*frame)};
    pb_auto Pb__ResponseHeader *header = wire_get_delimited(&reader, &pb__response_header__descriptor);
    if (header->exception) {
        rpc_set_exception(error, header->exception->exception_class_name, header->exception->stack_trace);
        return NULL;
    }
    void *message = wire_get_delimited(&reader, reply);
    if (!message)
        socket_reject_reply(rpc->socket, error);
    *cells = reader.rest;
    return message;
}

void *rpc_call(Rpc *rpc, const RpcCall *call, GError **error)
{
    guint32 id;
    return rpc_send(rpc, call, &id, error) ? rpc_receive(rpc, id, call->reply, error) : NULL;
}
