/* Reading a file over SFTP. */
#include "files/sftp/sftp.h"

typedef struct {
    FileReader base;
    SftpLink *link;
    LIBSSH2_SFTP_HANDLE *handle;
    char *path;
} SftpReader;

FileReader *sftp_open(FileStore *store, const char *path, guint64 offset, GError **error)
{
    g_autoptr(SftpLink) link = sftp_link_take(store, error);
    if (!link)
        return NULL;
    LIBSSH2_SFTP_HANDLE *handle = ssh_open(link->ssh, libssh2_sftp_open(link->sftp, path, LIBSSH2_FXF_READ, 0));
    if (!handle) {
        sftp_fail(link, "open", path, error);
        return NULL;
    }
    libssh2_sftp_seek64(handle, offset);
    SftpReader *self = g_new(SftpReader, 1);
    *self = (SftpReader){{store->driver}, g_steal_pointer(&link), handle, g_strdup(path)};
    return &self->base;
}

/* libssh2 reads ahead by four times the buffer that it is given. */
bool sftp_read(FileReader *reader, size_t size, FileChunk *chunk, GError **error)
{
    SftpReader *self = (SftpReader *)reader;
    g_byte_array_set_size(chunk->data, (guint)size);
    ssize_t got = ssh_call(self->link->ssh, libssh2_sftp_read(self->handle, (char *)chunk->data->data, size));
    if (got < 0)
        return sftp_fail(self->link, "read", self->path, error);
    g_byte_array_set_size(chunk->data, (guint)got);
    return true;
}

void sftp_close_reader(FileReader *reader)
{
    SftpReader *self = (SftpReader *)reader;
    if (ssh_call(self->link->ssh, libssh2_sftp_close_handle(self->handle)) != 0)
        ssh_cut(self->link->ssh, NULL);
    sftp_link_release(self->link);
    g_free(self->path);
    g_free(self);
}
