/* Writes a file as the body of one request, and then checks what the server has. A small file is sent when it is
 * finished, and a larger one as it comes. */
#include "base/retry.h"
#include "base/text.h"
#include "files/webhdfs/file_sum.h"
#include "files/webhdfs/webhdfs.h"

enum { HELD_SIZE = 64 << 10, MAX_REPLY_SIZE = 1 << 20, CLOSING_SECONDS = 3, USUAL_BLOCK_SIZE = 128 << 20 };

typedef struct {
    FileWriter base;
    WebStore *store;
    char *path;
    FileAttributes attributes;
    bool appends, exists;
    guint64 size, block_size;
    FileSum *sum;     /* NULL where it would not be compared */
    GByteArray *held; /* until there is a call */
    HttpCall *call;
} WebWriter;

static WebWriter *new_writer(FileStore *store, const char *path)
{
    WebWriter *self = g_new(WebWriter, 1);
    *self = (WebWriter){{store->driver}, (WebStore *)store, g_strdup(path), .held = g_byte_array_new()};
    return self;
}

void webhdfs_close_writer(FileWriter *writer)
{
    WebWriter *self = (WebWriter *)writer;
    g_clear_pointer(&self->call, http_call_free);
    g_clear_pointer(&self->sum, file_sum_free);
    g_byte_array_unref(self->held);
    g_free(self->path);
    g_free(self);
}

static bool has_owner(const FileAttributes *attributes)
{
    return attributes->owner || attributes->group;
}

static HttpCall *start(const WebWriter *self, bool goes_on, GError **error)
{
    g_autofree char *permission = g_strdup_printf("%o", self->attributes.mode);
    const char *makes_parents = has_owner(&self->attributes) ? "false" : "true";
    WebRequest create = {"PUT",
                         "CREATE",
                         self->path,
                         {{"overwrite", "true"}, {"permission", permission}, {"createparent", makes_parents}}};
    WebRequest append = {"POST", "APPEND", self->path};
    WebBody body = {bytes_of_array(self->held), goes_on};
    return webhdfs_transfer(self->store, self->appends ? &append : &create, &body, error);
}

static bool send_held(const WebWriter *self, GError **error)
{
    g_autoptr(HttpCall) call = start(self, false, error);
    return call && http_load(call, MAX_REPLY_SIZE, error);
}

/* The checksum depends on the block size, which the server chooses. The last file's is the best guess. */
FileWriter *webhdfs_fill(FileStore *store, const char *path, const FileAttributes *attributes)
{
    WebWriter *self = new_writer(store, path);
    self->attributes = *attributes;
    self->exists = true;
    self->block_size = self->store->block_size ? self->store->block_size : USUAL_BLOCK_SIZE;
    self->sum = self->store->has_tls ? NULL : file_sum_new(self->block_size);
    return &self->base;
}

/* A file that is to be given to another owner must exist at once. */
FileWriter *webhdfs_create(FileStore *store, const char *path, unsigned mode, GError **error)
{
    g_autoptr(FileWriter) writer = webhdfs_fill(store, path, &(FileAttributes){store->owner, store->group, mode});
    WebWriter *self = (WebWriter *)writer;
    self->exists = has_owner(&self->attributes);
    bool ready = webhdfs_check_parent(self->store, path, error) && (!self->exists || send_held(self, error));
    return ready ? g_steal_pointer(&writer) : NULL;
}

/* A DataNode closes the file soon after its client has gone, and nothing can be appended until then. There is no call
 * that takes a file from a DataNode which has died, but it can be replaced. */
bool webhdfs_settle(FileStore *store, const char *path, GError **error)
{
    json_auto_t *status = webhdfs_status((WebStore *)store, path, error);
    if (!status || json_flag(status, "ecBit"))
        return status != NULL;
    g_autoptr(FileWriter) writer = &new_writer(store, path)->base;
    ((WebWriter *)writer)->appends = true;
    for (Retry retry = retry_within(CLOSING_SECONDS); !send_held((WebWriter *)writer, error);) {
        if (!error_forgive(error, ERROR_BUSY) && !error_forgive(error, ERROR_FAILED))
            return false;
        if (retry_expired(&retry))
            return fail(error, ERROR_CORRUPT, "HDFS does not let %s be appended to.", path);
        if (!retry_pause(&retry, error))
            return false;
    }
    return true;
}

FileWriter *webhdfs_append(FileStore *store, const char *path, GError **error)
{
    json_auto_t *status = webhdfs_status((WebStore *)store, path, error);
    if (json_flag(status, "ecBit"))
        return fail_null(error, ERROR_CORRUPT, "%s is erasure-coded, and so cannot be appended to.", path);
    if (!status)
        return NULL;
    WebWriter *self = new_writer(store, path);
    self->appends = self->exists = true;
    self->size = (guint64)json_int(status, "length");
    return &self->base;
}

static bool check_not_refused(const WebWriter *self, GError **error)
{
    return http_status(self->call) == 0 ||
           (webhdfs_check_reply(self->store, self->call, error) &&
            fail(error, ERROR_LOST, "%s did not wait for the end of %s.", http_server(self->call), self->path));
}

bool webhdfs_write(FileWriter *writer, const FileChunk *chunk, GError **error)
{
    WebWriter *self = (WebWriter *)writer;
    Bytes data = bytes_of_array(chunk->data);
    self->size += data.len;
    if (self->sum)
        file_sum_add(self->sum, data);
    if (self->call)
        return http_write(self->call, data, error) && check_not_refused(self, error);
    g_byte_array_append(self->held, data.data, (guint)data.len);
    return self->held->len < HELD_SIZE || ((self->call = start(self, true, error)) && check_not_refused(self, error));
}

/* Without TLS, nothing else guards the bytes on their way. The checksum of an encrypted or erasure-coded file is not
 * that of its contents, and a server may be set to use another kind. */
static bool check_sum(const WebWriter *self, const json_t *status, GError **error)
{
    guint64 block_size = (guint64)json_int(status, "blockSize");
    if (block_size % FILE_SUM_SPAN == 0)
        self->store->block_size = block_size;
    if (!self->sum || self->size == 0 || json_flag(status, "encBit") || json_flag(status, "ecBit") ||
        (block_size != self->block_size && self->size > MIN(block_size, self->block_size)))
        return true;
    g_autoptr(HttpCall) call =
        webhdfs_transfer(self->store, &(WebRequest){"GET", "GETFILECHECKSUM", self->path}, NULL, error);
    json_auto_t *reply = call ? webhdfs_load(call, error) : NULL;
    const char *algorithm = json_text(json_object_get(reply, "FileChecksum"), "algorithm");
    const char *theirs = json_text(json_object_get(reply, "FileChecksum"), "bytes");
    if (!algorithm || !theirs || !g_str_has_suffix(algorithm, "MD5-of-512CRC32C"))
        return reply != NULL;
    g_autofree char *ours = file_sum_end(self->sum);
    /* Two sizes come before the MD5, and zeros may follow it. */
    return strstr(theirs, ours) || fail(error, ERROR_LOST, "%s was damaged on its way to HDFS.", self->path);
}

bool webhdfs_finish(FileWriter *writer, GError **error)
{
    WebWriter *self = (WebWriter *)writer;
    if (self->exists && self->held->len == 0)
        return true;
    if (self->call
            ? !http_finish(self->call, MAX_REPLY_SIZE, error) || !webhdfs_check_reply(self->store, self->call, error)
            : !send_held(self, error))
        return false;
    json_auto_t *status = webhdfs_status(self->store, self->path, error);
    if (status && (guint64)json_int(status, "length") != self->size)
        return fail(error, ERROR_LOST, "HDFS has not kept as many bytes of %s as were sent.", self->path);
    FileAttributes owner = {self->attributes.owner, self->attributes.group};
    return status && check_sum(self, status, error) &&
           writer->driver->set_attributes(&self->store->base, self->path, &owner, error);
}
