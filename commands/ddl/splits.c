/* From the options of create to split keys. */
#include "hbase/splits.h"

#include "commands/ddl/ddl.h"
#include "tabular/keys/key.h"

enum { MAX_SPLITS_FILE_SIZE = 64 << 20 };

static json_t *splits_of_prefix(const json_t *options, GError **error)
{
    const json_t *typed = json_object_get(options, "key");
    g_autoptr(KeyDesign) key = typed ? key_parse(typed, error) : NULL;
    if (*error)
        return NULL;
    KeyPrefix prefix = key ? key->prefix : prefix_of_salt((guint32)json_int(options, "salt_buckets"));
    if (prefix.width == 0)
        return fail_null(error, ERROR_USAGE,
                         "The KEY has no salt or hash prefix to split by. Give suggest_splits a sample file.");
    return prefix_splits(prefix, json_int_or(options, "numregions", prefix_default_regions(prefix)), error);
}

json_t *specs_splits(const json_t *options, GError **error)
{
    const json_t *list = json_object_get(options, "splits");
    const char *path = json_text(options, "splits_file");
    const char *algorithm = json_text(options, "splitalgo");
    bool counted = json_object_get(options, "numregions") != NULL;
    int prefixes = (json_object_get(options, "salt_buckets") != NULL) + (json_object_get(options, "key") != NULL);
    if ((list != NULL) + (path != NULL) + (algorithm || (counted && !prefixes)) + prefixes > 1)
        return fail_null(error, ERROR_USAGE, "Give only one of SPLITS, SPLITS_FILE, SPLITALGO, SALT_BUCKETS and KEY.");
    if (prefixes)
        return splits_of_prefix(options, error);
    if (counted != (algorithm != NULL))
        return fail_null(error, ERROR_USAGE, "%s must be specified", counted ? "Split algorithm" : "Number of regions");
    if (algorithm)
        return splits_generate(algorithm, json_int(options, "numregions"), error);
    if (!path)
        return splits_from_list(list, error);
    g_autofree char *text = text_read_file(path, "splits file", MAX_SPLITS_FILE_SIZE, error);
    json_t *keys = text ? splits_from_text(text, error) : NULL;
    if (text && !keys)
        g_prefix_error(error, "%s: ", path);
    return keys;
}
