#include "tabular/import/naming.h"

#include "base/text.h"

static json_t *split_text(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    json_auto_t *list = json_array();
    json_auto_t *map = json_object();
    for (char **part = parts; *part; part++) {
        json_array_append_new(list, json_string_nocheck(g_strstrip(*part)));
        char *equals = strchr(*part, '=');
        if (equals) {
            *equals = '\0';
            json_object_set_new_nocheck(map, g_strchomp(*part), json_string_nocheck(g_strchug(equals + 1)));
        }
    }
    return json_incref(json_object_size(map) == json_array_size(list) ? map : list);
}

static json_t *parse_name(const json_t *typed, GError **error)
{
    if (json_is_null(typed))
        return json_string("");
    if (!json_is_string(typed))
        return fail_null(error, ERROR_USAGE, "a column is text such as 'f:note', or nil to leave it out.");
    if (text_equal(json_string_value(typed), "HBASE_TS_KEY"))
        return fail_null(error, ERROR_USAGE,
                         "an import has one timestamp, which TIMESTAMP sets, and none for each row.");
    g_autoptr(GString) name = bytes_unescape(json_contents(typed), error);
    return name ? json_stringn_nocheck(name->str, name->len) : NULL;
}

json_t *naming_parse(const json_t *typed, GError **error)
{
    json_t *only = json_array_size(typed) == 1 ? json_array_get(typed, 0) : (json_t *)typed;
    json_auto_t *given = json_is_string(only) ? split_text(json_string_value(only))
                                              : json_incref(json_is_object(only) ? only : (json_t *)typed);
    json_auto_t *naming = json_is_object(given) ? json_object() : json_array();
    const char *from;
    json_t *to;
    json_object_foreach (given, from, to)
        json_object_set_new_nocheck(naming, from, parse_name(to, error));
    json_each (item, given)
        json_array_append_new(naming, parse_name(item, error));
    g_prefix_error(error, "COLUMNS: ");
    return *error ? NULL : json_incref(naming);
}

bool naming_is_stock(const json_t *naming)
{
    return json_has_string(naming, STOCK_KEY_COLUMN);
}

static bool is_alike(const char *text, Bytes field)
{
    return field.len > 0 && strlen(text) == field.len && g_ascii_strncasecmp(text, (char *)field.data, field.len) == 0;
}

bool naming_fits(const json_t *entry, Bytes field)
{
    const char *name = json_string_value(entry);
    const char *colon = name ? strchr(name, ':') : NULL;
    return name && (is_alike(name, field) || (colon && is_alike(colon + 1, field)));
}

static bool rename_column(Records *records, Bytes from, const json_t *to, json_t *names, GError **error)
{
    size_t column;
    if (!records_find_column(records, from, &column, error))
        return false;
    while (json_array_size(names) <= column)
        json_array_append_new(names, json_null());
    return json_array_set_new(names, column, json_copy((json_t *)to)) == 0;
}

static json_t *pick(const json_t *list, Records *records)
{
    json_auto_t *names = json_array();
    g_autoptr(GError) unknown = NULL;
    json_each (entry, list) {
        if (json_string_length(entry) == 0 || !rename_column(records, json_contents(entry), entry, names, &unknown))
            return NULL;
    }
    return json_incref(names);
}

json_t *naming_apply(const json_t *naming, Records *records, GError **error)
{
    json_auto_t *names = json_is_array(naming) ? pick(naming, records) : json_array();
    if (!names && records_format(records) == TEXT_JSONL)
        return fail_null(error, ERROR_USAGE, "COLUMNS: the members of JSON Lines have no order, so give a hash.");
    if (!names && json_array_size(naming) != records_column_count(records))
        return fail_null(error, ERROR_USAGE, "COLUMNS lists %zu columns, but %s has %zu.", json_array_size(naming),
                         records_name(records), records_column_count(records));
    const char *from;
    json_t *to;
    json_object_foreach ((json_t *)naming, from, to) {
        if (!rename_column(records, bytes_of_string(from), to, names, error))
            return NULL;
    }
    return json_incref(names ? names : (json_t *)naming);
}
