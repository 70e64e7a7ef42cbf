/* A run is an export's missing files, dealt out in shards to workers elsewhere. It is a directory in the target's
 * staging area, through which alone they and the job that waits for them are in touch:
 *
 *     markers/          one empty file for each shard, whose name tells how far it has got
 *     N/list.json       the files of shard N
 *     N/files-X/        those files as they arrive, and at last a list of their checksums
 *     N/error           why its latest attempt failed
 *
 * A worker renames files-X before it writes there, and never makes a directory. So each rename of that directory, or of
 * the run, shuts out every earlier writer, even one that was frozen and wakes up days later. */
#pragma once

#include "replication/location.h"

#define SHARD_LIST "list.json"
#define SHARD_ERROR "error"
#define SHARD_FILES_PREFIX "files-"
#define SHARD_CHECKSUMS "checksums"

enum { SHARDS_FORMAT = 1, MAX_SHARDS = 1000 };

typedef struct {
    FileStore *files;
    const char *table, *id;
} Run;

/* The path of a shard's directory, or of a name in it. */
char *run_path(const Run *run, unsigned shard, const char *name);
/* Writes a small file, unless its directory has gone. */
bool run_save(const Run *run, const char *path, Bytes contents, GError **error);
/* Shuts out all workers. A run that is closed already is no error. */
bool run_close(const Run *run, GError **error);

typedef enum { SHARD_IDLE, SHARD_BUSY, SHARD_DONE } ShardState;

typedef struct {
    unsigned shard;
    ShardState state;
    guint64 files, bytes; /* done so far */
    guint32 beat;         /* differs after each change */
} Marker;

bool marker_create(const Run *run, const Marker *marker, GError **error);
/* Changes *marker to the next, or fails with ERROR_NOT_FOUND if someone else has changed it or closed the run. */
bool marker_change(const Run *run, Marker *marker, Marker next, GError **error);
/* Each shard's Marker, in order. ERROR_NOT_FOUND means that the run is closed. */
GArray *markers_read(const Run *run, GError **error);
