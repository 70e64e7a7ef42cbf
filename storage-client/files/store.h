/* One interface to a tree of files, wherever it lies. Paths are relative to the store's root, and "" is the root.
 * A store may be shared between threads; a reader or writer may not. */
#pragma once

#include "base/config.h"

typedef struct FileStore FileStore;
typedef struct FileReader FileReader;
typedef struct FileWriter FileWriter;

typedef enum {
    FILE_CAN_CHECKSUM = 1 << 0,    /* file_checksum does not have to read the file */
    FILE_CAN_REMOVE_TREE = 1 << 1, /* one call removes a directory and its contents */
    FILE_CAN_LOCATE = 1 << 2,      /* its bytes lie on hosts that can be asked for, and chosen */
    /* It holds objects. A file appears whole, when it is finished; none can be renamed or appended to, or has an owner.
     * A directory has no time, and may be listed for a while after its last file has gone. */
    FILE_IS_FLAT = 1 << 3,
} FileCapability;

typedef struct {
    bool is_directory;
    guint64 size;
    gint64 modified_ms;
    unsigned mode;
    char owner[128], group[128]; /* names or numbers, as the store has them */
} FileInfo;

typedef struct {
    FileInfo info;
    char name[];
} FileEntry;

/* What is zero or NULL is left as it is. */
typedef struct {
    const char *owner, *group;
    unsigned mode;
    gint64 modified_ms;
} FileAttributes;

enum { FILE_SUM_SPAN = 512 };

/* A run of a file's bytes. When it comes from HDFS it may keep its packets' checksums, one big-endian CRC32C for
 * each FILE_SUM_SPAN bytes, which then pass unchanged to an HDFS writer. Otherwise `sums` is empty. */
typedef struct {
    GByteArray *data, *sums;
} FileChunk;

FileChunk file_chunk_new(void);
void file_chunk_clear(FileChunk *chunk);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FileChunk, file_chunk_clear)

typedef struct {
    const Config *config;    /* for [ssh] sections */
    const json_t *cluster;   /* optional: a cluster's settings, for its user and timeout */
    const json_t *hdfs_site; /* optional: see hdfs_site_import */
} FileStoreOptions;

/* Whether the text is the URL of a file tree, rather than a cluster's name, directory or URL. */
bool file_is_location(const char *text);

/* Takes hdfs://, s3a://, sftp://, file:// or an absolute path. Connects on first use. The options' contents must
 * outlive it. */
FileStore *file_store_open(const char *url, const FileStoreOptions *options, GError **error);
void file_store_close(FileStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileStore, file_store_close)

/* The root's URL in a normal form, with its port. */
const char *file_store_url(const FileStore *store);
/* Two gateways may lead to different servers of one name. */
bool file_store_is_same(const FileStore *a, const FileStore *b);
bool file_store_can(const FileStore *store, FileCapability capability);
int file_store_timeout(const FileStore *store);
/* The bytes that new files can still hold, replicas allowed for. */
bool file_store_free_space(FileStore *store, guint64 *bytes, GError **error);

/* Sets the owner, group and mode of all that is made from now on. Files do not get the execute bits. */
void file_store_set_defaults(FileStore *store, const FileAttributes *defaults);

/* A missing path is ERROR_NOT_FOUND. */
bool file_stat(FileStore *store, const char *path, FileInfo *info, GError **error);
bool file_exists(FileStore *store, const char *path, bool *exists, GError **error);
/* FileEntry items, sorted by name. A missing directory is empty. */
GPtrArray *file_list(FileStore *store, const char *path, GError **error);
bool file_make_directories(FileStore *store, const char *path, GError **error);
bool file_set_attributes(FileStore *store, const char *path, const FileAttributes *attributes, GError **error);
/* Removes a file or a whole directory. A missing path is no error. */
bool file_remove(FileStore *store, const char *path, GError **error);

typedef enum { FILE_KEEP_EXISTING, FILE_REPLACE } FileRenameMode;

/* Makes the new parent directories as needed. Only a file can be replaced. */
bool file_rename(FileStore *store, const char *from, const char *to, FileRenameMode mode, GError **error);

/* The same, but a missing directory is ERROR_NOT_FOUND. */
bool file_rename_strictly(FileStore *store, const char *from, const char *to, FileRenameMode mode, GError **error);

/* With FILE_CAN_LOCATE: calls `visit` for each replica of each block. Gives the file's size. */
typedef void (*FileHostVisitor)(void *context, const char *host, guint64 bytes);
bool file_locate(FileStore *store, const char *path, FileHostVisitor visit, void *context, guint64 *size,
                 GError **error);

FileReader *file_open(FileStore *store, const char *path, guint64 offset, GError **error);
/* Fills the chunk with about `size` bytes, or with none at the end of the file. */
bool file_read(FileReader *reader, size_t size, FileChunk *chunk, GError **error);
void file_reader_close(FileReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileReader, file_reader_close)

/* Makes the parent directories as needed, and replaces any file of that name. */
FileWriter *file_create(FileStore *store, const char *path, GError **error);
/* The same, but a missing directory is ERROR_NOT_FOUND. */
FileWriter *file_create_strictly(FileStore *store, const char *path, GError **error);
/* Closes a file that a dead writer left open, so that it can be read and appended to. */
bool file_settle(FileStore *store, const char *path, GError **error);
FileWriter *file_append(FileStore *store, const char *path, GError **error);

typedef struct {
    const char *note; /* the path of a small file that records how far it has got */
    guint64 size;
    const guint32 *crc; /* optional: the CRC32C that the bytes will have, to be kept for file_checksum */
    bool resumes;       /* otherwise, whatever the note records is dropped */
    guint64 kept;       /* set to the offset from which to write */
    guint32 kept_crc;   /* set to the CRC32C of the bytes before it */
} FileUpload;

/* With FILE_IS_FLAT: as file_create, but another process can go on with a file that is not finished. */
FileWriter *file_upload(FileStore *store, const char *path, FileUpload *upload, GError **error);
/* Drops the bytes that such a note records, and the note. */
bool file_abandon(FileStore *store, const char *note, GError **error);

/* Asks for a replica on this host of what is written from now on. NULL, or a store with no hosts, does nothing. */
void file_prefer_host(FileWriter *writer, const char *host);
bool file_write(FileWriter *writer, const FileChunk *chunk, GError **error);
/* Returns once the store holds every byte. Without it, closing leaves some prefix of what was written. */
bool file_finish(FileWriter *writer, GError **error);
void file_writer_close(FileWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileWriter, file_writer_close)

/* The CRC32C of the contents: from the store's own records if it has them, and otherwise by reading. */
bool file_checksum(FileStore *store, const char *path, guint32 *crc, GError **error);
/* The same, always by reading every byte. */
bool file_checksum_deep(FileStore *store, const char *path, guint32 *crc, GError **error);

/* Reads to the end, or until it has more than the limit. */
GByteArray *file_read_rest(FileReader *reader, size_t limit, GError **error);
/* Reads a whole file, refusing one above the limit. */
GByteArray *file_load(FileStore *store, const char *path, size_t limit, GError **error);
bool file_save(FileStore *store, const char *path, Bytes contents, GError **error);
bool file_save_near(FileStore *store, const char *path, Bytes contents, const char *host, GError **error);
