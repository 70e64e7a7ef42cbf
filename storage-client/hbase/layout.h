/* Where HBase keeps things under its root, and what the name of a file in a store means. */
#pragma once

#include "files/store.h"
#include "hbase/names.h"

#define SNAPSHOTS_DIRECTORY ".hbase-snapshot"
#define WORKING_DIRECTORY SNAPSHOTS_DIRECTORY "/.tmp"
#define LIVE_DIRECTORY "data"
#define ARCHIVE_DIRECTORY "archive/data"
#define MOB_DIRECTORY "mobdir/data"
#define LINKS_PREFIX ".links-"
/* A table's MOB files lie in a region of their own, with this start key and an id of 0. */
#define MOB_REGION_START ".mob"

/* NAMESPACE/TABLE */
char *layout_table_path(const char *table);
/* The directory of a region that is in use, or with a family, of its store. */
char *layout_region_path(const char *table, const char *region, const char *family);
char *layout_snapshot_path(const char *snapshot);

/* A name in a store: HFILE, the link [NAMESPACE=]TABLE=REGION-HFILE, or either of them followed by .PARENT, which
 * refers to half of that file in the region PARENT. */
typedef struct {
    char *table;  /* for a link; otherwise NULL */
    char *region; /* likewise */
    char *hfile;
    char *parent; /* for a reference; otherwise NULL */
} StoreFileName;

bool store_file_name_parse(const char *text, StoreFileName *name, GError **error);
void store_file_name_clear(StoreFileName *name);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StoreFileName, store_file_name_clear)
char *store_file_link_name(const char *table, const char *region, const char *hfile);
/* Takes the table and region that hold the name, and gives those that hold the real file. */
void store_file_find_home(const StoreFileName *name, const char **table, const char **region);
