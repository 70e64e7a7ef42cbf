#include "admin/routes.h"

#include "base/text.h"

enum { MAX_PATH_PARTS = 8 };

void route_add_text(const Operation *operation, json_t *input, const char *name, const char *text)
{
    const Field *field = operation_field(operation, name);
    bool typed = field && (field->type == FIELD_BOOL || field->type == FIELD_COUNT);
    json_t *value = typed && !strpbrk(text, "[{") ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    /* What is malformed stays a string, for the operation's check to name. */
    json_object_set_new_nocheck(input, name, value ? value : json_string_nocheck(text));
}

/* Whether a path fits an operation's, whose fields then go into the input. */
static bool matches(const Operation *operation, char **parts, json_t *input)
{
    g_auto(GStrv) pattern = g_strsplit(operation->path, "/", -1);
    size_t count = 0;
    while (pattern[count] && parts[count] && (*pattern[count] == '{' || text_equal(pattern[count], parts[count])))
        count++;
    if (pattern[count] || parts[count])
        return false;
    for (size_t i = 0; input && i < count; i++) {
        if (*pattern[i] == '{')
            route_add_text(operation, input, g_strdelimit(pattern[i] + 1, "}", '\0'), parts[i]);
    }
    return true;
}

const Operation *route_find(const char *method, const char *path, json_t *input, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", MAX_PATH_PARTS);
    for (const Operation *operation = admin_operations; operation < admin_operations + ADMIN_OPERATION_COUNT;
         operation++) {
        if (text_equal(operation->method, method) && matches(operation, parts, input))
            return operation;
    }
    return fail_null(error, ERROR_USAGE, "No operation has the route %.10s %.200s.", method, path);
}

char *route_list_methods(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", MAX_PATH_PARTS);
    GString *methods = g_string_new(NULL);
    for (size_t i = 0; i < ADMIN_OPERATION_COUNT; i++) {
        if (!strstr(methods->str, admin_operations[i].method) && matches(&admin_operations[i], parts, NULL))
            g_string_append_printf(methods, "%s%s", methods->len ? ", " : "", admin_operations[i].method);
    }
    return g_string_free(methods, methods->len == 0);
}

/* Parsed, a small value takes a hundred times its length, so the shape is measured first. */
static bool check_shape(Bytes body, GError **error)
{
    gint64 depth = 0;
    gint64 values = 1;
    bool quoted = false;
    for (size_t i = 0; i < body.len; i++) {
        guint8 byte = body.data[i];
        i += quoted && byte == '\\';
        quoted ^= byte == '"';
        if (quoted)
            continue;
        bool opens = byte == '[' || byte == '{';
        depth += opens - (byte == ']' || byte == '}');
        values += opens || byte == ',';
        if (depth > MAX_BODY_DEPTH)
            return fail(error, ERROR_USAGE, "A request's body may be nested at most %d deep.", MAX_BODY_DEPTH);
    }
    return values <= MAX_BODY_VALUES ||
           fail(error, ERROR_USAGE, "A request's body may have at most %d values.", MAX_BODY_VALUES);
}

bool route_add_body(json_t *input, Bytes body, GError **error)
{
    if (!check_shape(body, error))
        return false;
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
