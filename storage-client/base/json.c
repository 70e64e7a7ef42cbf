#include "base/json.h"

const char *json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

gint64 json_int(const json_t *object, const char *key)
{
    return json_int_or(object, key, 0);
}

gint64 json_int_or(const json_t *object, const char *key, gint64 fallback)
{
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) ? json_integer_value(value) : fallback;
}

bool json_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

Bytes json_contents(const json_t *string)
{
    return (Bytes){json_string_length(string), (uint8_t *)json_string_value(string)};
}

json_t *json_escaped(Bytes bytes)
{
    g_autofree char *text = bytes_escape(bytes);
    return json_string_nocheck(text);
}

GString *json_unescaped(const json_t *string)
{
    g_autoptr(GError) error = NULL;
    GString *bytes = bytes_unescape(json_contents(string), &error);
    return bytes ? bytes : g_string_new(json_string_value(string));
}

Bytes json_take_bytes(const json_t *string)
{
    GString *bytes = json_unescaped(string);
    size_t length = bytes->len;
    return (Bytes){length, (uint8_t *)g_string_free(bytes, FALSE)};
}

bool json_is_escaped(const json_t *value)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) bytes = json_is_string(value) ? bytes_unescape(json_contents(value), &error) : NULL;
    return bytes != NULL;
}

json_t *json_valid_string(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    return json_string_nocheck(valid);
}

json_t *json_of_error(const GError *error)
{
    return json_pack("{s{ss so}}", "error", "kind", error_traits(error)->name, "message",
                     json_valid_string(error->message));
}

bool json_has_string(const json_t *array, const char *text)
{
    json_each (item, array) {
        if (g_strcmp0(json_string_value(item), text) == 0)
            return true;
    }
    return false;
}

json_t *json_find(const json_t *array, const char *key, const char *text)
{
    json_each (item, array) {
        if (g_strcmp0(json_text(item, key), text) == 0)
            return item;
    }
    return NULL;
}

static int compare_by_key(const void *left, const void *right, void *key)
{
    const json_t *a = *(json_t *const *)left;
    const json_t *b = *(json_t *const *)right;
    int order = g_strcmp0(json_text(a, key), json_text(b, key));
    return order ? order : (json_int(a, key) > json_int(b, key)) - (json_int(a, key) < json_int(b, key));
}

void json_sort_by(json_t *array, const char *key)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    json_each (item, array)
        g_ptr_array_add(items, json_incref(item));
    g_ptr_array_sort_with_data(items, compare_by_key, (void *)key);
    for (guint i = 0; i < items->len; i++)
        json_array_set_new(array, i, items->pdata[i]);
}
