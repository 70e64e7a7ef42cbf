/* The WebHDFS driver's calls on names and attributes. */
#include "base/text.h"
#include "files/webhdfs/webhdfs.h"

static const char *text_or_empty(const json_t *object, const char *key)
{
    return json_text(object, key) ? json_text(object, key) : "";
}

static FileInfo info_of(const json_t *status)
{
    FileInfo info = {
        .is_directory = text_equal(json_text(status, "type"), "DIRECTORY"),
        .size = (guint64)json_int(status, "length"),
        .modified_ms = json_int(status, "modificationTime"),
        .mode = (unsigned)g_ascii_strtoull(text_or_empty(status, "permission"), NULL, 8) & 0777,
    };
    g_strlcpy(info.owner, text_or_empty(status, "owner"), sizeof info.owner);
    g_strlcpy(info.group, text_or_empty(status, "group"), sizeof info.group);
    return info;
}

static bool is_status(const json_t *status)
{
    const json_t *length = json_object_get(status, "length");
    return json_text(status, "type") && json_is_integer(length) && json_integer_value(length) >= 0;
}

static bool reject(const WebStore *store, const char *path, GError **error)
{
    const Address *server = namenodes_address(&store->namenodes, store->namenodes.active);
    return fail(error, ERROR_FAILED, "What %s:%d says of %s is not as WebHDFS has it.", server->host, server->port,
                path);
}

json_t *webhdfs_status(WebStore *store, const char *path, GError **error)
{
    json_auto_t *reply = webhdfs_call(store, &(WebRequest){"GET", "GETFILESTATUS", path}, error);
    json_t *status = json_object_get(reply, "FileStatus");
    return reply && (is_status(status) || reject(store, path, error)) ? json_incref(status) : NULL;
}

static bool webhdfs_stat(FileStore *store, const char *path, FileInfo *info, GError **error)
{
    json_auto_t *status = webhdfs_status((WebStore *)store, path, error);
    *info = info_of(status);
    return status != NULL;
}

bool webhdfs_check_parent(WebStore *store, const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return webhdfs_stat(&store->base, parent, &(FileInfo){}, error);
}

static bool webhdfs_list(FileStore *store, const char *path, GPtrArray *entries, GError **error)
{
    WebStore *self = (WebStore *)store;
    json_auto_t *reply = webhdfs_call(self, &(WebRequest){"GET", "LISTSTATUS", path}, error);
    const json_t *statuses = json_object_get(json_object_get(reply, "FileStatuses"), "FileStatus");
    json_each (status, statuses) {
        if (!is_status(status))
            return reject(self, path, error);
        FileInfo info = info_of(status);
        file_entry_add(entries, bytes_of_string(text_or_empty(status, "pathSuffix")), &info);
    }
    return reply && (json_is_array(statuses) || reject(self, path, error));
}

/* The server makes the parents too, which will not do where each must be given to another owner. */
static bool webhdfs_make_directory(FileStore *store, const char *path, unsigned mode, GError **error)
{
    g_autofree char *permission = g_strdup_printf("%o", mode);
    return ((!store->owner && !store->group) || webhdfs_check_parent((WebStore *)store, path, error)) &&
           webhdfs_do((WebStore *)store, &(WebRequest){"PUT", "MKDIRS", path, {{"permission", permission}}}, error);
}

static bool webhdfs_set_attributes(FileStore *store, const char *path, const FileAttributes *attributes, GError **error)
{
    WebStore *self = (WebStore *)store;
    g_autofree char *permission = g_strdup_printf("%o", attributes->mode);
    g_autofree char *time = g_strdup_printf("%" G_GINT64_FORMAT, attributes->modified_ms);
    WebRequest owner = {"PUT", "SETOWNER", path, {{"owner", attributes->owner}, {"group", attributes->group}}};
    WebRequest mode = {"PUT", "SETPERMISSION", path, {{"permission", permission}}};
    WebRequest times = {"PUT", "SETTIMES", path, {{"modificationtime", time}}};
    return ((!attributes->owner && !attributes->group) || webhdfs_do(self, &owner, error)) &&
           (!attributes->mode || webhdfs_do(self, &mode, error)) &&
           (!attributes->modified_ms || webhdfs_do(self, &times, error));
}

static bool webhdfs_remove(FileStore *store, const char *path, bool, GError **error)
{
    return webhdfs_do((WebStore *)store, &(WebRequest){"DELETE", "DELETE", path, {{"recursive", "true"}}}, error);
}

/* A server before Hadoop 3.4 does not tell, which counts as room enough. */
static bool webhdfs_free_space(FileStore *store, const char *, guint64 *bytes, GError **error)
{
    WebStore *self = (WebStore *)store;
    json_auto_t *space = webhdfs_call(self, &(WebRequest){"GET", "GETSTATUS", "/"}, error);
    json_auto_t *usual = space ? webhdfs_call(self, &(WebRequest){"GET", "GETSERVERDEFAULTS", "/"}, error) : NULL;
    gint64 replication = json_int(json_object_get(usual, "FsServerDefaults"), "replication");
    gint64 remaining = json_int_or(json_object_get(space, "FsStatus"), "remaining", G_MAXINT64);
    *bytes = (guint64)(remaining / MAX(replication, 1));
    return usual || error_forgive(error, ERROR_FAILED);
}

static void webhdfs_close(FileStore *store)
{
    WebStore *self = (WebStore *)store;
    http_free(self->http);
    g_array_unref(self->namenodes.addresses);
    g_free(self->user);
    g_free(self);
}

FileStore *webhdfs_store_new(const FileServer *server)
{
    static const FileDriver driver = {
        .capabilities = FILE_CAN_REMOVE_TREE,
        .close = webhdfs_close,
        .stat = webhdfs_stat,
        .list = webhdfs_list,
        .make_directory = webhdfs_make_directory,
        .set_attributes = webhdfs_set_attributes,
        .remove = webhdfs_remove,
        .rename = webhdfs_rename,
        .free_space = webhdfs_free_space,
        .open = webhdfs_open,
        .read = webhdfs_read,
        .close_reader = webhdfs_close_reader,
        .create = webhdfs_create,
        .append = webhdfs_append,
        .write = webhdfs_write,
        .finish = webhdfs_finish,
        .close_writer = webhdfs_close_writer,
        .settle = webhdfs_settle,
    };
    const json_t *cluster = server->reach->settings;
    WebStore *self = g_new(WebStore, 1);
    *self = (WebStore){
        .base = {.driver = &driver, .reach = server->reach, .timeout_seconds = config_timeout(cluster)},
        .namenodes = {g_array_ref(server->namenodes)},
        .has_tls = server->namenode_port == NAMENODE_HTTPS,
        .user = g_strdup(server->user),
        .http = http_new(server->reach),
    };
    return &self->base;
}
