/* Reading and writing files over SFTP, with enough requests in flight to fill a long link. */
#include "files/sftp/sftp.h"

enum { WRITE_WINDOW = 2 << 20, NEARLY_FULL = 16 << 20 };

typedef struct {
    union {
        FileReader reader;
        FileWriter writer;
    };
    SftpLink *link;
    LIBSSH2_SFTP_HANDLE *handle;
    char *path;
    GByteArray *pending; /* what libssh2 needs to see again until the server confirms it */
    size_t confirmed;    /* a prefix of that */
} SftpFile;

static void close_file(SftpFile *file)
{
    if (file->handle && ssh_call(file->link->ssh, libssh2_sftp_close_handle(file->handle)) != 0)
        file->link->broken = true;
    sftp_link_release(file->link);
    g_byte_array_unref(file->pending);
    g_free(file->path);
    g_free(file);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SftpFile, close_file)

static SftpFile *open_file(FileStore *store, const char *path, unsigned long flags, unsigned mode, GError **error)
{
    SftpLink *link = sftp_link_take(store, error);
    if (!link)
        return NULL;
    g_autoptr(SftpFile) file = g_new(SftpFile, 1);
    *file = (SftpFile){.reader = {store->driver}, .link = link, .path = g_strdup(path), .pending = g_byte_array_new()};
    file->handle = ssh_open(file->link->ssh, libssh2_sftp_open(link->sftp, path, flags, mode));
    return file->handle || sftp_fail(link, "open", path, error) ? g_steal_pointer(&file) : NULL;
}

FileReader *sftp_open(FileStore *store, const char *path, guint64 offset, GError **error)
{
    SftpFile *file = open_file(store, path, LIBSSH2_FXF_READ, 0, error);
    if (file)
        libssh2_sftp_seek64(file->handle, offset);
    return (FileReader *)file;
}

/* libssh2 reads ahead by four times the buffer that it is given. */
bool sftp_read(FileReader *reader, size_t size, FileChunk *chunk, GError **error)
{
    SftpFile *file = (SftpFile *)reader;
    g_byte_array_set_size(chunk->data, (guint)size);
    ssize_t got = ssh_call(file->link->ssh, libssh2_sftp_read(file->handle, (char *)chunk->data->data, size));
    if (got < 0)
        return sftp_fail(file->link, "read", file->path, error);
    g_byte_array_set_size(chunk->data, (guint)got);
    return true;
}

void sftp_close_reader(FileReader *reader)
{
    close_file((SftpFile *)reader);
}

FileWriter *sftp_create(FileStore *store, const char *path, unsigned mode, GError **error)
{
    g_autoptr(SftpFile) file =
        open_file(store, path, LIBSSH2_FXF_WRITE | LIBSSH2_FXF_CREAT | LIBSSH2_FXF_TRUNC, mode, error);
    LIBSSH2_SFTP_ATTRIBUTES attributes = {.flags = LIBSSH2_SFTP_ATTR_PERMISSIONS, .permissions = mode};
    if (file && mode & SFTP_UMASK && ssh_call(file->link->ssh, libssh2_sftp_fsetstat(file->handle, &attributes)) != 0) {
        sftp_fail(file->link, "change the mode of", path, error);
        return NULL;
    }
    return (FileWriter *)g_steal_pointer(&file);
}

FileWriter *sftp_append(FileStore *store, const char *path, GError **error)
{
    g_autoptr(SftpFile) file = open_file(store, path, LIBSSH2_FXF_WRITE, 0, error);
    LIBSSH2_SFTP_ATTRIBUTES attributes;
    if (!file)
        return NULL;
    if (ssh_call(file->link->ssh, libssh2_sftp_fstat(file->handle, &attributes)) != 0) {
        sftp_fail(file->link, "look at", path, error);
        return NULL;
    }
    libssh2_sftp_seek64(file->handle, attributes.filesize);
    return (FileWriter *)g_steal_pointer(&file);
}

/* OpenSSH reports a full disk as a plain failure. */
static bool explain_failed_write(SftpFile *file, GError **error)
{
    g_autoptr(GError) ignored = NULL;
    guint64 space;
    sftp_fail(file->link, "write", file->path, error);
    if (error_is(*error, ERROR_FAILED) && sftp_link_free_space(file->link, file->path, &space, &ignored) &&
        space < NEARLY_FULL)
        error_set(error, ERROR_NO_SPACE, "Cannot write %s on %s: no space left.", file->path, file->link->store->host);
    return false;
}

/* Sends all that is pending, and waits until at most `window` bytes of it are unconfirmed. */
static bool drain_to(SftpFile *file, size_t window, GError **error)
{
    GByteArray *pending = file->pending;
    while (pending->len - file->confirmed > window) {
        ssize_t done =
            ssh_call(file->link->ssh, libssh2_sftp_write(file->handle, (char *)pending->data + file->confirmed,
                                                         pending->len - file->confirmed));
        if (done < 0)
            return explain_failed_write(file, error);
        file->confirmed += (size_t)done;
    }
    if (file->confirmed >= 2 * (size_t)WRITE_WINDOW) {
        g_byte_array_remove_range(pending, 0, (guint)file->confirmed);
        file->confirmed = 0;
    }
    return true;
}

bool sftp_write(FileWriter *writer, const FileChunk *chunk, GError **error)
{
    SftpFile *file = (SftpFile *)writer;
    g_byte_array_append(file->pending, chunk->data->data, chunk->data->len);
    return drain_to(file, WRITE_WINDOW, error);
}

bool sftp_finish(FileWriter *writer, GError **error)
{
    SftpFile *file = (SftpFile *)writer;
    if (!drain_to(file, 0, error))
        return false;
    if (file->pending->len > 0 && ssh_call(file->link->ssh, libssh2_sftp_fsync(file->handle)) != 0 &&
        libssh2_sftp_last_error(file->link->sftp) != LIBSSH2_FX_OP_UNSUPPORTED)
        return explain_failed_write(file, error);
    LIBSSH2_SFTP_HANDLE *handle = g_steal_pointer(&file->handle);
    return ssh_call(file->link->ssh, libssh2_sftp_close_handle(handle)) == 0 || explain_failed_write(file, error);
}

void sftp_close_writer(FileWriter *writer)
{
    close_file((SftpFile *)writer);
}
