/* The SFTP driver's pool of connections. */
#include "files/sftp/sftp.h"

#include <string.h>

void sftp_link_close(void *link)
{
    SftpLink *self = link;
    ssh_hang_up(self->ssh);
    if (self->sftp)
        libssh2_sftp_shutdown(self->sftp);
    ssh_close(self->ssh);
    g_free(self);
}

SftpLink *sftp_link_take(FileStore *store, GError **error)
{
    SftpStore *self = (SftpStore *)store;
    for (SftpLink *idle; (idle = g_async_queue_try_pop(self->idle));) {
        if (!socket_has_ended(idle->ssh->socket))
            return idle;
        sftp_link_close(idle);
    }
    Ssh *ssh = ssh_connect(store->reach->config, "the SSH server", self->route, error);
    if (!ssh)
        return NULL;
    SftpLink *link = g_new(SftpLink, 1);
    *link = (SftpLink){.store = self, .ssh = ssh, .sftp = ssh_open(ssh, libssh2_sftp_init(ssh->session))};
    if (link->sftp)
        return link;
    ssh_fail(ssh, error);
    error_append(error, "Does it offer SFTP?");
    sftp_link_close(link);
    return NULL;
}

void sftp_link_release(SftpLink *link)
{
    if (link->ssh->problem)
        sftp_link_close(link);
    else
        g_async_queue_push(link->store->idle, link);
}

bool sftp_refuse(const SftpLink *link, unsigned long status, const char *verb, const char *path, GError **error)
{
    static const struct {
        unsigned long status;
        ErrorKind kind;
        const char *text;
    } statuses[] = {
        {LIBSSH2_FX_NO_SUCH_FILE, ERROR_NOT_FOUND, "no such file or directory"},
        {LIBSSH2_FX_NO_SUCH_PATH, ERROR_NOT_FOUND, "no such file or directory"},
        {LIBSSH2_FX_PERMISSION_DENIED, ERROR_DENIED, "permission denied"},
        {LIBSSH2_FX_FILE_ALREADY_EXISTS, ERROR_EXISTS, "it already exists"},
        {LIBSSH2_FX_NO_SPACE_ON_FILESYSTEM, ERROR_NO_SPACE, "no space left"},
        {LIBSSH2_FX_QUOTA_EXCEEDED, ERROR_NO_SPACE, "quota exceeded"},
        {0, ERROR_FAILED, "the server refused"},
    };
    size_t i = 0;
    while (statuses[i].status && statuses[i].status != status)
        i++;
    return fail(error, statuses[i].kind, "Cannot %s %s on %s: %s.", verb, path, link->store->host, statuses[i].text);
}

bool sftp_fail(SftpLink *link, const char *verb, const char *path, GError **error)
{
    if (link->ssh->problem || libssh2_session_last_errno(link->ssh->session) != LIBSSH2_ERROR_SFTP_PROTOCOL)
        return ssh_fail(link->ssh, error);
    return sftp_refuse(link, libssh2_sftp_last_error(link->sftp), verb, path, error);
}

bool sftp_link_free_space(SftpLink *link, const char *path, guint64 *bytes, GError **error)
{
    LIBSSH2_SFTP_STATVFS status;
    if (ssh_call(link->ssh, libssh2_sftp_statvfs(link->sftp, path, strlen(path), &status)) == 0) {
        *bytes = status.f_bavail * status.f_frsize;
        return true;
    }
    /* Only OpenSSH has this call. Another server's writes will tell. */
    *bytes = G_MAXUINT64;
    return sftp_fail(link, "measure", path, error) || error_forgive(error, ERROR_FAILED);
}
