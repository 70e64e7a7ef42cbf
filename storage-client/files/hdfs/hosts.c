/* Which hosts hold a file's blocks, and how to ask for one. */
#include "files/hdfs/hdfs.h"

bool hdfs_locate(FileStore *store, const char *path, FileHostVisitor visit, void *context, guint64 *size,
                 GError **error)
{
    pb_auto Hdfs__LocatedBlocks *located = namenode_list_blocks((HdfsStore *)store, path, 0, error);
    if (!located)
        return false;
    /* An erasure-coded file is local to no host, wherever its region goes, and so counts for nothing. */
    for (size_t i = 0; !located->ec_policy && i < located->n_blocks; i++) {
        const Hdfs__LocatedBlock *block = located->blocks[i];
        for (size_t j = 0; j < block->n_locs; j++) {
            g_autofree char *host = g_ascii_strdown(block->locs[j]->id->host_name, -1);
            visit(context, host, block->b->num_bytes);
        }
    }
    *size = located->ec_policy ? 0 : located->file_length;
    return true;
}

/* Some NameNodes tell only their superuser, and then the table is empty. */
static GHashTable *list_nodes(HdfsStore *store)
{
    g_autoptr(GError) ignored = NULL;
    Hdfs__GetDatanodeReportRequest request = HDFS__GET_DATANODE_REPORT_REQUEST__INIT;
    pb_auto Hdfs__GetDatanodeReportResponse *reply =
        namenode_call(store, "getDatanodeReport", &request, &hdfs__get_datanode_report_response__descriptor, &ignored);
    GHashTable *nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; reply && i < reply->n_di; i++) {
        const Hdfs__DatanodeID *id = reply->di[i]->id;
        g_hash_table_insert(nodes, g_ascii_strdown(id->host_name, -1),
                            g_strdup_printf("%s:%u", id->ip_addr, id->xfer_port));
    }
    return nodes;
}

/* The NameNode finds a DataNode by its host too, as long as that name resolves to the address that it reported. */
char *hdfs_name_node_on(HdfsStore *store, const char *host)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->lock);
    if (!store->nodes_by_host)
        store->nodes_by_host = list_nodes(store);
    return g_strdup(g_hash_table_size(store->nodes_by_host) ? g_hash_table_lookup(store->nodes_by_host, host) : host);
}
