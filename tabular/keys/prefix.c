#include "tabular/keys/prefix.h"

#include "hbase/splits.h"

enum { COUNTED_DIGITS = 8 };

KeyPrefix prefix_of_salt(guint32 buckets)
{
    return (KeyPrefix){(size_t)g_snprintf(NULL, 0, "%u", buckets - 1), buckets};
}

guint64 prefix_count(KeyPrefix prefix)
{
    return prefix.buckets ? prefix.buckets : (guint64)1 << 4 * MIN(prefix.width, COUNTED_DIGITS);
}

gint64 prefix_default_regions(KeyPrefix prefix)
{
    return prefix.buckets ? prefix.buckets : DEFAULT_REGIONS;
}

json_t *prefix_splits(KeyPrefix prefix, gint64 regions, GError **error)
{
    guint64 values = prefix_count(prefix);
    if (regions < 2 || regions > MAX_REGIONS)
        return fail_null(error, ERROR_USAGE, "NUMREGIONS is from 2 to %d.", MAX_REGIONS);
    if ((guint64)regions > values)
        return fail_null(error, ERROR_USAGE,
                         "The key's prefix has %u values, which is too few for %u regions. Give suggest_splits a "
                         "sample file, so that it can cut within them.",
                         (unsigned)values, (unsigned)regions);
    json_t *keys = json_array();
    int width = (int)MIN(prefix.width, COUNTED_DIGITS);
    for (guint64 n = 1; n < (guint64)regions; n++) {
        unsigned value = (unsigned)(n * values / (guint64)regions);
        json_array_append_new(keys, json_sprintf(prefix.buckets ? "%0*u" : "%0*x", width, value));
    }
    return keys;
}
