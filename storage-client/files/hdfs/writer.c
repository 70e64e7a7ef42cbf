/* Writes HDFS files: cuts the bytes into blocks, and keeps the NameNode informed. A broken pipeline is not
 * repaired here; the caller settles the file and appends to it. */
#include "base/crc32c.h"
#include "base/retry.h"
#include "files/hdfs/pipeline.h"

#include <string.h>

enum { SUM_SIZE = 4, BLOCK_ATTEMPTS = 4 };

/* The NameNode lets another client take a file over after 60 s. */
static const gint64 LEASE_INTERVAL = 15 * G_TIME_SPAN_SECOND;

typedef struct {
    FileWriter base;
    HdfsStore *store;
    char *path;
    char *favoured; /* a DataNode, or NULL */
    guint64 file_id, block_size;
    Hdfs__LocatedBlock *block; /* the last one, open or not */
    Pipeline *pipeline;
    FileChunk held; /* bytes that are yet to get their checksums; between calls, less than one span */
} HdfsWriter;

static FileWriter *new_writer(FileStore *store, const char *path, const Hdfs__HdfsFileStatus *status,
                              Hdfs__LocatedBlock **last, GError **error)
{
    if (!namenode_check_plain(path, status->ec_policy, status->file_encryption_info, error))
        return NULL;
    if (status->blocksize == 0 || status->blocksize % FILE_SUM_SPAN)
        return fail_null(error, ERROR_FAILED, "%s has a block size that is no multiple of %d.", path, FILE_SUM_SPAN);
    HdfsWriter *writer = g_new(HdfsWriter, 1);
    *writer = (HdfsWriter){
        .base = {store->driver},
        .store = (HdfsStore *)store,
        .path = g_strdup(path),
        .file_id = status->file_id,
        .block_size = status->blocksize,
        .block = last ? g_steal_pointer(last) : NULL,
        .held = file_chunk_new(),
    };
    return &writer->base;
}

void hdfs_close_writer(FileWriter *writer)
{
    HdfsWriter *self = (HdfsWriter *)writer;
    g_clear_pointer(&self->pipeline, pipeline_close);
    wire_free_message(self->block);
    file_chunk_clear(&self->held);
    g_free(self->favoured);
    g_free(self->path);
    g_free(self);
}

FileWriter *hdfs_begin_file(FileStore *store, const char *path, const Hdfs__HdfsFileStatus *status, GError **error)
{
    return new_writer(store, path, status, NULL, error);
}

bool hdfs_settle(FileStore *store, const char *path, GError **error)
{
    HdfsStore *self = (HdfsStore *)store;
    Hdfs__RecoverLeaseRequest recover = HDFS__RECOVER_LEASE_REQUEST__INIT;
    recover.src = (char *)path;
    recover.client_name = self->client_name;
    if (!namenode_do(self, "recoverLease", &recover, error))
        return false;
    /* Asking for recovery again would start it over, so only watch it. */
    Hdfs__IsFileClosedRequest request = HDFS__IS_FILE_CLOSED_REQUEST__INIT;
    request.src = (char *)path;
    for (Retry retry = retry_within(store->timeout_seconds); !retry_expired(&retry);) {
        pb_auto Hdfs__IsFileClosedResponse *reply =
            namenode_call(self, "isFileClosed", &request, &hdfs__is_file_closed_response__descriptor, error);
        if (!reply || reply->result || !retry_pause(&retry, error))
            return !*error;
    }
    return fail(error, ERROR_CORRUPT, "HDFS could not recover the last block of %s.", path);
}

/* Starting a new block spares reopening the last one, which may lie on a node that has failed. */
FileWriter *hdfs_append(FileStore *store, const char *path, GError **error)
{
    HdfsStore *self = (HdfsStore *)store;
    pb_auto Hdfs__LocatedBlocks *located = namenode_locate(self, path, 0, error);
    if (!located)
        return NULL;
    Hdfs__AppendRequest request = HDFS__APPEND_REQUEST__INIT;
    request.src = (char *)path;
    request.client_name = self->client_name;
    request.flag = HDFS__CREATE_FLAG__APPEND | HDFS__CREATE_FLAG__NEW_BLOCK;
    pb_auto Hdfs__AppendResponse *reply =
        namenode_call(self, "append", &request, &hdfs__append_response__descriptor, error);
    if (!reply)
        return NULL;
    return new_writer(store, path, reply->stat, located->n_blocks ? &located->blocks[located->n_blocks - 1] : NULL,
                      error);
}

void hdfs_prefer_host(FileWriter *writer, const char *host)
{
    HdfsWriter *self = (HdfsWriter *)writer;
    g_free(self->favoured);
    self->favoured = hdfs_name_node_on(self->store, host);
}

/* The NameNode uses one message both for full disks and for DataNodes that are away. */
static void explain_no_nodes(HdfsWriter *self, bool excluded_some, GError **error)
{
    if (!strstr((*error)->message, "minReplication"))
        return;
    g_autoptr(GError) ignored = NULL;
    guint64 space = G_MAXUINT64;
    file_store_free_space(&self->store->base, &space, &ignored);
    if (excluded_some)
        datanode_forget_failures(self->store);
    if (!excluded_some && space < self->block_size * BLOCK_ATTEMPTS)
        error_set(error, ERROR_NO_SPACE, "Cannot write %s: HDFS has no space left.", self->path);
    else
        error_set(error, ERROR_BUSY, "Cannot write %s: no DataNode takes a new block.", self->path);
}

static Hdfs__LocatedBlock *add_block(HdfsWriter *self, GError **error)
{
    g_autoptr(GPtrArray) failed = datanode_list_failed(self->store);
    Hdfs__AddBlockRequest request = HDFS__ADD_BLOCK_REQUEST__INIT;
    request.src = self->path;
    request.client_name = self->store->client_name;
    request.file_id = self->file_id;
    request.previous = self->block ? self->block->b : NULL;
    request.n_favored_nodes = self->favoured != NULL;
    request.favored_nodes = &self->favoured;
    request.n_exclude_nodes = failed->len;
    request.exclude_nodes = (Hdfs__DatanodeInfo **)failed->pdata;
    pb_auto Hdfs__AddBlockResponse *reply =
        namenode_call(self->store, "addBlock", &request, &hdfs__add_block_response__descriptor, error);
    if (!reply)
        explain_no_nodes(self, failed->len > 0, error);
    return reply ? g_steal_pointer(&reply->block) : NULL;
}

static bool abandon_block(HdfsWriter *self, const Hdfs__LocatedBlock *block)
{
    g_autoptr(GError) ignored = NULL;
    Hdfs__AbandonBlockRequest request = HDFS__ABANDON_BLOCK_REQUEST__INIT;
    request.b = block->b;
    request.src = self->path;
    request.holder = self->store->client_name;
    request.file_id = self->file_id;
    return namenode_do(self->store, "abandonBlock", &request, &ignored);
}

static bool start_block(HdfsWriter *self, GError **error)
{
    for (int attempt = 1;; attempt++) {
        pb_auto Hdfs__LocatedBlock *block = add_block(self, error);
        if (!block)
            return false;
        self->pipeline = pipeline_open(self->store, block, error);
        if (self->pipeline) {
            wire_free_message(self->block);
            self->block = g_steal_pointer(&block);
            return true;
        }
        if (!abandon_block(self, block) || attempt == BLOCK_ATTEMPTS || !error_traits(*error)->passing)
            return false;
        g_clear_error(error);
    }
}

static bool end_block(HdfsWriter *self, GError **error)
{
    bool stored = pipeline_finish(self->pipeline, error);
    g_clear_pointer(&self->pipeline, pipeline_close);
    return stored;
}

static size_t sums_size(size_t data_size)
{
    return (data_size + FILE_SUM_SPAN - 1) / FILE_SUM_SPAN * SUM_SIZE;
}

static bool send_checked(HdfsWriter *self, Bytes data, guint8 *sums, GError **error)
{
    for (size_t done = 0, step; done < data.len; done += step) {
        if (!self->pipeline && !start_block(self, error))
            return false;
        guint64 room = self->block_size - self->block->b->num_bytes;
        step = MIN(data.len - done, PIPELINE_MAX_PACKET);
        step = MIN(step, room);
        if (!pipeline_send(self->pipeline, (Bytes){step, data.data + done},
                           (Bytes){sums_size(step), sums + sums_size(done)}, error))
            return false;
        if (step == room && !end_block(self, error))
            return false;
    }
    return true;
}

static bool send_unchecked(HdfsWriter *self, Bytes data, GError **error)
{
    GByteArray *sums = g_byte_array_set_size(self->held.sums, (guint)sums_size(data.len));
    for (size_t at = 0; at < data.len; at += FILE_SUM_SPAN) {
        guint32 crc = crc32c_extend(0, (Bytes){MIN(FILE_SUM_SPAN, data.len - at), data.data + at});
        memcpy(sums->data + sums_size(at), &(guint32){GUINT32_TO_BE(crc)}, SUM_SIZE);
    }
    return send_checked(self, data, sums->data, error);
}

static bool renew_lease(HdfsStore *store, GError **error)
{
    gint64 now = g_get_monotonic_time();
    g_mutex_lock(&store->lock);
    bool due = now - store->lease_renewed > LEASE_INTERVAL;
    store->lease_renewed = due ? now : store->lease_renewed;
    g_mutex_unlock(&store->lock);
    Hdfs__RenewLeaseRequest request = HDFS__RENEW_LEASE_REQUEST__INIT;
    request.client_name = store->client_name;
    return !due || namenode_do(store, "renewLease", &request, error);
}

bool hdfs_write(FileWriter *writer, const FileChunk *chunk, GError **error)
{
    HdfsWriter *self = (HdfsWriter *)writer;
    GByteArray *held = self->held.data;
    if (!renew_lease(self->store, error))
        return false;
    if (held->len > 0) {
        g_byte_array_append(held, chunk->data->data, chunk->data->len);
        Bytes whole = {held->len - held->len % FILE_SUM_SPAN, held->data};
        bool sent = send_unchecked(self, whole, error);
        g_byte_array_remove_range(held, 0, (guint)whole.len);
        return sent;
    }
    Bytes whole = {chunk->data->len - chunk->data->len % FILE_SUM_SPAN, chunk->data->data};
    g_byte_array_append(held, whole.data + whole.len, chunk->data->len - (guint)whole.len);
    if (chunk->sums->len == sums_size(chunk->data->len))
        return send_checked(self, whole, chunk->sums->data, error);
    return send_unchecked(self, whole, error);
}

bool hdfs_finish(FileWriter *writer, GError **error)
{
    HdfsWriter *self = (HdfsWriter *)writer;
    if (!send_unchecked(self, bytes_of_array(self->held.data), error) || (self->pipeline && !end_block(self, error)))
        return false;
    Hdfs__CompleteRequest request = HDFS__COMPLETE_REQUEST__INIT;
    request.src = self->path;
    request.client_name = self->store->client_name;
    request.file_id = self->file_id;
    request.last = self->block ? self->block->b : NULL;
    /* The NameNode says no until a DataNode has told it of the last block. */
    for (Retry retry = retry_within(self->store->base.timeout_seconds); !retry_expired(&retry);) {
        pb_auto Hdfs__CompleteResponse *reply =
            namenode_call(self->store, "complete", &request, &hdfs__complete_response__descriptor, error);
        if (!reply || reply->result || !retry_pause(&retry, error))
            return !*error;
    }
    return fail(error, ERROR_BUSY, "No DataNode has reported the last block of %s.", self->path);
}
