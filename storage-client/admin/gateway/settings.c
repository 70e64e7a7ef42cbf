#include "admin/gateway/settings.h"

/* What Java makes of bytes that are not UTF-8. */
#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

json_t *settings_printed(const json_t *text)
{
    return json_escaped(json_contents(text));
}

json_t *settings_from_gateway(const json_t *object, const char *skipped)
{
    json_t *map = json_object();
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        g_autofree char *name = bytes_escape(bytes_of_string(key));
        if (json_is_string(value) && !text_equal(key, skipped))
            json_object_set_new(map, name, settings_printed(value));
    }
    return map;
}

json_t *settings_text(const Remote *remote, const json_t *printed, GError **error)
{
    g_autoptr(GString) bytes = json_unescaped(printed);
    if (!g_utf8_validate_len(bytes->str, bytes->len, NULL) || strstr(bytes->str, REPLACEMENT_CHARACTER))
        return gateway_lacks(remote, error, "A name or a setting that is not UTF-8 text");
    return json_string(bytes->str);
}

bool settings_to_gateway(const Remote *remote, const json_t *map, json_t *object, GError **error)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)map, key, value) {
        json_auto_t *printed = json_string_nocheck(key);
        json_auto_t *name = settings_text(remote, printed, error);
        if (name && json_object_get(object, json_string_value(name)))
            return gateway_lacks(remote, error, "A setting called '%.100s'", key);
        if (!name || json_object_set_new(object, json_string_value(name), settings_text(remote, value, error)) != 0)
            return false;
    }
    return true;
}
