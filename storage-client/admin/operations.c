#include "admin/handlers.h"
#include "base/text.h"
#include "hbase/schema.h"

// clang-format off
#define NO_FIELDS {}
#define TABLE {"table", FIELD_TABLE, true}
#define NAMESPACE {"namespace", FIELD_NAMESPACE, true}
#define NONCE {"nonce", FIELD_COUNT}

const Operation admin_operations[ADMIN_OPERATION_COUNT] = {
#define OPERATION(id, name, method, path, effect, ...) \
    {#name, method, path, EFFECT_##effect, handle_##name, (const Field[]){__VA_ARGS__, {}}},
#include "admin/operations/all.def"
};
// clang-format on

const Field *operation_field(const Operation *operation, const char *name)
{
    for (const Field *field = operation->fields; field->name; field++) {
        if (text_equal(field->name, name))
            return field;
    }
    return NULL;
}

bool operation_has_body(const Operation *operation)
{
    return operation->method[0] == 'P';
}

static bool has_type(FieldType type, const json_t *value)
{
    switch (type) {
    case FIELD_BOOL:
        return json_is_boolean(value);
    case FIELD_COUNT:
        return json_is_integer(value) && json_integer_value(value) >= 0;
    case FIELD_BYTES:
        return json_is_escaped(value);
    case FIELD_BYTES_LIST:
        json_each (item, value) {
            if (!json_is_escaped(item))
                return false;
        }
        return json_is_array(value);
    case FIELD_MAP:
        return schema_is_map(value);
    case FIELD_SCHEMA:
    case FIELD_OBJECT:
        return json_is_object(value);
    default:
        return json_is_string(value) && g_utf8_validate_len(json_string_value(value), json_string_length(value), NULL);
    }
}

static bool check_field(const Field *field, json_t *input, GError **error)
{
    const json_t *value = json_object_get(input, field->name);
    const char *text = json_string_value(value);
    if (!value)
        return !field->required || fail(error, ERROR_USAGE, "The field '%s' is missing.", field->name);
    if (!has_type(field->type, value))
        return fail(error, ERROR_USAGE, "The field '%s' has the wrong type or form.", field->name);
    switch (field->type) {
    case FIELD_TABLE:
        return name_check_table(text, error) &&
               json_object_set_new(input, field->name, json_string(name_normal_table(text))) == 0;
    case FIELD_NAMESPACE:
        return name_check_namespace(text, error);
    case FIELD_SNAPSHOT:
        return name_check_snapshot(text, error);
    case FIELD_SCHEMA:
        return schema_check(value, error);
    default:
        return true;
    }
}

json_int_t operation_new_nonce(void)
{
    return (json_int_t)g_random_int() << 31 ^ (g_random_int() | 1);
}

json_t *operation_prepare(const Operation *operation, const json_t *input, GError **error)
{
    json_auto_t *copy = input ? json_copy((json_t *)input) : json_object();
    const char *name;
    json_t *value;
    json_object_foreach (copy, name, value) {
        if (!operation_field(operation, name))
            return fail_null(error, ERROR_USAGE, "The operation %s has no field '%.100s'.", operation->name, name);
    }
    for (const Field *field = operation->fields; field->name; field++) {
        if (!check_field(field, copy, error))
            return NULL;
    }
    if (operation_field(operation, "nonce") && !json_int(copy, "nonce"))
        json_object_set_new(copy, "nonce", json_integer(operation_new_nonce()));
    return json_incref(copy);
}
