/* What the parts of the WebHDFS driver share. It speaks to NameNodes and to HttpFS alike. */
#pragma once

#include "files/driver.h"
#include "files/namenodes.h"
#include "net/http.h"

typedef struct {
    FileStore base;
    NameNodes namenodes;
    bool has_tls;
    char *user; /* from the URL, which means simple authentication; or NULL */
    Http *http;
    _Atomic bool renames_strictly; /* known to obey a rename's options, which HttpFS does not */
    _Atomic guint64 block_size;    /* of the last file written, or 0 */
} WebStore;

/* request.c */

typedef struct {
    const char *method, *operation, *path;
    struct {
        const char *name, *value; /* left out if the value is NULL */
    } parameters[3];
    bool in_doubt; /* set once an attempt has got no answer */
} WebRequest;

/* Asks the active NameNode. A reply with no body is an empty object. */
json_t *webhdfs_call(WebStore *store, WebRequest *request, GError **error);
bool webhdfs_do(WebStore *store, WebRequest *request, GError **error);

typedef struct {
    Bytes bytes;
    bool goes_on; /* through http_write */
} WebBody;

/* For the requests that a NameNode passes on to a DataNode. Returns once the reply has begun well, or else once the
 * start of a body that goes on has been sent. */
HttpCall *webhdfs_transfer(WebStore *store, WebRequest *request, const WebBody *body, GError **error);
/* Fails with the server's exception unless the reply is a success. */
bool webhdfs_check_reply(const WebStore *store, HttpCall *call, GError **error);
/* Takes the rest of a reply that is JSON. */
json_t *webhdfs_load(HttpCall *call, GError **error);

/* driver.c */

/* An object with length, blockSize, encBit, ecBit and so on. */
json_t *webhdfs_status(WebStore *store, const char *path, GError **error);
/* Fails with ERROR_NOT_FOUND unless the path's directory exists. */
bool webhdfs_check_parent(WebStore *store, const char *path, GError **error);

/* rename.c */

bool webhdfs_rename(FileStore *store, const char *from, const char *to, FileRenameMode mode, GError **error);

/* reader.c */

FileReader *webhdfs_open(FileStore *store, const char *path, guint64 offset, GError **error);
bool webhdfs_read(FileReader *reader, size_t size, FileChunk *chunk, GError **error);
void webhdfs_close_reader(FileReader *reader);

/* writer.c */

FileWriter *webhdfs_create(FileStore *store, const char *path, unsigned mode, GError **error);
/* For a file that has just been made, and is empty. The attributes' texts must outlive the writer. */
FileWriter *webhdfs_fill(FileStore *store, const char *path, const FileAttributes *attributes);
bool webhdfs_settle(FileStore *store, const char *path, GError **error);
/* ERROR_CORRUPT for an erasure-coded file, which can only be written anew. */
FileWriter *webhdfs_append(FileStore *store, const char *path, GError **error);
bool webhdfs_write(FileWriter *writer, const FileChunk *chunk, GError **error);
bool webhdfs_finish(FileWriter *writer, GError **error);
void webhdfs_close_writer(FileWriter *writer);
