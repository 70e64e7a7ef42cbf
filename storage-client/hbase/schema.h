/* A table's schema as JSON, with every string in the printed form of bytes:
 *
 *     {"attributes": {KEY: VALUE}, "configuration": {...},
 *      "families": [{"name": NAME, "attributes": {...}, "configuration": {...}}]}
 */
#pragma once

#include "base/json.h"
#include "hbase/names.h"

json_t *schema_to_json(const Pb__TableSchema *schema);
bool schema_check(const json_t *schema, GError **error);
/* Takes a schema that schema_check has passed. The caller frees the message. */
Pb__TableSchema *schema_from_json(const char *table, const json_t *schema);

/* Whether this is an object that maps printed bytes to printed bytes. */
bool schema_is_map(const json_t *map);
/* The caller's message owns the result. */
Pb__NameStringPair **schema_string_pairs(const json_t *map, size_t *count);
