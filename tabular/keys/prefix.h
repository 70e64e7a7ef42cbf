/* The salt or the hash prefix with which a key may begin, and the split keys that share out its values. */
#pragma once

#include "base/json.h"

enum { DEFAULT_REGIONS = 16 };

typedef struct {
    size_t width;    /* in digits: decimal for a salt, and otherwise hex. 0 for no prefix. */
    guint32 buckets; /* 0 unless it is a salt */
} KeyPrefix;

KeyPrefix prefix_of_salt(guint32 buckets);
/* How many values it has, counting no more than 2^32. No prefix has 1. */
guint64 prefix_count(KeyPrefix prefix);
/* One for each bucket of a salt. */
gint64 prefix_default_regions(KeyPrefix prefix);
/* Split keys, as in hbase/splits.h. Fails if there are more regions than values. */
json_t *prefix_splits(KeyPrefix prefix, gint64 regions, GError **error);
