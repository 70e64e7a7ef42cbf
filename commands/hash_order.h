/* The stock shell prints many lists in the order of Java's HashMap, and scripts compare that text. */
#pragma once

#include "base/json.h"

/* Each gives a new array. The items are strings, or with a key objects that have a string under it. */
json_t *hash_order(const json_t *items, const char *key);
json_t *hash_order_of_keys(const json_t *object);
