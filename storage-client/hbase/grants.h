/* A grant as JSON: {"user", "actions": some of "RWXCA", "family", "qualifier"}, the last two optional. */
#pragma once

#include "base/json.h"
#include "hbase/names.h"

#define GRANT_ACTIONS "RWXCA"

/* Adds the grant to an array. */
void grants_add(json_t *grants, Bytes user, const Pb__Permission *permission);
/* An array of READ, WRITE and so on, in HBase's order. */
json_t *grants_name_actions(const char *letters, GError **error);
/* Those that the table had when the snapshot was taken. */
json_t *grants_of_snapshot(const Pb__SnapshotDescription *description);
/* Whether one of the grants gives the user all that `wanted` does, on the same columns. */
bool grants_include(const json_t *grants, const json_t *wanted);
