/* The names that hbsh gives to snapshots. */
#pragma once

#include "base/json.h"

/* PREFIX-TABLE-TIME, and a pattern that matches such names. */
char *snapshot_stamp_name(const char *prefix, const char *table);
char *snapshot_stamp_pattern(const char *prefix, const char *table);
/* Whether it is one that a job makes for its own ends, and that goes by itself. */
bool snapshot_is_working(const char *name);
/* hbsh-PURPOSE-TABLE-TIME */
char *snapshot_new_name(const char *purpose, const char *table);
/* The descriptions in a list that have such a name and belong to the table, newest first. */
json_t *snapshot_select_own(const json_t *descriptions, const char *purpose, const char *table);
