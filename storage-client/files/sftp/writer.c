/* Writing a file over SFTP. The requests are made here, since libssh2 copies the bytes and cuts them into pieces of
 * 30,000, which cost the server's kernel far more than large pieces on page boundaries do. */
#include "files/sftp/sftp.h"

enum { FXP_OPEN = 3, FXP_CLOSE = 4, FXP_WRITE = 6, FXP_FSTAT = 8, FXP_FSETSTAT = 10, FXP_EXTENDED = 200 };
enum { FXP_STATUS = 101, FXP_HANDLE = 102, FXP_ATTRS = 105, FXP_EXTENDED_REPLY = 201 };
/* Every server takes small pieces. */
enum { SMALL_PIECE = 32 << 10, LARGE_PIECE = 128 << 10, WINDOW = 4 << 20 };
enum { MAX_REPLY_SIZE = 256 << 10, NEARLY_FULL = 16 << 20 };

typedef struct {
    FileWriter base;
    SftpLink *link;
    char *path;
    GByteArray *request, *reply;
    GBytes *handle; /* NULL unless the file is open */
    guint64 offset;
    guint32 last_id, sync_id;
    guint unanswered;
    guint32 refusal; /* the first status that was not OK */
} SftpWriter;

static void put_string(GByteArray *out, Bytes text)
{
    wire_put_u32(out, (guint32)text.len);
    g_byte_array_append(out, text.data, (guint)text.len);
}

/* Starts a request, which names the file if that is open. The extension is optional. */
static GByteArray *begin(SftpWriter *self, guint8 type, const char *extension)
{
    GByteArray *request = g_byte_array_set_size(self->request, sizeof(guint32));
    g_byte_array_append(request, &type, 1);
    wire_put_u32(request, ++self->last_id);
    if (extension)
        put_string(request, bytes_of_string(extension));
    if (self->handle)
        put_string(request, (Bytes){g_bytes_get_size(self->handle), (guint8 *)g_bytes_get_data(self->handle, NULL)});
    return request;
}

static bool send_bytes(const SftpLink *link, Bytes bytes, GError **error)
{
    LIBSSH2_CHANNEL *channel = libssh2_sftp_get_channel(link->sftp);
    for (size_t done = 0; done < bytes.len;) {
        ssize_t sent = ssh_call(link->ssh, libssh2_channel_write(channel, (char *)bytes.data + done, bytes.len - done));
        if (sent <= 0)
            return ssh_fail(link->ssh, error);
        done += (size_t)sent;
    }
    return true;
}

/* Sends the request, with these bytes at its end. */
static bool send_request(SftpWriter *self, Bytes tail, GError **error)
{
    guint32 length = GUINT32_TO_BE(self->request->len - sizeof length + tail.len);
    memcpy(self->request->data, &length, sizeof length);
    self->unanswered++;
    return send_bytes(self->link, bytes_of_array(self->request), error) && send_bytes(self->link, tail, error);
}

static bool reject_reply(const SftpWriter *self, GError **error)
{
    ssh_cut(self->link->ssh, "its SFTP server has ended, or makes no sense");
    return ssh_fail(self->link->ssh, error);
}

static bool receive_bytes(SftpWriter *self, size_t size, WireReader *reader, GError **error)
{
    Ssh *ssh = self->link->ssh;
    LIBSSH2_CHANNEL *channel = libssh2_sftp_get_channel(self->link->sftp);
    if (size > MAX_REPLY_SIZE)
        return reject_reply(self, error);
    g_byte_array_set_size(self->reply, (guint)size);
    for (size_t done = 0; done < size;) {
        ssize_t got = ssh_call(ssh, libssh2_channel_read(channel, (char *)self->reply->data + done, size - done));
        if (got <= 0)
            return reject_reply(self, error);
        done += (size_t)got;
    }
    *reader = (WireReader){.rest = bytes_of_array(self->reply)};
    return true;
}

/* Takes the next reply, which is of the wanted type or else a status. With a status, `body` is left failed. */
static bool receive(SftpWriter *self, guint8 wanted, WireReader *body, GError **error)
{
    if (!receive_bytes(self, sizeof(guint32), body, error) || !receive_bytes(self, wire_get_u32(body), body, error))
        return false;
    Bytes type = wire_get_bytes(body, 1);
    guint32 id = wire_get_u32(body);
    guint32 status = !body->failed && type.data[0] == FXP_STATUS ? wire_get_u32(body) : LIBSSH2_FX_OK;
    if (body->failed || id == 0 || id > self->last_id || (type.data[0] != wanted && status == LIBSSH2_FX_OK))
        return reject_reply(self, error);
    self->unanswered--;
    body->failed = type.data[0] == FXP_STATUS;
    if (!self->refusal && !(id == self->sync_id && status == LIBSSH2_FX_OP_UNSUPPORTED))
        self->refusal = status;
    return true;
}

static bool await_statuses(SftpWriter *self, guint may_remain, GError **error)
{
    WireReader body;
    while (self->unanswered > (self->refusal ? 0 : may_remain)) {
        if (!receive(self, FXP_STATUS, &body, error))
            return false;
    }
    return true;
}

/* Sends the request when no other is unanswered, and fails if it is refused. */
static bool ask(SftpWriter *self, guint8 wanted, WireReader *body, const char *verb, GError **error)
{
    return send_request(self, (Bytes){}, error) && receive(self, wanted, body, error) &&
           (!self->refusal || sftp_refuse(self->link, self->refusal, verb, self->path, error));
}

/* Asks once for each store. A server that has no such request refuses it. */
static bool learn_piece_size(SftpWriter *self, GError **error)
{
    SftpStore *store = self->link->store;
    if (store->piece_size)
        return true;
    WireReader limits;
    begin(self, FXP_EXTENDED, "limits@openssh.com");
    if (!send_request(self, (Bytes){}, error) || !receive(self, FXP_EXTENDED_REPLY, &limits, error))
        return false;
    self->refusal = LIBSSH2_FX_OK;
    wire_get_bytes(&limits, 2 * sizeof(guint64)); /* of packets and reads */
    store->piece_size = wire_get_u64(&limits) >= LARGE_PIECE && !limits.failed ? LARGE_PIECE : SMALL_PIECE;
    return true;
}

static bool send_close(SftpWriter *self, GError **error)
{
    begin(self, FXP_CLOSE, NULL);
    g_clear_pointer(&self->handle, g_bytes_unref);
    return send_request(self, (Bytes){}, error);
}

static void close_writer(SftpWriter *self)
{
    g_autoptr(GError) ignored = NULL;
    if (self->handle && send_close(self, &ignored))
        await_statuses(self, 0, &ignored);
    sftp_link_release(self->link);
    g_byte_array_unref(self->request);
    g_byte_array_unref(self->reply);
    g_free(self->path);
    g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SftpWriter, close_writer)

static void put_mode(GByteArray *request, unsigned mode)
{
    wire_put_u32(request, mode ? LIBSSH2_SFTP_ATTR_PERMISSIONS : 0);
    if (mode)
        wire_put_u32(request, LIBSSH2_SFTP_S_IFREG | mode);
}

static SftpWriter *open_writer(FileStore *store, const char *path, guint32 flags, unsigned mode, GError **error)
{
    SftpLink *link = sftp_link_take(store, error);
    if (!link)
        return NULL;
    g_autoptr(SftpWriter) self = g_new(SftpWriter, 1);
    *self = (SftpWriter){{store->driver}, link, g_strdup(path), g_byte_array_new(), g_byte_array_new()};
    if (!learn_piece_size(self, error))
        return NULL;
    put_string(begin(self, FXP_OPEN, NULL), bytes_of_string(path));
    wire_put_u32(self->request, LIBSSH2_FXF_WRITE | flags);
    put_mode(self->request, mode);
    WireReader body;
    if (!ask(self, FXP_HANDLE, &body, "open", error))
        return NULL;
    Bytes handle = wire_get_bytes(&body, wire_get_u32(&body));
    if (body.failed && !reject_reply(self, error))
        return NULL;
    self->handle = g_bytes_new(handle.data, handle.len);
    return g_steal_pointer(&self);
}

FileWriter *sftp_create(FileStore *store, const char *path, unsigned mode, GError **error)
{
    g_autoptr(SftpWriter) self = open_writer(store, path, LIBSSH2_FXF_CREAT | LIBSSH2_FXF_TRUNC, mode, error);
    if (self && mode & SFTP_UMASK) {
        WireReader status;
        put_mode(begin(self, FXP_FSETSTAT, NULL), mode);
        if (!ask(self, FXP_STATUS, &status, "change the mode of", error))
            return NULL;
    }
    return (FileWriter *)g_steal_pointer(&self);
}

FileWriter *sftp_append(FileStore *store, const char *path, GError **error)
{
    g_autoptr(SftpWriter) self = open_writer(store, path, 0, 0, error);
    WireReader attributes;
    if (!self)
        return NULL;
    begin(self, FXP_FSTAT, NULL);
    if (!ask(self, FXP_ATTRS, &attributes, "look at", error))
        return NULL;
    bool has_size = wire_get_u32(&attributes) & LIBSSH2_SFTP_ATTR_SIZE;
    self->offset = wire_get_u64(&attributes);
    return (has_size && !attributes.failed) || reject_reply(self, error) ? (FileWriter *)g_steal_pointer(&self) : NULL;
}

/* OpenSSH reports a full disk as a plain failure. */
static bool confirm(SftpWriter *self, guint may_remain, GError **error)
{
    if (!await_statuses(self, may_remain, error))
        return false;
    if (!self->refusal)
        return true;
    g_autoptr(GError) ignored = NULL;
    guint64 space;
    bool is_full = self->refusal == LIBSSH2_FX_FAILURE &&
                   sftp_link_free_space(self->link, self->path, &space, &ignored) && space < NEARLY_FULL;
    return sftp_refuse(self->link, is_full ? LIBSSH2_FX_NO_SPACE_ON_FILESYSTEM : self->refusal, "write", self->path,
                       error);
}

bool sftp_write(FileWriter *writer, const FileChunk *chunk, GError **error)
{
    SftpWriter *self = (SftpWriter *)writer;
    guint piece_size = self->link->store->piece_size;
    for (WireReader rest = {.rest = bytes_of_array(chunk->data)}; rest.rest.len > 0;) {
        Bytes piece = wire_get_bytes(&rest, MIN(rest.rest.len, piece_size - self->offset % piece_size));
        wire_put_u64(begin(self, FXP_WRITE, NULL), self->offset);
        wire_put_u32(self->request, (guint32)piece.len);
        self->offset += piece.len;
        if (!send_request(self, piece, error) || !confirm(self, WINDOW / piece_size, error))
            return false;
    }
    ssh_flush(self->link->ssh);
    return true;
}

/* A server takes the requests on one file in their order, so these need not wait for the writes. */
bool sftp_finish(FileWriter *writer, GError **error)
{
    SftpWriter *self = (SftpWriter *)writer;
    if (self->offset > 0) {
        begin(self, FXP_EXTENDED, "fsync@openssh.com");
        self->sync_id = self->last_id;
        if (!send_request(self, (Bytes){}, error))
            return false;
    }
    return send_close(self, error) && confirm(self, 0, error);
}

void sftp_close_writer(FileWriter *writer)
{
    close_writer((SftpWriter *)writer);
}
