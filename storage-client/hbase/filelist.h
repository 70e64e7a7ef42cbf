/* Under the FILE store tracker, a store is the files that its .filelist names, whatever else its directory holds. */
#pragma once

#include "files/store.h"
#include "hbase/names.h"

#define TRACKER_SETTING "hbase.store.file-tracker.impl"

/* Takes a schema as in hbase/schema.h, and one of its families. */
bool filelist_is_used(const json_t *schema, const json_t *family);

/* The list that HBase would read for the store, or ERROR_NOT_FOUND. The caller frees it. */
Pb__StoreFileList *filelist_read(FileStore *root, const char *store, GError **error);

/* Gives a store that has no list one that names the files in its directory. */
bool filelist_write(FileStore *root, const char *store, GError **error);
