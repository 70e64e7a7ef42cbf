/* A table's coprocessors: the attributes coprocessor$N => 'JAR|CLASS|PRIORITY|ARGUMENTS'. */
#include "commands/ddl/ddl.h"

#define KEY_PREFIX "coprocessor$"

enum { USER_PRIORITY = G_MAXINT32 / 2 };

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

static bool is_key(const char *key)
{
    return g_ascii_strncasecmp(key, KEY_PREFIX, strlen(KEY_PREFIX)) == 0;
}

static const char *key_of_class(json_t *attributes, const char *class_name)
{
    const char *key;
    json_t *value;
    json_object_foreach (attributes, key, value) {
        g_autofree char *present = is_key(key) ? class_of_coprocessor(json_string_value(value)) : NULL;
        if (text_equal(present, class_name))
            return key;
    }
    return NULL;
}

static char *next_key(json_t *attributes)
{
    gint64 highest = 0;
    const char *key;
    json_t *value;
    json_object_foreach (attributes, key, value) {
        if (is_key(key))
            highest = MAX(highest, (gint32)g_ascii_strtoll(key + strlen(KEY_PREFIX), NULL, 10));
    }
    return g_strdup_printf(KEY_PREFIX "%" G_GINT64_FORMAT, highest + 1);
}

bool coprocessors_add(json_t *attributes, json_t *typed, const char *described_as, GError **error)
{
    bool is_class = json_is_string(typed) && !strchr(json_string_value(typed), '|');
    json_auto_t *hash = is_class ? json_pack("{sO}", "classname", typed) : json_incref(typed);
    g_autofree char *spec =
        json_is_object(hash) ? coprocessor_of_hash(hash, error) : g_strstrip(bytes_escape(json_contents(typed)));
    g_autofree char *class_name = spec ? class_of_coprocessor(spec) : NULL;
    if (!class_name || !*class_name)
        return class_name && fail(error, ERROR_USAGE, "A COPROCESSOR is 'JAR|CLASS|PRIORITY|ARGUMENTS'.");
    const char *key = key_of_class(attributes, class_name);
    if (key && !described_as)
        return fail(error, ERROR_USAGE, "Coprocessor %s already exists.", class_name);
    if (!key && described_as && is_key(described_as) && !json_object_get(attributes, described_as))
        key = described_as;
    g_autofree char *name = key ? g_strdup(key) : next_key(attributes);
    return json_object_set_new_nocheck(attributes, name, json_string(spec)) == 0;
}

bool coprocessors_remove(json_t *attributes, const char *class_name, GError **error)
{
    g_autofree char *key = g_strdup(key_of_class(attributes, class_name));
    return key ? json_object_del(attributes, key) == 0
               : fail(error, ERROR_NOT_FOUND, "The table has no coprocessor %s.", class_name);
}
