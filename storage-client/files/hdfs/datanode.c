/* Connections to DataNodes, and which of them to avoid. */
#include "base/text.h"
#include "files/hdfs/login.h"

enum { TRANSFER_VERSION = 28, MAX_IDLE_SOCKETS = 64 };

static const gint64 FAILURE_MEMORY = 10 * G_TIME_SPAN_MINUTE;

typedef struct {
    gint64 time;
    GByteArray *packed; /* its DatanodeInfo */
} FailedNode;

static void free_failed_node(void *data)
{
    FailedNode *failed = data;
    g_byte_array_unref(failed->packed);
    g_free(failed);
}

static void free_sockets(void *queue)
{
    g_queue_free_full(queue, (GDestroyNotify)socket_close);
}

void datanode_state_init(HdfsStore *store)
{
    store->failed_nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_failed_node);
    store->idle_to_nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_sockets);
}

void datanode_state_clear(HdfsStore *store)
{
    g_hash_table_unref(store->failed_nodes);
    g_hash_table_unref(store->idle_to_nodes);
    wire_free_message(store->transfer_key);
}

static char *key_of(const Hdfs__DatanodeInfo *node)
{
    return g_strdup_printf("%s:%u", node->id->ip_addr, node->id->xfer_port);
}

bool datanode_is_at(const Hdfs__DatanodeInfo *node, const char *address)
{
    g_autofree char *key = key_of(node);
    return text_equal(key, address);
}

Hdfs__BaseHeader datanode_header(const Hdfs__LocatedBlock *block)
{
    Hdfs__BaseHeader header = HDFS__BASE_HEADER__INIT;
    header.block = block->b;
    header.token = block->block_token;
    return header;
}

void datanode_keep(HdfsStore *store, const Hdfs__DatanodeInfo *node, Socket *socket)
{
    g_autofree char *key = key_of(node);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    if (g_hash_table_size(store->idle_to_nodes) >= MAX_IDLE_SOCKETS)
        g_hash_table_remove_all(store->idle_to_nodes);
    if (!g_hash_table_contains(store->idle_to_nodes, key))
        g_hash_table_insert(store->idle_to_nodes, g_strdup(key), g_queue_new());
    g_queue_push_head(g_hash_table_lookup(store->idle_to_nodes, key), socket);
}

static Socket *take_idle(HdfsStore *store, const Hdfs__DatanodeInfo *node)
{
    g_autofree char *key = key_of(node);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    GQueue *queue = g_hash_table_lookup(store->idle_to_nodes, key);
    return queue ? g_queue_pop_head(queue) : NULL;
}

static Hdfs__BlockOpResponse *exchange(Socket *socket, DatanodeOperation operation, const void *request, GError **error)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    g_byte_array_append(out, (guint8[]){0, TRANSFER_VERSION, (guint8)operation}, 3);
    wire_put_delimited(out, request);
    if (!socket_send(socket, bytes_of_array(out), error))
        return NULL;
    return socket_receive_delimited(socket, &hdfs__block_op_response__descriptor, error);
}

Socket *datanode_start(HdfsStore *store, const Hdfs__DatanodeInfo *node, const Hdfs__Token *token,
                       DatanodeOperation operation, const void *request, Hdfs__BlockOpResponse **response,
                       GError **error)
{
    /* A node closes idle connections after a few seconds. Only a read can be repeated on finding that out. */
    g_autoptr(Socket) socket = operation == DATANODE_WRITE_BLOCK ? NULL : take_idle(store, node);
    *response = socket ? exchange(socket, operation, request, error) : NULL;
    if (!*response) {
        g_clear_error(error);
        g_clear_pointer(&socket, socket_close);
        socket = datanode_dial(store, node, token, error);
        *response = socket ? exchange(socket, operation, request, error) : NULL;
    }
    if (!*response)
        return NULL;
    if ((*response)->status == HDFS__STATUS__ERROR_ACCESS_TOKEN)
        return datanode_refuse_token(socket, error);
    if ((*response)->status != HDFS__STATUS__SUCCESS)
        return fail_null(error, ERROR_BUSY, "Refused by %s: %.300s", socket_peer(socket),
                         (*response)->message ? (*response)->message : "no reason given");
    return g_steal_pointer(&socket);
}

void datanode_mark_failed(HdfsStore *store, const Hdfs__DatanodeInfo *node)
{
    FailedNode *failed = g_new(FailedNode, 1);
    *failed = (FailedNode){g_get_monotonic_time(), g_byte_array_new()};
    wire_put_message(failed->packed, node);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_hash_table_insert(store->failed_nodes, key_of(node), failed);
}

void datanode_forget_failures(HdfsStore *store)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    g_hash_table_remove_all(store->failed_nodes);
}

static bool is_recent(const FailedNode *failed)
{
    return failed && g_get_monotonic_time() - failed->time < FAILURE_MEMORY;
}

GPtrArray *datanode_list_failed(HdfsStore *store)
{
    GPtrArray *nodes = g_ptr_array_new_with_free_func(wire_free_message);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, store->failed_nodes);
    for (FailedNode *failed; g_hash_table_iter_next(&iterator, NULL, (void **)&failed);) {
        if (is_recent(failed))
            g_ptr_array_add(nodes, wire_unpack(&hdfs__datanode_info__descriptor, bytes_of_array(failed->packed)));
    }
    return nodes;
}

GPtrArray *datanode_rank(HdfsStore *store, const Hdfs__LocatedBlock *block)
{
    GPtrArray *nodes = g_ptr_array_new();
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    int healthy = 0;
    for (size_t i = 0; i < block->n_locs; i++) {
        g_autofree char *key = key_of(block->locs[i]);
        g_ptr_array_insert(nodes, is_recent(g_hash_table_lookup(store->failed_nodes, key)) ? -1 : healthy++,
                           block->locs[i]);
    }
    return nodes;
}
