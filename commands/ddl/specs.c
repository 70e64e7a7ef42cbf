/* From the arguments of create and alter to a schema. */
#include "base/text.h"
#include "commands/ddl/ddl.h"

typedef struct {
    const Param *const *known;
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

void specs_merge(json_t *map, const json_t *changes)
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

static bool remove_family(const Edit *edit, const char *name, GError **error)
{
    json_t *families = json_object_get(edit->schema, "families");
    json_each (family, families) {
        if (text_equal(json_text(family, "name"), name)) {
            const char *earlier = json_text(edit->rest, "deleted");
            json_object_set_new(edit->rest, "deleted",
                                earlier ? json_sprintf("%s, %s", earlier, name) : json_string(name));
            return json_array_remove(families, family_index) == 0;
        }
    }
    return fail(error, ERROR_NOT_FOUND, "The table has no column family '%s'.", name);
}

static bool remove_by(const Edit *edit, const char *method, const char *name, GError **error)
{
    json_t *attributes = json_object_get(edit->schema, "attributes");
    if (text_equal(method, "delete"))
        return remove_family(edit, name, error);
    if (text_equal(method, "table_remove_coprocessor"))
        return coprocessors_remove(attributes, name, error);
    return json_object_del(attributes, name) == 0 ||
           fail(error, ERROR_NOT_FOUND, "Could not find %s: %s",
                text_equal(method, "table_conf_unset") ? "configuration" : "attribute", name);
}

static bool apply_method(const Edit *edit, const char *method, const json_t *options, GError **error)
{
    bool by_class = text_equal(method, "table_remove_coprocessor");
    const json_t *names = json_object_get(options, by_class ? "classname" : "name");
    if (json_array_size(names) == 0)
        return fail(error, ERROR_USAGE, "%s parameter missing for %s method", by_class ? "CLASSNAME" : "NAME", method);
    json_each (name, names) {
        if (!remove_by(edit, method, json_string_value(name), error))
            return false;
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
    json_object_set(edit->rest, "reopen_regions", json_object_get(options, "reopen_regions"));
    if (method && !text_equal(method, "table_att"))
        return apply_method(edit, method, options, error);
    if (json_object_get(options, "classname"))
        return fail(error, ERROR_USAGE, "CLASSNAME goes with METHOD => 'table_remove_coprocessor'.");
    if (json_array_size(names) > 1)
        return fail(error, ERROR_USAGE, "A hash describes one family, so NAME takes one name.");

    const char *name = method ? NULL : json_string_value(json_array_get(names, 0));
    json_t *holder = name ? family_named(edit, name) : edit->schema;
    json_t *of_table = json_object_get(edit->schema, "attributes");
    json_auto_t *for_table = attributes_among(table_attributes, options);
    json_object_update_new(name ? json_object_get(edit->named, name) : edit->defaults,
                           attributes_among(family_attributes, options));
    specs_merge(of_table, for_table);
    specs_merge(json_object_get(holder, "attributes"), json_object_get(options, "metadata"));
    /* HBase 2 keeps a table's configuration among its attributes. */
    specs_merge(name ? json_object_get(holder, "configuration") : of_table, json_object_get(options, "configuration"));
    for (const Param *option = split_options; option->name; option++)
        json_object_set(edit->rest, option->name, json_object_get(options, option->name));
    return true;
}

/* Gives the bytes behind text that is just as describe prints them, and anything else as it is. */
static json_t *as_described(json_t *typed)
{
    g_autoptr(GString) bytes = json_is_escaped(typed) ? json_unescaped(typed) : NULL;
    json_auto_t *again = bytes ? json_escaped(bytes_of_buffer(bytes)) : NULL;
    return bytes && json_equal(again, typed) ? json_stringn_nocheck(bytes->str, bytes->len) : json_incref(typed);
}

static json_t *map_as_described(json_t *typed)
{
    json_t *map = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (typed, key, value) {
        json_auto_t *printed = json_string_nocheck(key);
        json_auto_t *name = as_described(printed);
        json_object_set_new_nocheck(map, json_string_value(name), as_described(value));
    }
    return map;
}

static bool is_named(const char *key, const char *name)
{
    return g_ascii_strcasecmp(key, name) == 0;
}

/* The stock shell takes any key that begins with "coprocessor", so that one hash can add several. */
// NOLINTNEXTLINE(misc-no-recursion): one level
static bool apply_typed_hash(Edit *edit, json_t *typed, bool is_described, GError **error)
{
    json_auto_t *others = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (typed, key, value) {
        bool is_map = json_is_object(value) && (is_named(key, "metadata") || is_named(key, "configuration"));
        json_auto_t *meant = is_map                                  ? map_as_described(value)
                             : is_described || is_named(key, "name") ? as_described(value)
                                                                     : json_incref(value);
        if (g_ascii_strncasecmp(key, "coprocessor", strlen("coprocessor")) == 0)
            coprocessors_add(json_object_get(edit->schema, "attributes"), meant, is_described ? key : NULL, error);
        else if (!is_named(key, "table_attributes"))
            json_object_set_nocheck(others, key, meant);
        else if (json_is_object(value) && !is_described)
            apply_typed_hash(edit, value, true, error);
        else
            error_set(error, ERROR_USAGE, "TABLE_ATTRIBUTES takes one hash of attributes.");
        if (*error)
            return false;
    }
    json_auto_t *options = json_object();
    return options_bind(edit->known, others, options, error) && apply_hash(edit, options, error);
}

bool specs_apply(const json_t *specs, const Param *const *options, json_t *schema, json_t *rest, GError **error)
{
    json_auto_t *named = json_object();
    json_auto_t *defaults = json_object();
    Edit edit = {options, schema, rest, named, defaults};
    json_each (spec, specs) {
        g_autofree char *name = json_is_string(spec) ? bytes_escape(json_contents(spec)) : NULL;
        if (name)
            family_named(&edit, name);
        else if (!json_is_object(spec))
            return fail(error, ERROR_USAGE, "After the table come family names and hashes.");
        else if (!apply_typed_hash(&edit, spec, false, error))
            return false;
    }
    if (json_object_size(defaults) > 0 && json_object_size(named) == 0)
        return fail(error, ERROR_USAGE, "%s belongs to a column family: name one.",
                    json_object_iter_key(json_object_iter(defaults)));
    json_each (family, json_object_get(schema, "families")) {
        const json_t *own = json_object_get(named, json_text(family, "name"));
        specs_merge(json_object_get(family, "attributes"), own ? defaults : NULL);
        specs_merge(json_object_get(family, "attributes"), own);
    }
    return true;
}
