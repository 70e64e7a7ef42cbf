/* One connection to one service of an HBase server. Calls may be pipelined. */
#pragma once

#include "hbase/names.h"
#include "net/reach.h"

typedef struct Rpc Rpc;

typedef enum {
    SERVICE_MASTER,
    SERVICE_REGISTRY,
    SERVICE_HBCK,
    SERVICE_LOCK,
    SERVICE_CLIENT,
    SERVICE_ADMIN,
    SERVICE_SCAN, /* SERVICE_CLIENT, with a cell block after each reply */
} RpcService;

typedef struct {
    const char *method;
    const void *request;
    const ProtobufCMessageDescriptor *reply;
} RpcCall;

/* The login waits for the first call. The reach must outlive the connection. */
Rpc *rpc_connect(const Reach *reach, const Address *server, RpcService service, int timeout_seconds, GError **error);
void rpc_close(Rpc *rpc);
/* False once the connection has failed, or the server has closed it. */
bool rpc_is_usable(const Rpc *rpc);
void rpc_set_timeout(Rpc *rpc, int seconds);

bool rpc_send(Rpc *rpc, const RpcCall *call, guint32 *id, GError **error);
/* Waits for one call's reply, which the caller frees. The server's exception becomes the error. */
void *rpc_receive(Rpc *rpc, guint32 id, const ProtobufCMessageDescriptor *reply, GError **error);
/* The same. `frame` gets the whole reply, for the caller to free, and `cells` the cell block within it. */
void *rpc_receive_cells(Rpc *rpc, guint32 id, const ProtobufCMessageDescriptor *reply, GByteArray **frame, Bytes *cells,
                        GError **error);

/* Sends one call, and waits for its reply. */
void *rpc_call(Rpc *rpc, const RpcCall *call, GError **error);

/* Sets the error that one of HBase's exceptions stands for. */
void rpc_set_exception(GError **error, const char *class_name, const char *text);
