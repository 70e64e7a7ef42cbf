/* Calls to whichever NameNode is active. */
#include "files/hdfs/ipc.h"

typedef struct {
    HdfsStore *store;
    IpcCall call;
    void *reply;
} Calling;

/* A repeat keeps its call id, by which a NameNode knows not to act twice, even on what its predecessor did. */
static bool attempt_call(void *context, guint index, GError **error)
{
    Calling *calling = context;
    HdfsStore *store = calling->store;
    GAsyncQueue *idle = store->idle->pdata[index];
    Socket *socket;
    while ((socket = g_async_queue_try_pop(idle)) && socket_has_ended(socket))
        socket_close(socket);
    calling->reply = ipc_call(store, namenodes_address(&store->namenodes, index), &socket, &calling->call, error);
    calling->call.attempt++;
    if (socket)
        g_async_queue_push(idle, socket);
    return calling->reply != NULL;
}

void *namenode_call(HdfsStore *store, const char *method, const void *request, const ProtobufCMessageDescriptor *reply,
                    GError **error)
{
    Calling calling = {store, {method, request, reply, g_atomic_int_add(&store->next_call_id, 1) & G_MAXINT}};
    namenodes_try(&store->namenodes, store->base.timeout_seconds, attempt_call, &calling, error);
    return calling.reply;
}

bool namenode_do(HdfsStore *store, const char *method, const void *request, GError **error)
{
    const ProtobufCMessageDescriptor *no_fields = &hdfs__get_fs_status_request__descriptor;
    pb_auto void *reply = namenode_call(store, method, request, no_fields, error);
    return reply != NULL;
}

bool namenode_defaults(HdfsStore *store, guint64 *block_size, guint32 *replication, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    if (!store->block_size) {
        Hdfs__GetServerDefaultsRequest request = HDFS__GET_SERVER_DEFAULTS_REQUEST__INIT;
        pb_auto Hdfs__GetServerDefaultsResponse *reply =
            namenode_call(store, "getServerDefaults", &request, &hdfs__get_server_defaults_response__descriptor, error);
        if (!reply)
            return false;
        store->block_size = MAX(reply->server_defaults->block_size / FILE_SUM_SPAN, 1) * FILE_SUM_SPAN;
        store->replication = MAX(reply->server_defaults->replication, 1);
    }
    *block_size = store->block_size;
    *replication = store->replication;
    return true;
}

static bool covers(const Hdfs__LocatedBlocks *located, guint64 offset)
{
    for (size_t i = 0; i < located->n_blocks; i++) {
        const Hdfs__LocatedBlock *block = located->blocks[i];
        guint64 end = block->offset + block->b->num_bytes;
        if (block->offset > offset || end < offset || (i > 0 && block->offset != offset))
            return false;
        offset = end;
    }
    return offset >= located->file_length;
}

Hdfs__LocatedBlocks *namenode_list_blocks(HdfsStore *store, const char *path, guint64 offset, GError **error)
{
    Hdfs__GetBlockLocationsRequest request = HDFS__GET_BLOCK_LOCATIONS_REQUEST__INIT;
    request.src = (char *)path;
    request.offset = offset;
    request.length = G_MAXINT64 / 2;
    pb_auto Hdfs__GetBlockLocationsResponse *reply =
        namenode_call(store, "getBlockLocations", &request, &hdfs__get_block_locations_response__descriptor, error);
    if (!reply)
        return NULL;
    const Hdfs__LocatedBlocks *located = reply->locations;
    if (!located)
        return fail_null(error, ERROR_NOT_FOUND, "%s does not exist.", path);
    if (located->under_construction)
        return fail_null(error, ERROR_BUSY, "%s is still being written.", path);
    if (!covers(located, offset))
        return fail_null(error, ERROR_CORRUPT, "The NameNode's list of blocks for %s has gaps.", path);
    for (size_t i = 0; i < located->n_blocks; i++) {
        if (located->blocks[i]->corrupt || located->blocks[i]->n_locs == 0)
            return fail_null(error, ERROR_CORRUPT, "No live DataNode holds a good copy of a block of %s.", path);
    }
    return g_steal_pointer(&reply->locations);
}

Hdfs__LocatedBlocks *namenode_locate(HdfsStore *store, const char *path, guint64 offset, GError **error)
{
    pb_auto Hdfs__LocatedBlocks *located = namenode_list_blocks(store, path, offset, error);
    return located && namenode_check_plain(path, located->ec_policy, located->file_encryption_info, error)
               ? g_steal_pointer(&located)
               : NULL;
}
