/* Under the FILE store tracker, a store is the files that its .filelist names. When only the table's schema asks
 * for that tracker, HBase restores a snapshot over the table without rewriting those lists, and so the table goes
 * on serving its old files, or fails to open. */
#pragma once

#include "files/store.h"

/* Whether the table or one of its families chooses a tracker. Takes a schema as in hbase/schema.h. */
bool filelist_is_used(const json_t *schema);

/* Makes each store's list name the files in its directory. The table must be disabled, and freshly restored. */
bool filelist_rewrite(FileStore *root, const char *table, GError **error);
