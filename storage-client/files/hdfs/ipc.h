/* Hadoop RPC: one attempt at one call, to one NameNode. */
#pragma once

#include "files/hdfs/hdfs.h"

typedef struct {
    const char *method;
    const void *request;
    const ProtobufCMessageDescriptor *reply;
    int id, attempt;
} IpcCall;

/* Uses *connection, or dials if that is NULL. Leaves there a connection that can take another call, or NULL.
 * The caller frees the reply. */
void *ipc_call(HdfsStore *store, const Address *server, Socket **connection, const IpcCall *call, GError **error);
