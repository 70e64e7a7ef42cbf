/* The SFTP driver's calls on names and attributes. */
#include "base/text.h"
#include "files/sftp/sftp.h"

static FileInfo info_of(const LIBSSH2_SFTP_ATTRIBUTES *attributes)
{
    FileInfo info = {
        .is_directory = LIBSSH2_SFTP_S_ISDIR(attributes->permissions),
        .size = attributes->filesize,
        .modified_ms = (gint64)attributes->mtime * 1000,
        .mode = attributes->permissions & 0777,
    };
    g_snprintf(info.owner, sizeof info.owner, "%lu", attributes->uid);
    g_snprintf(info.group, sizeof info.group, "%lu", attributes->gid);
    return info;
}

static bool stat_on(SftpLink *link, const char *path, FileInfo *info, GError **error)
{
    LIBSSH2_SFTP_ATTRIBUTES attributes = {};
    if (ssh_call(link->ssh, libssh2_sftp_stat(link->sftp, path, &attributes)) != 0)
        return sftp_fail(link, "look at", path, error);
    *info = info_of(&attributes);
    return true;
}

/* Version 3 of the protocol has no status for "it exists", so a plain failure calls for a look. */
static bool fail_or_exists(SftpLink *link, const char *verb, const char *path, GError **error)
{
    FileInfo info;
    g_autoptr(GError) ignored = NULL;
    sftp_fail(link, verb, path, error);
    if (error_is(*error, ERROR_FAILED) && stat_on(link, path, &info, &ignored))
        error_set(error, ERROR_EXISTS, "%s already exists on %s.", path, link->store->host);
    return false;
}

static bool sftp_stat(FileStore *store, const char *path, FileInfo *info, GError **error)
{
    g_autoptr(SftpLink) link = sftp_link_take(store, error);
    return link && stat_on(link, path, info, error);
}

static bool sftp_list(FileStore *store, const char *path, GPtrArray *entries, GError **error)
{
    g_autoptr(SftpLink) link = sftp_link_take(store, error);
    if (!link)
        return false;
    LIBSSH2_SFTP_HANDLE *directory = ssh_open(link->ssh, libssh2_sftp_opendir(link->sftp, path));
    if (!directory)
        return sftp_fail(link, "list", path, error);
    char name[1024];
    LIBSSH2_SFTP_ATTRIBUTES attributes = {};
    int length;
    while ((length = ssh_call(link->ssh, libssh2_sftp_readdir(directory, name, sizeof name, &attributes))) > 0) {
        FileInfo info = info_of(&attributes);
        file_entry_add(entries, (Bytes){(size_t)length, (uint8_t *)name}, &info);
    }
    bool whole = length == 0 || sftp_fail(link, "list", path, error);
    if (ssh_call(link->ssh, libssh2_sftp_closedir(directory)) != 0)
        ssh_cut(link->ssh, NULL);
    return whole;
}

static bool set_on(SftpLink *link, const char *path, LIBSSH2_SFTP_ATTRIBUTES *attributes, GError **error)
{
    return ssh_call(link->ssh, libssh2_sftp_setstat(link->sftp, path, attributes)) == 0 ||
           sftp_fail(link, "change", path, error);
}

static bool sftp_make_directory(FileStore *store, const char *path, unsigned mode, GError **error)
{
    g_autoptr(SftpLink) link = sftp_link_take(store, error);
    if (!link)
        return false;
    if (ssh_call(link->ssh, libssh2_sftp_mkdir(link->sftp, path, mode)) != 0)
        return fail_or_exists(link, "make the directory", path, error) || error_forgive(error, ERROR_EXISTS);
    LIBSSH2_SFTP_ATTRIBUTES attributes = {.flags = LIBSSH2_SFTP_ATTR_PERMISSIONS, .permissions = mode};
    return !(mode & SFTP_UMASK) || set_on(link, path, &attributes, error);
}

static bool parse_id(const char *text, unsigned long *id, GError **error)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32, &number, NULL))
        return fail(error, ERROR_USAGE, "SFTP knows owners and groups by number only, not as '%s'.", text);
    *id = number;
    return true;
}

static bool sftp_set_attributes(FileStore *store, const char *path, const FileAttributes *wanted, GError **error)
{
    g_autoptr(SftpLink) link = sftp_link_take(store, error);
    LIBSSH2_SFTP_ATTRIBUTES attributes = {.permissions = wanted->mode};
    if (!link)
        return false;
    if (wanted->owner || wanted->group) {
        /* The protocol sets both or neither. */
        FileInfo now;
        if ((!wanted->owner || !wanted->group) && !stat_on(link, path, &now, error))
            return false;
        if (!parse_id(wanted->owner ? wanted->owner : now.owner, &attributes.uid, error) ||
            !parse_id(wanted->group ? wanted->group : now.group, &attributes.gid, error))
            return false;
        attributes.flags |= LIBSSH2_SFTP_ATTR_UIDGID;
    }
    attributes.atime = attributes.mtime = (unsigned long)wanted->modified_ms / 1000;
    attributes.flags |= wanted->mode ? LIBSSH2_SFTP_ATTR_PERMISSIONS : 0;
    attributes.flags |= wanted->modified_ms ? LIBSSH2_SFTP_ATTR_ACMODTIME : 0;
    return set_on(link, path, &attributes, error);
}

static bool sftp_remove(FileStore *store, const char *path, bool is_directory, GError **error)
{
    g_autoptr(SftpLink) link = sftp_link_take(store, error);
    if (!link)
        return false;
    int status = is_directory ? ssh_call(link->ssh, libssh2_sftp_rmdir(link->sftp, path))
                              : ssh_call(link->ssh, libssh2_sftp_unlink(link->sftp, path));
    return status == 0 || sftp_fail(link, "remove", path, error);
}

static bool rename_on(SftpLink *link, const char *from, const char *to, GError **error)
{
    return ssh_call(link->ssh, libssh2_sftp_rename(link->sftp, from, to)) == 0 ||
           fail_or_exists(link, "rename a file to", to, error);
}

/* SFTP cannot rename over a file, so for a moment only the new one exists, under its old name. */
static bool sftp_rename(FileStore *store, const char *from, const char *to, FileRenameMode mode, GError **error)
{
    g_autoptr(SftpLink) link = sftp_link_take(store, error);
    if (!link)
        return false;
    if (rename_on(link, from, to, error))
        return true;
    if (mode != FILE_REPLACE || !error_forgive(error, ERROR_EXISTS))
        return false;
    if (ssh_call(link->ssh, libssh2_sftp_unlink(link->sftp, to)) != 0)
        return sftp_fail(link, "replace", to, error);
    return rename_on(link, from, to, error);
}

static bool sftp_free_space(FileStore *store, const char *path, guint64 *bytes, GError **error)
{
    g_autoptr(SftpLink) link = sftp_link_take(store, error);
    return link && sftp_link_free_space(link, path, bytes, error);
}

static void sftp_close(FileStore *store)
{
    SftpStore *self = (SftpStore *)store;
    g_async_queue_unref(self->idle);
    g_free(self->host);
    g_free(self->route);
    g_free(self);
}

/* Only the host of a cluster's own root is behind its gateway. */
static const char *gateway_of(const FileServer *server)
{
    const char *root = json_text(server->options->cluster, "root");
    g_autofree char *host = NULL;
    if (root && g_str_has_prefix(root, "sftp:"))
        g_uri_split_network(root, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL, &host, NULL, NULL);
    return text_equal(host, server->address.host) ? json_text(server->options->cluster, "ssh") : NULL;
}

static char *route_to(const FileServer *server, const char *gateway)
{
    const char *host = server->address.host;
    GString *route = g_string_new(NULL);
    if (gateway)
        g_string_append_printf(route, "%s,", gateway);
    if (server->user)
        g_string_append_printf(route, "%s@", server->user);
    g_string_append_printf(route, strchr(host, ':') ? "[%s]" : "%s", host);
    if (server->address.port > 0)
        g_string_append_printf(route, ":%d", server->address.port);
    return g_string_free(route, FALSE);
}

FileStore *sftp_store_new(const FileServer *server)
{
    static const FileDriver driver = {
        .close = sftp_close,
        .stat = sftp_stat,
        .list = sftp_list,
        .make_directory = sftp_make_directory,
        .set_attributes = sftp_set_attributes,
        .remove = sftp_remove,
        .rename = sftp_rename,
        .free_space = sftp_free_space,
        .open = sftp_open,
        .read = sftp_read,
        .close_reader = sftp_close_reader,
        .create = sftp_create,
        .append = sftp_append,
        .write = sftp_write,
        .finish = sftp_finish,
        .close_writer = sftp_close_writer,
    };
    const json_t *settings = config_section(server->options->config, "ssh", server->address.host);
    const char *gateway = gateway_of(server);
    server->reach->tunnel = gateway ? tunnel_find(server->options->config, gateway) : NULL;
    SftpStore *self = g_new(SftpStore, 1);
    *self = (SftpStore){
        .base = {.driver = &driver, .timeout_seconds = config_timeout(settings)},
        .host = g_strdup(server->address.host),
        .route = route_to(server, gateway),
        .idle = g_async_queue_new_full(sftp_link_close),
    };
    return &self->base;
}
