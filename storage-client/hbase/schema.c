#include "hbase/schema.h"

static void add_pair(json_t *map, Bytes key, Bytes value)
{
    g_autofree char *name = bytes_escape(key);
    json_object_set_new(map, name, json_escaped(value));
}

json_t *schema_map_of_pairs(Pb__NameStringPair *const *pairs, size_t count)
{
    json_t *map = json_object();
    for (size_t i = 0; i < count; i++)
        add_pair(map, bytes_of_string(pairs[i]->name), bytes_of_string(pairs[i]->value));
    return map;
}

static json_t *settings_to_json(Pb__BytesBytesPair *const *attributes, size_t attribute_count,
                                Pb__NameStringPair *const *configuration, size_t configuration_count)
{
    json_t *first = json_object();
    for (size_t i = 0; i < attribute_count; i++)
        add_pair(first, attributes[i]->first, attributes[i]->second);
    return json_pack("{so so}", "attributes", first, "configuration",
                     schema_map_of_pairs(configuration, configuration_count));
}

json_t *schema_to_json(const Pb__TableSchema *schema)
{
    json_t *families = json_array();
    for (size_t i = 0; i < schema->n_column_families; i++) {
        const Pb__ColumnFamilySchema *from = schema->column_families[i];
        json_t *family = json_pack("{so}", "name", json_escaped(from->name));
        json_object_update_new(
            family, settings_to_json(from->attributes, from->n_attributes, from->configuration, from->n_configuration));
        json_array_append_new(families, family);
    }
    json_t *result =
        settings_to_json(schema->attributes, schema->n_attributes, schema->configuration, schema->n_configuration);
    json_object_set_new(result, "families", families);
    return result;
}

const char *schema_setting(const json_t *holder, const char *key)
{
    const char *value = json_text(json_object_get(holder, "attributes"), key);
    return value ? value : json_text(json_object_get(holder, "configuration"), key);
}

bool schema_setting_is(const json_t *holder, const char *key, const char *value)
{
    const char *set = schema_setting(holder, key);
    return set && g_ascii_strcasecmp(set, value) == 0;
}

const json_t *schema_find_family_with(const json_t *schema, const char *key, const char *value)
{
    json_each (family, json_object_get(schema, "families")) {
        if (schema_setting_is(family, key, value))
            return family;
    }
    return NULL;
}

char *schema_family_name(const json_t *family)
{
    return g_string_free(json_unescaped(json_object_get(family, "name")), FALSE);
}

bool schema_is_map(const json_t *map)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)map, key, value) {
        json_auto_t *name = json_string_nocheck(key);
        if (!*key || !json_is_escaped(name) || !json_is_escaped(value))
            return false;
    }
    return json_is_object(map);
}

static bool check_settings(const json_t *holder, GError **error)
{
    static const char *const keys[] = {"attributes", "configuration"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const json_t *map = json_object_get(holder, keys[i]);
        if (map && !schema_is_map(map))
            return fail(error, ERROR_USAGE, "A schema's %s must map names to strings.", keys[i]);
    }
    return true;
}

bool schema_check_tracker(const char *name, GError **error)
{
    return g_regex_match_simple("^(?i:DEFAULT|FILE)$|^\\w+(\\.[\\w$]+)+$", name, 0, 0) ||
           fail(error, ERROR_USAGE, "A store file tracker is DEFAULT, FILE or a class's whole name, not '%.100s'.",
                name);
}

bool schema_check(const json_t *schema, GError **error)
{
    const json_t *families = json_object_get(schema, "families");
    if (json_array_size(families) == 0)
        return fail(error, ERROR_USAGE, "Table must have at least one column family");
    json_each (family, families) {
        if (!json_is_escaped(json_object_get(family, "name")))
            return fail(error, ERROR_USAGE, "Each column family needs a name.");
        g_autoptr(GString) name = json_unescaped(json_object_get(family, "name"));
        if (!name_check_family(bytes_of_buffer(name), error) || !check_settings(family, error))
            return false;
    }
    return check_settings(schema, error);
}

static Bytes decode_key(const char *key)
{
    json_auto_t *text = json_string_nocheck(key);
    return json_take_bytes(text);
}

static Pb__BytesBytesPair **byte_pairs(const json_t *map, size_t *count)
{
    Pb__BytesBytesPair **pairs = g_new(Pb__BytesBytesPair *, json_object_size(map));
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)map, key, value) {
        Pb__BytesBytesPair *pair = pairs[(*count)++] = wire_new(&pb__bytes_bytes_pair__descriptor);
        pair->first = decode_key(key);
        pair->second = json_take_bytes(value);
    }
    return pairs;
}

Pb__NameStringPair **schema_string_pairs(const json_t *map, size_t *count)
{
    Pb__NameStringPair **pairs = g_new(Pb__NameStringPair *, json_object_size(map));
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)map, key, value) {
        Pb__NameStringPair *pair = pairs[(*count)++] = wire_new(&pb__name_string_pair__descriptor);
        pair->name = (char *)decode_key(key).data;
        pair->value = (char *)json_take_bytes(value).data;
    }
    return pairs;
}

Pb__TableSchema *schema_from_json(const char *table, const json_t *schema)
{
    const json_t *families = json_object_get(schema, "families");
    Pb__TableName name = name_split_table(table);
    Pb__TableSchema *to = wire_new(&pb__table_schema__descriptor);
    to->table_name = wire_copy(&name);
    to->attributes = byte_pairs(json_object_get(schema, "attributes"), &to->n_attributes);
    to->configuration = schema_string_pairs(json_object_get(schema, "configuration"), &to->n_configuration);
    to->column_families = g_new(Pb__ColumnFamilySchema *, json_array_size(families));
    json_each (from, families) {
        Pb__ColumnFamilySchema *family = wire_new(&pb__column_family_schema__descriptor);
        family->name = json_take_bytes(json_object_get(from, "name"));
        family->attributes = byte_pairs(json_object_get(from, "attributes"), &family->n_attributes);
        family->configuration = schema_string_pairs(json_object_get(from, "configuration"), &family->n_configuration);
        to->column_families[to->n_column_families++] = family;
    }
    return to;
}
