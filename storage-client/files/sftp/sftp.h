/* What the parts of the SFTP driver share. */
#pragma once

#include "files/driver.h"
#include "net/ssh.h"

#include <libssh2_sftp.h>

/* The macros of libssh2 1.10 pass strlen as an unsigned int. */
#pragma GCC diagnostic ignored "-Wconversion"

typedef struct {
    FileStore base;
    char *host, *route;
    GAsyncQueue *idle;        /* of SftpLink */
    _Atomic guint piece_size; /* of writes; 0 until it is known */
} SftpStore;

/* One connection, which belongs to the thread that took it. */
typedef struct {
    SftpStore *store;
    Ssh *ssh;
    LIBSSH2_SFTP *sftp;
} SftpLink;

/* Takes an idle connection or makes one. */
SftpLink *sftp_link_take(FileStore *store, GError **error);
void sftp_link_release(SftpLink *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SftpLink, sftp_link_release)
void sftp_link_close(void *link);

/* Sets "Cannot VERB PATH" from the link's last failure, and returns false. */
bool sftp_fail(SftpLink *link, const char *verb, const char *path, GError **error);
/* The same, from a status. */
bool sftp_refuse(const SftpLink *link, unsigned long status, const char *verb, const char *path, GError **error);
bool sftp_link_free_space(SftpLink *link, const char *path, guint64 *bytes, GError **error);

FileReader *sftp_open(FileStore *store, const char *path, guint64 offset, GError **error);
bool sftp_read(FileReader *reader, size_t size, FileChunk *chunk, GError **error);
void sftp_close_reader(FileReader *reader);

FileWriter *sftp_create(FileStore *store, const char *path, unsigned mode, GError **error);
FileWriter *sftp_append(FileStore *store, const char *path, GError **error);
bool sftp_write(FileWriter *writer, const FileChunk *chunk, GError **error);
bool sftp_finish(FileWriter *writer, GError **error);
void sftp_close_writer(FileWriter *writer);

/* The usual umask. A mode with any of these bits takes a second call to set. */
enum { SFTP_UMASK = 022 };
