#include "commands/hash_order.h"

static guint32 bucket_of(const char *text, guint32 buckets)
{
    guint32 hash = 0;
    for (; text && *text; text++)
        hash = 31 * hash + (guchar)*text;
    return (hash ^ hash >> 16) & (buckets - 1);
}

json_t *hash_order(const json_t *items, const char *key)
{
    guint32 buckets = 16;
    while (json_array_size(items) > buckets / 4 * 3)
        buckets *= 2;
    json_auto_t *entries = json_array();
    json_each (item, items) {
        guint32 bucket = bucket_of(key ? json_text(item, key) : json_string_value(item), buckets);
        json_array_append_new(entries, json_pack("{sI sO}", "bucket", (json_int_t)bucket, "item", item));
    }
    json_sort_by(entries, "bucket");
    json_t *ordered = json_array();
    json_each (entry, entries)
        json_array_append(ordered, json_object_get(entry, "item"));
    return ordered;
}

json_t *hash_order_of_keys(const json_t *object)
{
    json_auto_t *keys = json_array();
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value)
        json_array_append_new(keys, json_string(key));
    return hash_order(keys, NULL);
}
