/* The HDFS driver's calls on names and attributes. */
#include "files/hdfs/hdfs.h"

#include <string.h>

static FileInfo info_of(const Hdfs__HdfsFileStatus *status)
{
    FileInfo info = {
        .is_directory = status->file_type == HDFS__HDFS_FILE_STATUS__FILE_TYPE__IS_DIR,
        .size = status->length,
        .modified_ms = (gint64)status->modification_time,
        .mode = status->permission->perm & 0777,
    };
    g_strlcpy(info.owner, status->owner, sizeof info.owner);
    g_strlcpy(info.group, status->group, sizeof info.group);
    return info;
}

static bool not_found(const HdfsStore *store, const char *path, GError **error)
{
    const Address *active = namenodes_address(&store->namenodes, store->namenodes.active);
    return fail(error, ERROR_NOT_FOUND, "hdfs://%s:%d%s does not exist.", active->host, active->port, path);
}

static bool hdfs_stat(FileStore *store, const char *path, FileInfo *info, GError **error)
{
    Hdfs__GetFileInfoRequest request = HDFS__GET_FILE_INFO_REQUEST__INIT;
    request.src = (char *)path;
    pb_auto Hdfs__GetFileInfoResponse *reply =
        namenode_call((HdfsStore *)store, "getFileInfo", &request, &hdfs__get_file_info_response__descriptor, error);
    if (!reply)
        return false;
    if (!reply->fs)
        return not_found((HdfsStore *)store, path, error);
    *info = info_of(reply->fs);
    return true;
}

static bool hdfs_list(FileStore *store, const char *path, GPtrArray *entries, GError **error)
{
    g_autoptr(GString) after = g_string_new(NULL);
    for (;;) {
        Hdfs__GetListingRequest request = HDFS__GET_LISTING_REQUEST__INIT;
        request.src = (char *)path;
        request.start_after = bytes_of_buffer(after);
        pb_auto Hdfs__GetListingResponse *reply =
            namenode_call((HdfsStore *)store, "getListing", &request, &hdfs__get_listing_response__descriptor, error);
        if (!reply)
            return false;
        const Hdfs__DirectoryListing *page = reply->dir_list;
        if (!page)
            return not_found((HdfsStore *)store, path, error);
        for (size_t i = 0; i < page->n_partial_listing; i++) {
            FileInfo info = info_of(page->partial_listing[i]);
            file_entry_add(entries, page->partial_listing[i]->path, &info);
        }
        if (page->remaining_entries == 0 || page->n_partial_listing == 0)
            return true;
        Bytes last = page->partial_listing[page->n_partial_listing - 1]->path;
        if (bytes_compare(last, request.start_after) == 0)
            return fail(error, ERROR_FAILED, "The NameNode's listing of %s does not advance.", path);
        g_string_append_len(g_string_truncate(after, 0), (char *)last.data, (gssize)last.len);
    }
}

static bool hdfs_make_directory(FileStore *store, const char *path, unsigned mode, GError **error)
{
    Hdfs__FsPermission permission = HDFS__FS_PERMISSION__INIT;
    permission.perm = mode;
    Hdfs__MkdirsRequest request = HDFS__MKDIRS_REQUEST__INIT;
    request.src = (char *)path;
    request.masked = &permission;
    /* Parents come in the same call, unless each must be given to another owner. */
    request.create_parent = !store->owner && !store->group;
    return namenode_do((HdfsStore *)store, "mkdirs", &request, error);
}

static bool hdfs_set_attributes(FileStore *store, const char *path, const FileAttributes *attributes, GError **error)
{
    HdfsStore *self = (HdfsStore *)store;
    Hdfs__SetOwnerRequest owner = HDFS__SET_OWNER_REQUEST__INIT;
    owner.src = (char *)path;
    owner.username = (char *)attributes->owner;
    owner.groupname = (char *)attributes->group;
    if ((owner.username || owner.groupname) && !namenode_do(self, "setOwner", &owner, error))
        return false;

    Hdfs__FsPermission permission = HDFS__FS_PERMISSION__INIT;
    permission.perm = attributes->mode;
    Hdfs__SetPermissionRequest mode = HDFS__SET_PERMISSION_REQUEST__INIT;
    mode.src = (char *)path;
    mode.permission = &permission;
    if (attributes->mode && !namenode_do(self, "setPermission", &mode, error))
        return false;

    Hdfs__SetTimesRequest times = HDFS__SET_TIMES_REQUEST__INIT;
    times.src = (char *)path;
    times.mtime = (guint64)attributes->modified_ms;
    times.atime = G_MAXUINT64; /* unchanged */
    return !attributes->modified_ms || namenode_do(self, "setTimes", &times, error);
}

static bool hdfs_remove(FileStore *store, const char *path, bool, GError **error)
{
    Hdfs__DeleteRequest request = HDFS__DELETE_REQUEST__INIT;
    request.src = (char *)path;
    request.recursive = true;
    return namenode_do((HdfsStore *)store, "delete", &request, error);
}

static bool hdfs_rename(FileStore *store, const char *from, const char *to, FileRenameMode mode, GError **error)
{
    Hdfs__Rename2Request request = HDFS__RENAME2_REQUEST__INIT;
    request.src = (char *)from;
    request.dst = (char *)to;
    request.overwrite_dest = mode == FILE_REPLACE;
    return namenode_do((HdfsStore *)store, "rename2", &request, error);
}

static bool hdfs_free_space(FileStore *store, const char *, guint64 *bytes, GError **error)
{
    Hdfs__GetFsStatusRequest request = HDFS__GET_FS_STATUS_REQUEST__INIT;
    pb_auto Hdfs__GetFsStatsResponse *reply =
        namenode_call((HdfsStore *)store, "getFsStats", &request, &hdfs__get_fs_stats_response__descriptor, error);
    guint64 block_size;
    guint32 replication;
    if (!reply || !namenode_defaults((HdfsStore *)store, &block_size, &replication, error))
        return false;
    *bytes = reply->remaining / replication;
    return true;
}

static void hdfs_close(FileStore *store)
{
    HdfsStore *self = (HdfsStore *)store;
    datanode_state_clear(self);
    g_clear_pointer(&self->nodes_by_host, g_hash_table_unref);
    g_ptr_array_unref(self->idle);
    g_array_unref(self->namenodes.addresses);
    if (self->detour)
        self->detour->driver->close(self->detour);
    g_mutex_clear(&self->detour_lock);
    g_mutex_clear(&self->lock);
    g_free(self->client_name);
    g_free(self->user);
    g_free(self);
}

FileStore *hdfs_store_new(const FileServer *server)
{
    static const FileDriver driver = {
        .capabilities = FILE_CAN_CHECKSUM | FILE_CAN_REMOVE_TREE | FILE_CAN_LOCATE,
        .close = hdfs_close,
        .stat = hdfs_stat,
        .list = hdfs_list,
        .make_directory = hdfs_make_directory,
        .set_attributes = hdfs_set_attributes,
        .remove = hdfs_remove,
        .rename = hdfs_rename,
        .free_space = hdfs_free_space,
        .open = detour_open,
        .read = hdfs_read,
        .close_reader = hdfs_close_reader,
        .create = detour_create,
        .append = detour_append,
        .write = hdfs_write,
        .finish = hdfs_finish,
        .close_writer = hdfs_close_writer,
        .settle = hdfs_settle,
        .checksum = detour_checksum,
        .locate = hdfs_locate,
        .prefer_host = hdfs_prefer_host,
    };
    const json_t *cluster = server->options->cluster;
    HdfsStore *self = g_new(HdfsStore, 1);
    *self = (HdfsStore){
        .base = {.driver = &driver, .timeout_seconds = config_timeout(cluster)},
        .namenodes = {g_array_ref(server->namenodes)},
        .user = g_strdup(server->user ? server->user : config_hadoop_user(cluster)),
        .client_name = g_strdup_printf("hbsh_%08x%08x", g_random_int(), g_random_int()),
        .idle = g_ptr_array_new_with_free_func((GDestroyNotify)g_async_queue_unref),
        .lease_renewed = g_get_monotonic_time(),
    };
    for (size_t i = 0; i < sizeof self->client_id; i++)
        self->client_id[i] = (guint8)g_random_int();
    for (guint i = 0; i < server->namenodes->len; i++)
        g_ptr_array_add(self->idle, g_async_queue_new_full((GDestroyNotify)socket_close));
    g_mutex_init(&self->detour_lock);
    g_mutex_init(&self->lock);
    datanode_state_init(self);
    return &self->base;
}
