/* A table's schema as JSON, with every string in the printed form of bytes:
 *
 *     {"attributes": {KEY: VALUE}, "configuration": {...},
 *      "families": [{"name": NAME, "attributes": {...}, "configuration": {...}}]}
 */
#pragma once

#include "base/json.h"
#include "hbase/names.h"

#define BLOCK_ENCODINGS "NONE|PREFIX|DIFF|FAST_DIFF|ROW_INDEX_V1"

json_t *schema_to_json(const Pb__TableSchema *schema);
bool schema_check(const json_t *schema, GError **error);
bool schema_check_tracker(const char *name, GError **error);
/* Takes a schema that schema_check has passed. The caller frees the message. */
Pb__TableSchema *schema_from_json(const char *table, const json_t *schema);

/* A setting of a table or of one family, from its attributes or else its configuration, or NULL. */
const char *schema_setting(const json_t *holder, const char *key);
/* Whether that setting is there and, in any letter case, has this value. */
bool schema_setting_is(const json_t *holder, const char *key, const char *value);
/* The first family with such a setting, or NULL. */
const json_t *schema_find_family_with(const json_t *schema, const char *key, const char *value);
/* A family's name as it is in paths. */
char *schema_family_name(const json_t *family);

/* Whether this is an object that maps printed bytes to printed bytes. */
bool schema_is_map(const json_t *map);
json_t *schema_map_of_pairs(Pb__NameStringPair *const *pairs, size_t count);
/* The caller's message owns the result. */
Pb__NameStringPair **schema_string_pairs(const json_t *map, size_t *count);
