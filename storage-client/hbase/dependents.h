/* A table restored from a snapshot that holds references (a fresh split or merge) reads the parents' files through
 * that snapshot alone: HBase's cleaner takes them once it is deleted. */
#pragma once

#include "hbase/manifest.h"

/* The names of the tables under the root that hold such references, to files that no other lasting
 * snapshot keeps, as a JSON array. */
json_t *dependents_find(FileStore *root, const Manifest *manifest, GError **error);

/* Fails, naming the first of those tables, unless there are none. */
bool dependents_check_none(const json_t *tables, const char *snapshot, GError **error);
