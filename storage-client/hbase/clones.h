/* The tables that read another table's files through links, as clones do until they are compacted. */
#pragma once

#include "hbase/layout.h"

/* The names of the other tables that link to files of this one. */
json_t *clones_find(FileStore *root, const char *table, GError **error);
