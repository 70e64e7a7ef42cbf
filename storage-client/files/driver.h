/* What a kind of store implements. Drivers get absolute paths and do one thing per call; store.c does the rest.
 * Each driver's store, reader and writer begin with the structs below. */
#pragma once

#include "files/hdfs_site.h"
#include "files/store.h"
#include "net/reach.h"

typedef struct {
    unsigned capabilities;
    void (*close)(FileStore *store);

    bool (*stat)(FileStore *store, const char *path, FileInfo *info, GError **error);
    /* Adds the entries with file_entry_add. */
    bool (*list)(FileStore *store, const char *path, GPtrArray *entries, GError **error);
    /* ERROR_NOT_FOUND if the parent is missing. An existing directory is no error. */
    bool (*make_directory)(FileStore *store, const char *path, unsigned mode, GError **error);
    bool (*set_attributes)(FileStore *store, const char *path, const FileAttributes *attributes, GError **error);
    bool (*remove)(FileStore *store, const char *path, bool is_directory, GError **error);
    bool (*rename)(FileStore *store, const char *from, const char *to, FileRenameMode mode, GError **error);
    bool (*free_space)(FileStore *store, const char *path, guint64 *bytes, GError **error);

    FileReader *(*open)(FileStore *store, const char *path, guint64 offset, GError **error);
    /* Gets an empty chunk. */
    bool (*read)(FileReader *reader, size_t size, FileChunk *chunk, GError **error);
    void (*close_reader)(FileReader *reader);

    /* ERROR_NOT_FOUND if the parent is missing. */
    FileWriter *(*create)(FileStore *store, const char *path, unsigned mode, GError **error);
    FileWriter *(*append)(FileStore *store, const char *path, GError **error);
    bool (*write)(FileWriter *writer, const FileChunk *chunk, GError **error);
    bool (*finish)(FileWriter *writer, GError **error);
    void (*close_writer)(FileWriter *writer);

    /* Optional. */
    bool (*settle)(FileStore *store, const char *path, GError **error);
    /* With FILE_CAN_CHECKSUM. Clears *known for a file that has no CRC32C on record. */
    bool (*checksum)(FileStore *store, const char *path, guint32 *crc, bool *known, GError **error);
    /* With FILE_CAN_LOCATE. */
    bool (*locate)(FileStore *store, const char *path, FileHostVisitor visit, void *context, guint64 *size,
                   GError **error);
    void (*prefer_host)(FileWriter *writer, const char *host);
    /* With FILE_IS_FLAT. A note's path is relative. */
    FileWriter *(*upload)(FileStore *store, const char *path, FileUpload *upload, GError **error);
    bool (*abandon)(FileStore *store, const char *note, GError **error);
} FileDriver;

struct FileStore {
    const FileDriver *driver;
    Reach *reach; /* NULL for a local directory */
    int timeout_seconds;
    char *url, *root;
    char *owner, *group; /* NULL to leave them to the store */
    unsigned mode;
};

struct FileReader {
    const FileDriver *driver;
};

struct FileWriter {
    const FileDriver *driver;
};

/* A location's URL, taken apart. */
typedef struct {
    const char *user; /* or NULL */
    Address address;
    const FileStoreOptions *options;
    Reach *reach;      /* becomes the store's */
    GArray *namenodes; /* for HDFS by any protocol: each Address, of which `address` is the first */
    NameNodePort namenode_port;
} FileServer;

/* These set `driver` and `timeout_seconds`; `close` frees the struct. */
FileStore *local_store_new(const FileServer *server);
FileStore *hdfs_store_new(const FileServer *server);
FileStore *s3_store_new(const FileServer *server); /* its address is the bucket */
FileStore *sftp_store_new(const FileServer *server);
FileStore *webhdfs_store_new(const FileServer *server);

void file_entry_add(GPtrArray *entries, Bytes name, const FileInfo *info);
