/* The blocks of an erasure-coded or encrypted file are not its contents. Those pass through WebHDFS instead, whose
 * DataNodes code them, while all else about the file is still done natively. */
#include "files/hdfs/login.h"
#include "files/hdfs/tokens.h"
#include "files/webhdfs/webhdfs.h"

#include <string.h>

#define CODED " is erasure-coded"
#define ENCRYPTED " is in an encryption zone"
#define NEEDS_DETOUR ", so it must go through WebHDFS."

bool namenode_check_plain(const char *path, const Hdfs__ErasureCodingPolicy *coding,
                          const Hdfs__FileEncryptionInfo *encryption, GError **error)
{
    return (!coding && !encryption) ||
           fail(error, ERROR_FAILED, "%s%s" NEEDS_DETOUR, path, encryption ? ENCRYPTED : CODED);
}

static bool needs_detour(const GError *error)
{
    return error_is(error, ERROR_FAILED) && g_str_has_suffix(error->message, NEEDS_DETOUR);
}

/* The address may be a default, behind which another cluster's NameNode listens. */
static bool check_same_file(FileStore *store, FileStore *web, const char *path, GError **error)
{
    FileInfo theirs = {};
    FileInfo ours;
    if ((!web->driver->stat(web, path, &theirs, error) && !error_forgive(error, ERROR_NOT_FOUND)) ||
        !store->driver->stat(store, path, &ours, error))
        return false;
    return (ours.size == theirs.size && ours.modified_ms == theirs.modified_ms) ||
           fail(error, ERROR_FAILED, "The NameNode's HTTP address in the site files leads to another file system.");
}

static FileStore *open_web(HdfsStore *store, const char *path, GError **error)
{
    pb_auto Hdfs__Token *token = hdfs_uses_kerberos(store) ? tokens_find(store, error) : NULL;
    if (token)
        error_set(error, ERROR_UNSUPPORTED, "That needs Kerberos, and here there is only a delegation token.");
    if (*error)
        return NULL;
    FileServer server = {.user = hdfs_names_user(store) ? store->user : NULL, .reach = store->base.reach};
    g_autoptr(GArray) addresses = server.namenodes =
        hdfs_site_find_web(server.reach->site, namenodes_address(&store->namenodes, 0), &server.namenode_port, error);
    FileStore *web = addresses ? webhdfs_store_new(&server) : NULL;
    if (!web || check_same_file(&store->base, web, path, error))
        return web;
    web->driver->close(web);
    return NULL;
}

/* Clears the error that calls for the detour, or else adds to it why there is none. */
static FileStore *find_detour(HdfsStore *store, const char *path, GError **error)
{
    if (!needs_detour(*error))
        return NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&store->detour_lock);
    g_autoptr(GError) cause = NULL;
    if (store->detour || (store->detour = open_web(store, path, &cause))) {
        g_clear_error(error);
        return store->detour;
    }
    error_set(error, (ErrorKind)cause->code, "%s %s", (*error)->message, cause->message);
    if (error_is(*error, ERROR_FAILED) || error_is(*error, ERROR_UNREACHABLE))
        error_append(error, "Give the location, or the cluster's root, as a webhdfs:// or swebhdfs:// URL.");
    return NULL;
}

FileReader *detour_open(FileStore *store, const char *path, guint64 offset, GError **error)
{
    FileReader *reader = hdfs_open(store, path, offset, error);
    FileStore *web = find_detour((HdfsStore *)store, path, error);
    return web ? webhdfs_open(web, path, offset, error) : reader;
}

FileWriter *detour_append(FileStore *store, const char *path, GError **error)
{
    FileWriter *writer = hdfs_append(store, path, error);
    FileStore *web = find_detour((HdfsStore *)store, path, error);
    return web ? webhdfs_append(web, path, error) : writer;
}

bool detour_checksum(FileStore *store, const char *path, guint32 *crc, bool *known, GError **error)
{
    if (hdfs_checksum(store, path, crc, known, error) || !needs_detour(*error))
        return !*error;
    *known = false;
    g_clear_error(error);
    return true;
}

static Hdfs__HdfsFileStatus *create_empty(HdfsStore *store, const char *path, unsigned mode, GError **error)
{
    Hdfs__FsPermission permission = HDFS__FS_PERMISSION__INIT;
    permission.perm = mode;
    Hdfs__CreateRequest request = HDFS__CREATE_REQUEST__INIT;
    request.src = (char *)path;
    request.masked = &permission;
    request.client_name = store->client_name;
    request.create_flag = HDFS__CREATE_FLAG__CREATE | HDFS__CREATE_FLAG__OVERWRITE |
                          (store->only_replicates ? HDFS__CREATE_FLAG__SHOULD_REPLICATE : 0);
    request.n_crypto_protocol_version = 1;
    request.crypto_protocol_version = (Hdfs__CryptoProtocolVersion[]){HDFS__CRYPTO_PROTOCOL_VERSION__ENCRYPTION_ZONES};
    if (!namenode_defaults(store, &request.block_size, &request.replication, error))
        return NULL;
    pb_auto Hdfs__CreateResponse *reply =
        namenode_call(store, "create", &request, &hdfs__create_response__descriptor, error);
    return reply ? g_steal_pointer(&reply->fs) : NULL;
}

static bool close_empty(HdfsStore *store, const char *path, const Hdfs__HdfsFileStatus *status, GError **error)
{
    Hdfs__CompleteRequest request = HDFS__COMPLETE_REQUEST__INIT;
    request.src = (char *)path;
    request.client_name = store->client_name;
    request.file_id = status->file_id;
    return namenode_do(store, "complete", &request, error);
}

/* Only making a file shows for certain what its directory does to it. */
FileWriter *detour_create(FileStore *store, const char *path, unsigned mode, GError **error)
{
    HdfsStore *self = (HdfsStore *)store;
    pb_auto Hdfs__HdfsFileStatus *status = create_empty(self, path, mode, error);
    if (!status || (!status->ec_policy && !status->file_encryption_info))
        return status ? hdfs_begin_file(store, path, status, error) : NULL;
    if (!close_empty(self, path, status, error))
        return NULL;
    namenode_check_plain(path, status->ec_policy, status->file_encryption_info, error);
    FileStore *web = find_detour(self, path, error);
    if (web)
        return webhdfs_fill(web, path, &(FileAttributes){store->owner, store->group, mode});
    if (status->file_encryption_info || error_is(*error, ERROR_INTERRUPTED)) {
        g_autoptr(GError) ignored = NULL;
        store->driver->remove(store, path, false, &ignored);
        return NULL;
    }
    /* Replicas hold the same contents, and the native route can write those. */
    g_clear_error(error);
    self->only_replicates = true;
    pb_auto Hdfs__HdfsFileStatus *replicated = create_empty(self, path, mode, error);
    return replicated ? hdfs_begin_file(store, path, replicated, error) : NULL;
}
