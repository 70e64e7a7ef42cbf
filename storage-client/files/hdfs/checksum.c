/* A file's CRC32C, composed from the checksums that DataNodes keep beside its blocks. */
#include "base/crc32c.h"
#include "files/hdfs/hdfs.h"

static bool ask_node(HdfsStore *store, const Hdfs__LocatedBlock *block, const Hdfs__DatanodeInfo *node, guint32 *crc,
                     bool *known, GError **error)
{
    Hdfs__BaseHeader header = datanode_header(block);
    Hdfs__BlockChecksumOptions options = HDFS__BLOCK_CHECKSUM_OPTIONS__INIT;
    options.has_block_checksum_type = true;
    options.block_checksum_type = HDFS__BLOCK_CHECKSUM_OPTIONS__TYPE__COMPOSITE_CRC;
    Hdfs__OpBlockChecksum request = HDFS__OP_BLOCK_CHECKSUM__INIT;
    request.header = &header;
    request.block_checksum_options = &options;
    pb_auto Hdfs__BlockOpResponse *response = NULL;
    Socket *socket =
        datanode_start(store, node, block->block_token, DATANODE_BLOCK_CHECKSUM, &request, &response, error);
    if (!socket)
        return false;
    datanode_keep(store, node, socket);

    /* A node older than Hadoop 3.1 answers with an MD5. */
    const Hdfs__OpBlockChecksumResponse *sum = response->checksum_response;
    *known = sum && sum->crc_type == HDFS__CHECKSUM_TYPE__CHECKSUM_CRC32C && sum->block_checksum.len == 4;
    if (*known)
        *crc = crc32c_join(*crc, wire_get_u32(&(WireReader){.rest = sum->block_checksum}), block->b->num_bytes);
    return true;
}

static bool add_block(HdfsStore *store, const Hdfs__LocatedBlock *block, guint32 *crc, bool *known, GError **error)
{
    g_autoptr(GPtrArray) nodes = datanode_rank(store, block);
    for (guint i = 0; i < nodes->len && !error_is(*error, ERROR_INTERRUPTED); i++) {
        g_clear_error(error);
        if (ask_node(store, block, nodes->pdata[i], crc, known, error))
            return true;
        if (!error_is(*error, ERROR_INTERRUPTED))
            datanode_mark_failed(store, nodes->pdata[i]);
    }
    return false;
}

bool hdfs_checksum(FileStore *store, const char *path, guint32 *crc, bool *known, GError **error)
{
    pb_auto Hdfs__LocatedBlocks *located = namenode_locate((HdfsStore *)store, path, 0, error);
    *crc = 0;
    for (size_t i = 0; located && *known && i < located->n_blocks; i++) {
        const Hdfs__LocatedBlock *block = located->blocks[i];
        if (block->b->num_bytes > 0 && !add_block((HdfsStore *)store, block, crc, known, error))
            return false;
    }
    return located != NULL;
}
