/* The tables that read files which are not their own. */
#pragma once

#include "hbase/manifest.h"

/* The names of the other tables that link to files of this one, as clones do until they are compacted. */
json_t *dependents_find_clones(FileStore *root, const char *table, GError **error);

/* A table restored from a snapshot that holds references (a fresh split or merge) reads the parents' files through
 * that snapshot alone: HBase's cleaner takes them once it is deleted. Gives the names of the tables under the root
 * that hold such references, to files that no other lasting snapshot keeps. */
json_t *dependents_find(FileStore *root, const Manifest *manifest, GError **error);

/* Fails, naming the first of those tables, unless there are none. */
bool dependents_check_none(const json_t *tables, const char *snapshot, GError **error);
