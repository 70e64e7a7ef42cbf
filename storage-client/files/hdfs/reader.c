/* Reads HDFS files packet by packet, checking each, and moves to another replica when one fails. */
#include "base/crc32c.h"
#include "files/hdfs/hdfs.h"

#include <isa-l/crc.h>
#include <string.h>

enum { MAX_PACKET_SIZE = 16 << 20, MAX_HEADER_SIZE = 256, SUM_SIZE = 4 };

typedef struct {
    FileReader base;
    HdfsStore *store;
    char *path;
    Hdfs__LocatedBlocks *located;
    size_t block;     /* its index */
    guint64 position; /* in the file */
    GPtrArray *nodes; /* those of the block not yet given up on; the first is in use */

    Socket *socket;
    Hdfs__ChecksumType sum_type;
    size_t sum_span;
    guint64 next_offset; /* in the block */
} HdfsReader;

FileReader *hdfs_open(FileStore *store, const char *path, guint64 offset, GError **error)
{
    Hdfs__LocatedBlocks *located = namenode_locate((HdfsStore *)store, path, offset, error);
    if (!located)
        return NULL;
    HdfsReader *reader = g_new(HdfsReader, 1);
    *reader = (HdfsReader){
        .base = {store->driver},
        .store = (HdfsStore *)store,
        .path = g_strdup(path),
        .located = located,
        .position = offset,
    };
    return &reader->base;
}

void hdfs_close_reader(FileReader *reader)
{
    HdfsReader *self = (HdfsReader *)reader;
    g_clear_pointer(&self->socket, socket_close);
    g_clear_pointer(&self->nodes, g_ptr_array_unref);
    wire_free_message(self->located);
    g_free(self->path);
    g_free(self);
}

static bool start_block(HdfsReader *self, const Hdfs__LocatedBlock *block, GError **error)
{
    Hdfs__BaseHeader base = datanode_header(block);
    Hdfs__ClientOperationHeader header = HDFS__CLIENT_OPERATION_HEADER__INIT;
    header.base_header = &base;
    header.client_name = self->store->client_name;
    Hdfs__OpReadBlock request = HDFS__OP_READ_BLOCK__INIT;
    request.header = &header;
    request.offset = self->position - block->offset;
    request.len = block->b->num_bytes - request.offset;
    pb_auto Hdfs__BlockOpResponse *response = NULL;
    self->socket = datanode_start(self->store, self->nodes->pdata[0], block->block_token, DATANODE_READ_BLOCK, &request,
                                  &response, error);
    if (!self->socket)
        return false;

    /* The node starts at the checksum boundary before the offset. */
    const Hdfs__ReadOpChecksumInfo *info = response->read_op_checksum_info;
    if (!info || info->checksum->bytes_per_checksum == 0 || info->chunk_offset > request.offset ||
        (unsigned)info->checksum->type > HDFS__CHECKSUM_TYPE__CHECKSUM_CRC32C)
        return socket_reject_reply(self->socket, error);
    self->sum_type = info->checksum->type;
    self->sum_span = info->checksum->bytes_per_checksum;
    self->next_offset = info->chunk_offset;
    return true;
}

/* Gives the size of the packet's data, and of the checksums that come before it. */
static bool receive_header(HdfsReader *self, size_t *data_size, size_t *sums_size, GError **error)
{
    guint8 bytes[MAX_HEADER_SIZE];
    if (!socket_receive(self->socket, bytes, 6, error))
        return false;
    size_t payload = wire_get_u32(&(WireReader){.rest = {4, bytes}});
    size_t header_size = (size_t)bytes[4] << 8 | bytes[5];
    if (header_size > sizeof bytes || payload > MAX_PACKET_SIZE)
        return socket_reject_reply(self->socket, error);
    if (!socket_receive(self->socket, bytes, header_size, error))
        return false;
    pb_auto Hdfs__PacketHeader *header = wire_unpack(&hdfs__packet_header__descriptor, (Bytes){header_size, bytes});
    if (!header || header->data_len < 0 || (guint64)header->offset_in_block != self->next_offset)
        return socket_reject_reply(self->socket, error);
    *data_size = (size_t)header->data_len;
    size_t spans = (*data_size + self->sum_span - 1) / self->sum_span;
    *sums_size = self->sum_type == HDFS__CHECKSUM_TYPE__CHECKSUM_NULL ? 0 : spans * SUM_SIZE;
    return payload == 4 + *sums_size + *data_size || socket_reject_reply(self->socket, error);
}

static bool sums_match(const HdfsReader *self, Bytes data, Bytes sums)
{
    WireReader expected = {.rest = sums};
    for (size_t at = 0; expected.rest.len > 0; at += self->sum_span) {
        Bytes span = {MIN(self->sum_span, data.len - at), data.data + at};
        guint32 crc = self->sum_type == HDFS__CHECKSUM_TYPE__CHECKSUM_CRC32C ? crc32c_extend(0, span)
                                                                             : crc32_gzip_refl(0, span.data, span.len);
        if (crc != wire_get_u32(&expected))
            return false;
    }
    return true;
}

static Bytes grow(GByteArray *array, size_t size)
{
    guint start = array->len;
    g_byte_array_set_size(array, start + (guint)size);
    return size ? (Bytes){size, array->data + start} : (Bytes){};
}

static bool receive_packet(HdfsReader *self, const Hdfs__LocatedBlock *block, FileChunk *chunk, GError **error)
{
    size_t data_size = 0;
    size_t sums_size = 0;
    if (!receive_header(self, &data_size, &sums_size, error))
        return false;
    if (data_size == 0 || self->next_offset + data_size > block->b->num_bytes)
        return socket_reject_reply(self->socket, error);
    Bytes sums = grow(chunk->sums, sums_size);
    Bytes data = grow(chunk->data, data_size);
    if (!socket_receive(self->socket, sums.data, sums.len, error) ||
        !socket_receive(self->socket, data.data, data.len, error))
        return false;
    if (!sums_match(self, data, sums))
        return fail(error, ERROR_CORRUPT, "The copy of %s on %s is damaged.", self->path, socket_peer(self->socket));
    self->next_offset += data_size;
    return true;
}

/* Reading the closing packet and confirming it lets the node serve another block on this connection. */
static void end_block(HdfsReader *self)
{
    g_autoptr(GError) ignored = NULL;
    g_autoptr(GByteArray) out = g_byte_array_new();
    Hdfs__ClientReadStatus status = HDFS__CLIENT_READ_STATUS__INIT;
    status.status = HDFS__STATUS__CHECKSUM_OK;
    wire_put_delimited(out, &status);
    size_t data_size = 0;
    size_t sums_size = 0;
    if (receive_header(self, &data_size, &sums_size, &ignored) && data_size == 0 &&
        socket_send(self->socket, bytes_of_array(out), &ignored))
        datanode_keep(self->store, self->nodes->pdata[0], g_steal_pointer(&self->socket));
    g_clear_pointer(&self->socket, socket_close);
    g_clear_pointer(&self->nodes, g_ptr_array_unref);
    self->block++;
}

static bool read_from_node(HdfsReader *self, const Hdfs__LocatedBlock *block, size_t size, FileChunk *chunk,
                           GError **error)
{
    if (!self->socket && !start_block(self, block, error))
        return false;
    size_t unwanted = self->position - block->offset - self->next_offset;
    while (chunk->data->len < unwanted + size && self->next_offset < block->b->num_bytes) {
        if (!receive_packet(self, block, chunk, error))
            return false;
    }
    if (unwanted > 0)
        g_byte_array_remove_range(chunk->data, 0, (guint)unwanted);
    if (unwanted > 0 || self->sum_type != HDFS__CHECKSUM_TYPE__CHECKSUM_CRC32C || self->sum_span != FILE_SUM_SPAN)
        g_byte_array_set_size(chunk->sums, 0);
    self->position += chunk->data->len;
    if (self->next_offset == block->b->num_bytes)
        end_block(self);
    return true;
}

/* NULL at the end of the file. */
static const Hdfs__LocatedBlock *find_block(HdfsReader *self)
{
    for (; self->block < self->located->n_blocks; self->block++) {
        const Hdfs__LocatedBlock *block = self->located->blocks[self->block];
        if (self->position < block->offset + block->b->num_bytes)
            return block;
    }
    return NULL;
}

/* The tokens for all blocks are issued when the file is opened, and may expire before their turn comes. The path must
 * still lead to the same block. */
static bool renew_tokens(HdfsReader *self, GError **error)
{
    g_clear_error(error);
    const Hdfs__ExtendedBlock *expected = find_block(self)->b;
    pb_auto Hdfs__LocatedBlocks *fresh = namenode_locate(self->store, self->path, self->position, error);
    if (!fresh && !error_is(*error, ERROR_NOT_FOUND))
        return false;
    if (!fresh || fresh->n_blocks == 0 || fresh->blocks[0]->b->block_id != expected->block_id)
        return fail(error, ERROR_BUSY, "%s was moved or replaced while it was being read.", self->path);
    g_clear_pointer(&self->nodes, g_ptr_array_unref);
    wire_free_message(self->located);
    self->located = g_steal_pointer(&fresh);
    self->block = 0;
    return true;
}

/* Fails if that was the block's last node. */
static bool give_up_node(HdfsReader *self, GError **error)
{
    if (error_is(*error, ERROR_INTERRUPTED))
        return false;
    if (!error_is(*error, ERROR_CORRUPT))
        datanode_mark_failed(self->store, self->nodes->pdata[0]);
    g_ptr_array_remove_index(self->nodes, 0);
    if (self->nodes->len == 0) {
        g_clear_pointer(&self->nodes, g_ptr_array_unref);
        return false;
    }
    g_clear_error(error);
    return true;
}

bool hdfs_read(FileReader *reader, size_t size, FileChunk *chunk, GError **error)
{
    HdfsReader *self = (HdfsReader *)reader;
    bool has_renewed = false;
    for (const Hdfs__LocatedBlock *block; (block = find_block(self));) {
        if (!self->nodes)
            self->nodes = datanode_rank(self->store, block);
        if (read_from_node(self, block, size, chunk, error))
            return true;
        g_clear_pointer(&self->socket, socket_close);
        bool renews = !has_renewed && error_is(*error, ERROR_MOVED);
        has_renewed |= renews;
        if (!(renews ? renew_tokens(self, error) : give_up_node(self, error)))
            return false;
        g_byte_array_set_size(chunk->data, 0);
        g_byte_array_set_size(chunk->sums, 0);
    }
    return true;
}
