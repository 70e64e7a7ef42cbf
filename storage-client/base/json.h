/* Shorthands over jansson. The getters take a NULL object, and give NULL, 0 or false for a missing key. */
#pragma once

#include "base/bytes.h"

#include <jansson.h>

const char *json_text(const json_t *object, const char *key);
gint64 json_int(const json_t *object, const char *key);
gint64 json_int_or(const json_t *object, const char *key, gint64 fallback);
bool json_flag(const json_t *object, const char *key);

/* The contents of a string, NULs included. */
Bytes json_contents(const json_t *string);
/* A string that holds the printed form of the bytes. */
json_t *json_escaped(Bytes bytes);
/* The bytes behind a printed form that is known to be well formed. NULL gives none. */
GString *json_unescaped(const json_t *string);
/* The same, for a message to own. They end in a NUL that is not counted. */
Bytes json_take_bytes(const json_t *string);
bool json_is_escaped(const json_t *value);
/* Text from outside, with invalid UTF-8 replaced. */
json_t *json_valid_string(const char *text);

/* {"error": {"kind": ..., "message": ...}} */
json_t *json_of_error(const GError *error);

/* Loops over an array. `item` is declared by the macro. */
#define json_each(item, array) json_each_from(item, (array), item##_index)
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared here
#define json_each_from(item, array, index)                                                                             \
    for (size_t index = 0, item##_once = 1; item##_once; item##_once = 0)                                              \
        for (json_t * item; (item = json_array_get(array, index)); index++)
// NOLINTEND(bugprone-macro-parentheses)

bool json_has_string(const json_t *array, const char *text);
/* The first object in the array with this text under the key, or NULL. */
json_t *json_find(const json_t *array, const char *key, const char *text);
/* Sorts an array of objects in place by a key, which holds text or integers. */
void json_sort_by(json_t *array, const char *key);
