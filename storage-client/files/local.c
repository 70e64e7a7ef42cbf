/* The driver for this machine's directories. */
#include "files/driver.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

typedef struct {
    union {
        FileReader reader;
        FileWriter writer;
    };
    int fd;
    char *path;
} LocalFile;

static FileInfo info_of(const struct stat *status)
{
    FileInfo info = {
        .is_directory = S_ISDIR(status->st_mode),
        .size = (guint64)status->st_size,
        .modified_ms = status->st_mtim.tv_sec * 1000 + status->st_mtim.tv_nsec / 1000000,
        .mode = status->st_mode & 0777,
    };
    g_snprintf(info.owner, sizeof info.owner, "%u", status->st_uid);
    g_snprintf(info.group, sizeof info.group, "%u", status->st_gid);
    return info;
}

static bool local_stat(FileStore *, const char *path, FileInfo *info, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, "Cannot look at %s", path);
    *info = info_of(&status);
    return true;
}

static bool local_list(FileStore *, const char *path, GPtrArray *entries, GError **error)
{
    DIR *directory = opendir(path);
    if (!directory)
        return fail_errno(error, "Cannot list %s", path);
    for (const struct dirent *entry; errno = 0, (entry = readdir(directory));) {
        struct stat status;
        // NOLINTNEXTLINE(clang-analyzer-unix.StdCLibraryFunctions): an open directory has a descriptor
        if (fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            FileInfo info = info_of(&status);
            file_entry_add(entries, bytes_of_string(entry->d_name), &info);
        } else if (errno != ENOENT) {
            break;
        }
    }
    bool whole = errno == 0 || fail_errno(error, "Cannot list %s", path);
    closedir(directory);
    return whole;
}

static bool local_make_directory(FileStore *, const char *path, unsigned mode, GError **error)
{
    if (mkdir(path, mode) == 0 ? chmod(path, mode) == 0 : errno == EEXIST)
        return true;
    return fail_errno(error, "Cannot make the directory %s", path);
}

/* Takes a number or a name. NULL gives -1, which chown leaves alone. */
static bool find_id(const char *name, bool is_group, unsigned *id, GError **error)
{
    static GMutex lock; /* the look-ups return static memory */
    guint64 number = G_MAXUINT;
    bool found = !name || g_ascii_string_to_unsigned(name, 10, 0, G_MAXUINT, &number, NULL);
    if (!found) {
        g_mutex_lock(&lock);
        const struct group *group = is_group ? getgrnam(name) : NULL;
        const struct passwd *user = is_group ? NULL : getpwnam(name);
        found = group || user;
        number = group ? group->gr_gid : number;
        number = user ? user->pw_uid : number;
        g_mutex_unlock(&lock);
    }
    *id = (unsigned)number;
    return found || fail(error, ERROR_USAGE, "This machine has no %s '%s'.", is_group ? "group" : "user", name);
}

static bool local_set_attributes(FileStore *, const char *path, const FileAttributes *attributes, GError **error)
{
    uid_t user;
    gid_t group;
    if (!find_id(attributes->owner, false, &user, error) || !find_id(attributes->group, true, &group, error))
        return false;
    if ((attributes->owner || attributes->group) && chown(path, user, group) != 0)
        return fail_errno(error, "Cannot change the owner of %s", path);
    if (attributes->mode && chmod(path, attributes->mode) != 0)
        return fail_errno(error, "Cannot change the mode of %s", path);
    struct timespec time = {attributes->modified_ms / 1000, attributes->modified_ms % 1000 * 1000000};
    if (attributes->modified_ms && utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, 0) != 0)
        return fail_errno(error, "Cannot change the time of %s", path);
    return true;
}

static bool local_remove(FileStore *, const char *path, bool is_directory, GError **error)
{
    return (is_directory ? rmdir(path) : unlink(path)) == 0 || fail_errno(error, "Cannot remove %s", path);
}

static bool local_rename(FileStore *, const char *from, const char *to, FileRenameMode mode, GError **error)
{
    if (mode == FILE_KEEP_EXISTING && access(to, F_OK) == 0)
        return fail(error, ERROR_EXISTS, "%s already exists.", to);
    return rename(from, to) == 0 || fail_errno(error, "Cannot rename %s to %s", from, to);
}

static bool local_free_space(FileStore *, const char *path, guint64 *bytes, GError **error)
{
    struct statvfs status;
    if (statvfs(path, &status) != 0)
        return fail_errno(error, "Cannot find the free space in %s", path);
    *bytes = (guint64)status.f_bavail * status.f_frsize;
    return true;
}

static LocalFile *open_file(FileStore *store, const char *path, int flags, GError **error)
{
    int fd = open(path, flags | O_CLOEXEC, 0600);
    if (fd < 0) {
        error_set_errno(error, "Cannot open %s", path);
        return NULL;
    }
    LocalFile *file = g_new(LocalFile, 1);
    *file = (LocalFile){.reader = {store->driver}, .fd = fd, .path = g_strdup(path)};
    return file;
}

static void close_file(LocalFile *file)
{
    close(file->fd);
    g_free(file->path);
    g_free(file);
}

static FileReader *local_open(FileStore *store, const char *path, guint64 offset, GError **error)
{
    LocalFile *file = open_file(store, path, O_RDONLY, error);
    if (file)
        lseek(file->fd, (off_t)offset, SEEK_SET);
    return (FileReader *)file;
}

static bool local_read(FileReader *reader, size_t size, FileChunk *chunk, GError **error)
{
    const LocalFile *file = (LocalFile *)reader;
    g_byte_array_set_size(chunk->data, (guint)size);
    ssize_t got = TEMP_FAILURE_RETRY(read(file->fd, chunk->data->data, size));
    if (got < 0)
        return fail_errno(error, "Cannot read %s", file->path);
    g_byte_array_set_size(chunk->data, (guint)got);
    return true;
}

static void local_close_reader(FileReader *reader)
{
    close_file((LocalFile *)reader);
}

static FileWriter *local_create(FileStore *store, const char *path, unsigned mode, GError **error)
{
    LocalFile *file = open_file(store, path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, error);
    if (file)
        fchmod(file->fd, mode); /* a file system without modes may refuse, which does no harm */
    return (FileWriter *)file;
}

static FileWriter *local_append(FileStore *store, const char *path, GError **error)
{
    return (FileWriter *)open_file(store, path, O_WRONLY | O_APPEND | O_NOFOLLOW, error);
}

static bool local_write(FileWriter *writer, const FileChunk *chunk, GError **error)
{
    const LocalFile *file = (LocalFile *)writer;
    for (size_t done = 0; done < chunk->data->len;) {
        ssize_t put = TEMP_FAILURE_RETRY(write(file->fd, chunk->data->data + done, chunk->data->len - done));
        if (put < 0)
            return fail_errno(error, "Cannot write %s", file->path);
        done += (size_t)put;
    }
    /* Starting the disk now leaves little for the final sync to wait for. */
    sync_file_range(file->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    return true;
}

static bool local_finish(FileWriter *writer, GError **error)
{
    const LocalFile *file = (LocalFile *)writer;
    return fdatasync(file->fd) == 0 || fail_errno(error, "Cannot write %s", file->path);
}

static void local_close_writer(FileWriter *writer)
{
    close_file((LocalFile *)writer);
}

static void local_close(FileStore *store)
{
    g_free(store);
}

FileStore *local_store_new(const FileServer *)
{
    static const FileDriver driver = {
        .close = local_close,
        .stat = local_stat,
        .list = local_list,
        .make_directory = local_make_directory,
        .set_attributes = local_set_attributes,
        .remove = local_remove,
        .rename = local_rename,
        .free_space = local_free_space,
        .open = local_open,
        .read = local_read,
        .close_reader = local_close_reader,
        .create = local_create,
        .append = local_append,
        .write = local_write,
        .finish = local_finish,
        .close_writer = local_close_writer,
    };
    FileStore *store = g_new(FileStore, 1);
    *store = (FileStore){.driver = &driver, .timeout_seconds = DEFAULT_TIMEOUT_SECONDS};
    return store;
}
