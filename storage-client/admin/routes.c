#include "admin/routes.h"

#include "base/text.h"

void route_add_text(const Operation *operation, json_t *input, const char *name, const char *text)
{
    const Field *field = operation_field(operation, name);
    bool typed = field && (field->type == FIELD_BOOL || field->type == FIELD_COUNT);
    json_t *value = typed ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    /* What is malformed stays a string, for the operation's check to name. */
    json_object_set_new_nocheck(input, name, value ? value : json_string_nocheck(text));
}

static bool matches(char **pattern, char **parts)
{
    for (; *pattern && *parts; pattern++, parts++) {
        if (**pattern != '{' && !text_equal(*pattern, *parts))
            return false;
    }
    return !*pattern && !*parts;
}

const Operation *route_find(const char *method, const char *path, json_t *input, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", 8);
    for (const Operation *operation = admin_operations; operation < admin_operations + ADMIN_OPERATION_COUNT;
         operation++) {
        g_auto(GStrv) pattern = text_equal(operation->method, method) ? g_strsplit(operation->path, "/", -1) : NULL;
        if (!pattern || !matches(pattern, parts))
            continue;
        for (size_t i = 0; pattern[i]; i++) {
            if (pattern[i][0] == '{')
                route_add_text(operation, input, g_strdelimit(pattern[i] + 1, "}", '\0'), parts[i]);
        }
        return operation;
    }
    return fail_null(error, ERROR_USAGE, "No operation has the route %.10s %.200s.", method, path);
}

bool route_add_body(json_t *input, Bytes body, GError **error)
{
    json_error_t problem;
    json_auto_t *fields =
        body.len ? json_loadb((char *)body.data, body.len, JSON_REJECT_DUPLICATES, &problem) : json_object();
    if (!json_is_object(fields))
        return fail(error, ERROR_USAGE, "The body must be a JSON object%s%s.", fields ? "" : ": ",
                    fields ? "" : problem.text);
    const char *name;
    json_t *value;
    json_object_foreach (fields, name, value) {
        if (json_object_get(input, name) && !json_equal(json_object_get(input, name), value))
            return fail(error, ERROR_USAGE, "The field '%s' differs between the URL and the body.", name);
    }
    return json_object_update(input, fields) == 0;
}
