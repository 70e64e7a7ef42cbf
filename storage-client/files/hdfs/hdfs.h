/* What the parts of the native HDFS driver share. */
#pragma once

#include "files/driver.h"
#include "files/hdfs/hdfs.pb-c.h"
#include "files/namenodes.h"

typedef struct {
    FileStore base;
    NameNodes namenodes;
    char *user;
    char *client_name; /* holds the leases on the files being written */
    guint8 client_id[16];
    int next_call_id;
    GPtrArray *idle; /* for each NameNode, a GAsyncQueue of Socket */

    GMutex detour_lock;
    FileStore *detour;            /* WebHDFS; NULL until it is needed */
    _Atomic bool only_replicates; /* since there is no detour for erasure-coded files */

    GMutex lock; /* for what follows */
    guint64 block_size;
    guint32 replication;
    gint64 lease_renewed;
    GHashTable *failed_nodes;  /* "ip:port" to FailedNode */
    GHashTable *idle_to_nodes; /* "ip:port" to a GQueue of Socket */
    GHashTable *nodes_by_host; /* to "ip:port"; NULL until it is needed */
    bool knows_encryption;
    struct Hdfs__DataEncryptionKey *transfer_key; /* NULL unless dfs.encrypt.data.transfer is on */
} HdfsStore;

/* namenode.c */

/* Makes a call to the active NameNode, waiting while there is none. The caller frees the reply. */
void *namenode_call(HdfsStore *store, const char *method, const void *request, const ProtobufCMessageDescriptor *reply,
                    GError **error);
/* For calls whose reply says nothing. */
bool namenode_do(HdfsStore *store, const char *method, const void *request, GError **error);
bool namenode_defaults(HdfsStore *store, guint64 *block_size, guint32 *replication, GError **error);
/* The blocks of a finished file, from the offset on. They cover it with no gap, and each has a replica. */
Hdfs__LocatedBlocks *namenode_list_blocks(HdfsStore *store, const char *path, guint64 offset, GError **error);
/* The same, for a plainly replicated file only. */
Hdfs__LocatedBlocks *namenode_locate(HdfsStore *store, const char *path, guint64 offset, GError **error);

/* detour.c */

/* Refuses a file whose blocks are not its contents, with an error that the functions below know. */
bool namenode_check_plain(const char *path, const Hdfs__ErasureCodingPolicy *coding,
                          const Hdfs__FileEncryptionInfo *encryption, GError **error);
/* These take the native route where it can serve, and otherwise WebHDFS. */
FileReader *detour_open(FileStore *store, const char *path, guint64 offset, GError **error);
FileWriter *detour_create(FileStore *store, const char *path, unsigned mode, GError **error);
FileWriter *detour_append(FileStore *store, const char *path, GError **error);
bool detour_checksum(FileStore *store, const char *path, guint32 *crc, bool *known, GError **error);

/* datanode.c */

typedef enum { DATANODE_WRITE_BLOCK = 80, DATANODE_READ_BLOCK = 81, DATANODE_BLOCK_CHECKSUM = 85 } DatanodeOperation;

void datanode_state_init(HdfsStore *store);
void datanode_state_clear(HdfsStore *store);

/* Sends an operation and reads its response into *response, which the caller frees even on failure.
 * ERROR_MOVED means that the node refused the block's token, of which the NameNode may have a newer one. */
Socket *datanode_start(HdfsStore *store, const Hdfs__DatanodeInfo *node, const Hdfs__Token *token,
                       DatanodeOperation operation, const void *request, Hdfs__BlockOpResponse **response,
                       GError **error);
/* Takes a connection whose operation has ended cleanly, for the next one. */
void datanode_keep(HdfsStore *store, const Hdfs__DatanodeInfo *node, Socket *socket);

/* Nodes that have failed lately are read from last, and not written to. */
void datanode_mark_failed(HdfsStore *store, const Hdfs__DatanodeInfo *node);
void datanode_forget_failures(HdfsStore *store);
/* Copies of the failed nodes, as Hdfs__DatanodeInfo. */
GPtrArray *datanode_list_failed(HdfsStore *store);
/* The block's own nodes, in the order to try them. */
GPtrArray *datanode_rank(HdfsStore *store, const Hdfs__LocatedBlock *block);
bool datanode_is_at(const Hdfs__DatanodeInfo *node, const char *address);

Hdfs__BaseHeader datanode_header(const Hdfs__LocatedBlock *block);

/* hosts.c */

bool hdfs_locate(FileStore *store, const char *path, FileHostVisitor visit, void *context, guint64 *size,
                 GError **error);
/* What to call the host's DataNode when asking for a block there, or NULL if it has none. */
char *hdfs_name_node_on(HdfsStore *store, const char *host);

/* reader.c */

FileReader *hdfs_open(FileStore *store, const char *path, guint64 offset, GError **error);
bool hdfs_read(FileReader *reader, size_t size, FileChunk *chunk, GError **error);
void hdfs_close_reader(FileReader *reader);

/* checksum.c */

bool hdfs_checksum(FileStore *store, const char *path, guint32 *crc, bool *known, GError **error);

/* writer.c */

/* For a file that the NameNode has just made. */
FileWriter *hdfs_begin_file(FileStore *store, const char *path, const Hdfs__HdfsFileStatus *status, GError **error);
bool hdfs_settle(FileStore *store, const char *path, GError **error);
FileWriter *hdfs_append(FileStore *store, const char *path, GError **error);
void hdfs_prefer_host(FileWriter *writer, const char *host);
bool hdfs_write(FileWriter *writer, const FileChunk *chunk, GError **error);
bool hdfs_finish(FileWriter *writer, GError **error);
void hdfs_close_writer(FileWriter *writer);
