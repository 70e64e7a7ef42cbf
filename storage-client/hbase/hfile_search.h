/* Finds an HFile, which HBase moves between directories as it is written, used and archived. */
#pragma once

#include "files/store.h"

/* An HFile is known by its key, NAMESPACE/TABLE/REGION/FAMILY/HFILE, which is its path below any of the
 * directories that it may lie in. */
char *hfile_key(const char *table, const char *region, const char *family, const char *hfile);
/* The directory whose files tell the cleaner which links there are to an HFile. */
char *hfile_links_path(const char *key);
/* Calls `use` with each path of a key, in the order that a file moves through them, until it gives anything but
 * ERROR_NOT_FOUND. */
bool hfile_search(const char *key, bool (*use)(void *context, const char *path, GError **error), void *context,
                  GError **error);

/* The path where the file now lies, or NULL. */
char *hfile_find(FileStore *store, const char *key, FileInfo *info, GError **error);
/* Opens the file wherever it now lies. The caller closes the reader. */
FileReader *hfile_open(FileStore *store, const char *key, guint64 offset, GError **error);
bool hfile_checksum(FileStore *store, const char *key, bool deep, guint32 *crc, GError **error);
