#include "files/hdfs/pipeline.h"

enum { MAX_UNACKNOWLEDGED = 64, HEARTBEAT_SEQUENCE = -1 };

struct Pipeline {
    HdfsStore *store;
    Hdfs__LocatedBlock *block;
    Socket *socket;
    gint64 sent, acknowledged; /* packets */
};

static bool blame(Pipeline *pipeline, size_t node, const GError *error)
{
    if (!error_is(error, ERROR_INTERRUPTED))
        datanode_mark_failed(pipeline->store, pipeline->block->locs[node]);
    return false;
}

static bool connect_nodes(Pipeline *self, GError **error)
{
    const Hdfs__LocatedBlock *block = self->block;
    Hdfs__BaseHeader base = datanode_header(block);
    Hdfs__ClientOperationHeader header = HDFS__CLIENT_OPERATION_HEADER__INIT;
    header.base_header = &base;
    header.client_name = self->store->client_name;
    Hdfs__Checksum checksum = HDFS__CHECKSUM__INIT;
    checksum.type = HDFS__CHECKSUM_TYPE__CHECKSUM_CRC32C;
    checksum.bytes_per_checksum = FILE_SUM_SPAN;
    Hdfs__OpWriteBlock request = HDFS__OP_WRITE_BLOCK__INIT;
    request.header = &header;
    request.requested_checksum = &checksum;
    request.pipeline_size = (guint32)block->n_locs;
    request.n_targets = block->n_locs - 1;
    request.targets = block->locs + 1;
    if (block->n_storage_types == block->n_locs) {
        request.has_storage_type = true;
        request.storage_type = block->storage_types[0];
        request.n_target_storage_types = request.n_targets;
        request.target_storage_types = block->storage_types + 1;
    }
    if (block->n_storage_ids == block->n_locs) {
        request.storage_id = block->storage_ids[0];
        request.n_target_storage_ids = request.n_targets;
        request.target_storage_ids = block->storage_ids + 1;
    }
    pb_auto Hdfs__BlockOpResponse *response = NULL;
    self->socket = datanode_start(self->store, block->locs[0], block->block_token, DATANODE_WRITE_BLOCK, &request,
                                  &response, error);
    if (self->socket)
        return true;
    size_t bad = block->n_locs - 1;
    while (bad > 0 && !(response && datanode_is_at(block->locs[bad], response->first_bad_link)))
        bad--;
    return blame(self, bad, *error);
}

Pipeline *pipeline_open(HdfsStore *store, Hdfs__LocatedBlock *block, GError **error)
{
    if (block->n_locs == 0)
        return fail_null(error, ERROR_BUSY, "The NameNode offered no DataNode for a new block.");
    g_autofree Pipeline *pipeline = g_new(Pipeline, 1);
    *pipeline = (Pipeline){.store = store, .block = block};
    block->b->has_num_bytes = true;
    block->b->num_bytes = 0;
    return connect_nodes(pipeline, error) ? g_steal_pointer(&pipeline) : NULL;
}

void pipeline_close(Pipeline *pipeline)
{
    socket_close(pipeline->socket);
    g_free(pipeline);
}

static bool receive_acknowledgement(Pipeline *self, GError **error)
{
    pb_auto Hdfs__PipelineAck *ack = socket_receive_delimited(self->socket, &hdfs__pipeline_ack__descriptor, error);
    if (!ack)
        return blame(self, 0, *error);
    for (size_t node = MIN(ack->n_reply, self->block->n_locs); node-- > 0;) {
        if (ack->reply[node] == HDFS__STATUS__SUCCESS)
            continue;
        const Hdfs__DatanodeID *id = self->block->locs[node]->id;
        error_set(error, ERROR_LOST, "The DataNode at %s:%u failed to store a packet (%s).", id->ip_addr, id->xfer_port,
                  wire_enum_name(&hdfs__status__descriptor, (int)ack->reply[node]));
        return blame(self, node, *error);
    }
    if (ack->seqno == HEARTBEAT_SEQUENCE)
        return true;
    if (ack->seqno != self->acknowledged || ack->n_reply != self->block->n_locs)
        return socket_reject_reply(self->socket, error);
    self->acknowledged++;
    return true;
}

static bool await_acknowledgements(Pipeline *self, gint64 outstanding, GError **error)
{
    while (self->sent - self->acknowledged > outstanding) {
        if (!receive_acknowledgement(self, error))
            return false;
    }
    return true;
}

/* A packet with no data ends the block. */
bool pipeline_send(Pipeline *pipeline, Bytes data, Bytes sums, GError **error)
{
    Hdfs__PacketHeader header = HDFS__PACKET_HEADER__INIT;
    header.offset_in_block = (gint64)pipeline->block->b->num_bytes;
    header.seqno = pipeline->sent;
    header.last_packet_in_block = data.len == 0;
    header.data_len = (gint32)data.len;
    g_autoptr(GByteArray) head = g_byte_array_new();
    wire_put_u32(head, (guint32)(4 + sums.len + data.len));
    g_byte_array_append(head, (guint8[]){0, (guint8)hdfs__packet_header__get_packed_size(&header)}, 2);
    wire_put_message(head, &header);
    if (!socket_send_parts(pipeline->socket, (Bytes[]){bytes_of_array(head), sums, data}, 3, error)) {
        /* An acknowledgement that is already here names the node at fault. */
        if (socket_has_ended(pipeline->socket) && !await_acknowledgements(pipeline, 0, error))
            return false;
        return blame(pipeline, 0, *error);
    }
    pipeline->sent++;
    pipeline->block->b->num_bytes += data.len;
    return await_acknowledgements(pipeline, MAX_UNACKNOWLEDGED, error);
}

bool pipeline_finish(Pipeline *pipeline, GError **error)
{
    return pipeline_send(pipeline, (Bytes){}, (Bytes){}, error) && await_acknowledgements(pipeline, 0, error);
}
