/* From the arguments of create and alter to a schema and split keys. */
#include "base/text.h"
#include "commands/ddl/ddl.h"
#include "hbase/splits.h"

enum { MAX_SPLITS_FILE_SIZE = 64 << 20, USER_PRIORITY = G_MAXINT32 / 2 };

typedef struct {
    json_t *schema, *rest;
    json_t *named;    /* the families that the command names, by name */
    json_t *defaults; /* family attributes from hashes with no NAME */
} Edit;

static json_t *family_named(Edit *edit, const char *name)
{
    json_t *families = json_object_get(edit->schema, "families");
    json_t *family = json_find(families, "name", name);
    if (!family) {
        /* Old servers rely on the client for this default. */
        family = json_pack("{ss s{ss} s{}}", "name", name, "attributes", "VERSIONS", "1", "configuration");
        json_array_append_new(families, family);
    }
    if (!json_object_get(edit->named, name))
        json_object_set_new(edit->named, name, json_object());
    return family;
}

/* As in HBase, nil or an empty value removes a setting. */
static void merge(json_t *map, const json_t *changes)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)changes, key, value) {
        if (json_string_length(value) > 0)
            json_object_set(map, key, value);
        else
            json_object_del(map, key);
    }
}

static json_t *attributes_among(const Param *known, const json_t *options)
{
    json_t *attributes = json_object();
    for (const Param *attribute = known; attribute->name; attribute++) {
        json_t *value = json_object_get(options, attribute->name);
        if (!value)
            continue;
        g_autofree char *key = option_spelling(attribute->name, false);
        g_autofree char *text =
            json_is_string(value) ? g_strdup(json_string_value(value)) : json_dumps(value, JSON_ENCODE_ANY);
        json_object_set_new(attributes, key, json_string(text));
    }
    return attributes;
}

static char *coprocessor_of_hash(const json_t *hash, GError **error)
{
    const Param *const *parts = OPTIONS(PARAMS({"classname", PARAM_BYTES}, {"jar_path", PARAM_BYTES},
                                               {"priority", PARAM_INT, .max = G_MAXINT32}, {"properties", PARAM_MAP}));
    json_auto_t *spec = json_object();
    if (!options_bind(parts, hash, spec, error))
        return NULL;
    if (!json_text(spec, "classname"))
        return fail_null(error, ERROR_USAGE, "A COPROCESSOR needs a CLASSNAME.");
    GString *text = g_string_new(json_text(spec, "jar_path"));
    g_string_append_printf(text, "|%s|%" G_GINT64_FORMAT "|", json_text(spec, "classname"),
                           json_int_or(spec, "priority", USER_PRIORITY));
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(spec, "properties"), key, value)
        g_string_append_printf(text, "%s%s=%s", g_str_has_suffix(text->str, "|") ? "" : ",", key,
                               json_is_string(value) ? json_string_value(value) : "");
    return g_string_free(text, FALSE);
}

static char *class_of_coprocessor(const char *spec)
{
    g_auto(GStrv) parts = g_strsplit(spec, "|", 3);
    return g_strstrip(g_strdup(g_strv_length(parts) > 1 ? parts[1] : ""));
}

static bool add_coprocessor(json_t *attributes, json_t *typed, GError **error)
{
    bool is_class = json_is_string(typed) && !strchr(json_string_value(typed), '|');
    json_auto_t *hash = is_class ? json_pack("{sO}", "classname", typed) : json_incref(typed);
    g_autofree char *spec =
        json_is_object(hash) ? coprocessor_of_hash(hash, error) : g_strstrip(bytes_escape(json_contents(typed)));
    g_autofree char *class_name = spec ? class_of_coprocessor(spec) : NULL;
    if (!class_name || !*class_name)
        return class_name && fail(error, ERROR_USAGE, "A COPROCESSOR is 'JAR|CLASS|PRIORITY|ARGUMENTS'.");
    gint64 highest = 0;
    const char *key;
    json_t *value;
    json_object_foreach (attributes, key, value) {
        if (g_ascii_strncasecmp(key, "coprocessor$", strlen("coprocessor$")) != 0)
            continue;
        g_autofree char *present = class_of_coprocessor(json_string_value(value));
        if (text_equal(present, class_name))
            return fail(error, ERROR_USAGE, "Coprocessor %s already exists.", class_name);
        highest = MAX(highest, (gint32)g_ascii_strtoll(key + strlen("coprocessor$"), NULL, 10));
    }
    g_autofree char *name = g_strdup_printf("coprocessor$%" G_GINT64_FORMAT, highest + 1);
    return json_object_set_new(attributes, name, json_string(spec)) == 0;
}

static bool remove_family(const Edit *edit, const char *name, GError **error)
{
    json_t *families = json_object_get(edit->schema, "families");
    json_each (family, families) {
        if (text_equal(json_text(family, "name"), name)) {
            json_object_set_new(edit->rest, "deleted", json_string(name));
            return json_array_remove(families, family_index) == 0;
        }
    }
    return fail(error, ERROR_NOT_FOUND, "The table has no column family '%s'.", name);
}

static bool apply_method(const Edit *edit, const char *method, const json_t *names, GError **error)
{
    if (json_array_size(names) == 0)
        return fail(error, ERROR_USAGE, "NAME parameter missing for %s method", method);
    json_each (item, names) {
        const char *name = json_string_value(item);
        if (text_equal(method, "delete") ? !remove_family(edit, name, error)
                                         : json_object_del(json_object_get(edit->schema, "attributes"), name) != 0)
            return !*error && fail(error, ERROR_NOT_FOUND, "Could not find attribute: %s", name);
    }
    return true;
}

static bool apply_hash(Edit *edit, json_t *options, GError **error)
{
    const char *method = json_text(options, "method");
    const json_t *names = json_object_get(options, "name");
    if (json_object_get(options, "encryption_key"))
        return fail(error, ERROR_USAGE,
                    "ENCRYPTION_KEY takes the cluster's Java key store, which hbsh cannot use. With ENCRYPTION alone, "
                    "the servers make the keys.");
    if (json_text(options, "delete") && !remove_family(edit, json_text(options, "delete"), error))
        return false;
    if (method && !text_equal(method, "table_att"))
        return apply_method(edit, method, names, error);
    if (json_array_size(names) > 1)
        return fail(error, ERROR_USAGE, "A hash describes one family, so NAME takes one name.");

    const char *name = method ? NULL : json_string_value(json_array_get(names, 0));
    json_t *holder = name ? family_named(edit, name) : edit->schema;
    json_t *of_table = json_object_get(edit->schema, "attributes");
    json_auto_t *for_table = attributes_among(table_attributes, options);
    json_object_update_new(name ? json_object_get(edit->named, name) : edit->defaults,
                           attributes_among(family_attributes, options));
    merge(of_table, for_table);
    merge(json_object_get(holder, "attributes"), json_object_get(options, "metadata"));
    /* HBase 2 keeps a table's configuration among its attributes. */
    merge(name ? json_object_get(holder, "configuration") : of_table, json_object_get(options, "configuration"));
    for (const Param *option = split_options; option->name; option++)
        json_object_set(edit->rest, option->name, json_object_get(options, option->name));
    return true;
}

/* The stock shell takes any key that begins with "coprocessor", so that one hash can add several. */
static bool apply_typed_hash(Edit *edit, const json_t *typed, const Param *const *known, GError **error)
{
    json_auto_t *others = json_object();
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)typed, key, value) {
        if (g_ascii_strncasecmp(key, "coprocessor", strlen("coprocessor")) != 0)
            json_object_set_nocheck(others, key, value);
        else if (!add_coprocessor(json_object_get(edit->schema, "attributes"), value, error))
            return false;
    }
    json_auto_t *options = json_object();
    return options_bind(known, others, options, error) && apply_hash(edit, options, error);
}

bool specs_apply(const json_t *specs, const Param *const *options, json_t *schema, json_t *rest, GError **error)
{
    json_auto_t *named = json_object();
    json_auto_t *defaults = json_object();
    Edit edit = {schema, rest, named, defaults};
    json_each (spec, specs) {
        g_autofree char *name = json_is_string(spec) ? bytes_escape(json_contents(spec)) : NULL;
        if (name)
            family_named(&edit, name);
        else if (!json_is_object(spec))
            return fail(error, ERROR_USAGE, "After the table come family names and hashes.");
        else if (!apply_typed_hash(&edit, spec, options, error))
            return false;
    }
    if (json_object_size(defaults) > 0 && json_object_size(named) == 0)
        return fail(error, ERROR_USAGE, "%s belongs to a column family: name one.",
                    json_object_iter_key(json_object_iter(defaults)));
    json_each (family, json_object_get(schema, "families")) {
        const json_t *own = json_object_get(named, json_text(family, "name"));
        merge(json_object_get(family, "attributes"), own ? defaults : NULL);
        merge(json_object_get(family, "attributes"), own);
    }
    return true;
}

json_t *specs_splits(const json_t *options, GError **error)
{
    const json_t *list = json_object_get(options, "splits");
    const char *path = json_text(options, "splits_file");
    const char *algorithm = json_text(options, "splitalgo");
    bool counted = json_object_get(options, "numregions") != NULL;
    if ((list != NULL) + (path != NULL) + (counted || algorithm) > 1)
        return fail_null(error, ERROR_USAGE, "Give only one of SPLITS, SPLITS_FILE and NUMREGIONS.");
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
