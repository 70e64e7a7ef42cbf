/* A tree of files in HBase's layout: a cluster's root, or a plain directory that holds exported snapshots. */
#pragma once

#include "hbase/layout.h"
#include "replication/session.h"

/* hbsh's own files under a root. */
#define OWN_DIRECTORY ".hbsh"
/* At a plain location, the manifest of a deleted or replaced snapshot waits here until a delete frees its files. */
#define TRASH_DIRECTORY OWN_DIRECTORY "/trash"

typedef struct {
    char *name; /* finds it again from any working directory */
    FileStore *files;
    Cluster *cluster;   /* NULL if it was given by its URL */
    bool is_live;       /* HBase runs on it, and so its cleaner does */
    bool is_state;      /* it is a state directory, and holds only a journal */
    FileStore *working; /* hbase.snapshot.working.dir, where the cluster sets it */
} Location;

/* Takes a cluster or a URL, or NULL for the current cluster. The session owns the result. */
Location *location_find(Session *session, const char *name, GError **error);
Location *location_of_cluster(Session *session, Cluster *cluster, GError **error);
void location_free(Location *location);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Location, location_free)

/* Where the current cluster's `state` setting points: a place for jobs that change no root. */
Location *location_of_state(Session *session, const Cluster *cluster, const char *subdirectory, GError **error);

/* Checks that it can be written, and makes new files get the owner, group and mode of its root, or those that are
 * chosen. A plain directory that is missing is made with `new_mode`. */
bool location_adopt(Location *location, const FileAttributes *chosen, unsigned new_mode, GError **error);

/* Refuses a location that is the root of a protected cluster, by whatever name it was given. */
bool location_check_unprotected(const Session *session, const Location *location, GError **error);

/* The path of an HFile there, or NULL. */
char *location_find_hfile(const Location *location, const char *key, FileInfo *info, GError **error);
