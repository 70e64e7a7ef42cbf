/* ADMIN_LOAD_FILES has the region that holds "row" take "files", all or none, which maps their names to their families.
 * It gives {"loaded": false} if one of them does not fit that region.
 *
 * A region server moves whatever file it is told to, with its own rights. So a request gives no paths, but only the
 * names of files that were staged for that table, by someone who may write the cluster's root. Such a one may
 * also stage a note, LOADING_ORIGIN, that names a "directory" in the root's file system. A name FAMILY/FILE then stands
 * for that file there.
 *
 * ADMIN_LOAD_SETTINGS gives "frames_zstd" (see hbase/codec.h) and "replicates", from the site files. */
#pragma once

#define LOADING_ORIGIN "origin"
enum { LOADING_ORIGIN_FORMAT = 1 };

/* The path below the root of the file with this name. */
char *loading_path(const char *table, const char *name);
