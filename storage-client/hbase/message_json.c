#include "hbase/message_json.h"

#include "base/text.h"

static bool is_wide(ProtobufCType type)
{
    return type == PROTOBUF_C_TYPE_INT64 || type == PROTOBUF_C_TYPE_UINT64 || type == PROTOBUF_C_TYPE_SINT64;
}

static bool is_pointer(ProtobufCType type)
{
    return type == PROTOBUF_C_TYPE_STRING || type == PROTOBUF_C_TYPE_MESSAGE;
}

static size_t width(ProtobufCType type)
{
    if (type == PROTOBUF_C_TYPE_BYTES)
        return sizeof(Bytes);
    if (is_pointer(type))
        return sizeof(void *);
    return is_wide(type) || type == PROTOBUF_C_TYPE_DOUBLE ? 8 : 4;
}

// NOLINTBEGIN(misc-no-recursion): messages nest, no deeper than their parsers allow
static json_t *convert(const void *message, bool standard);

static json_t *number_to_json(ProtobufCType type, const void *at, bool standard)
{
    if (standard && type == PROTOBUF_C_TYPE_UINT32)
        return json_integer(*(const guint32 *)at);
    if (standard && is_wide(type))
        return type == PROTOBUF_C_TYPE_UINT64 ? json_sprintf("%" G_GUINT64_FORMAT, *(const guint64 *)at)
                                              : json_sprintf("%" G_GINT64_FORMAT, *(const gint64 *)at);
    /* Java has no unsigned numbers, so HBase's are signed whatever their fields say. */
    return json_integer(is_wide(type) ? *(const gint64 *)at : *(const gint32 *)at);
}

static json_t *base64_of(Bytes bytes)
{
    g_autofree char *text = g_base64_encode(bytes.data, bytes.len);
    return json_string(text);
}

static json_t *value_to_json(const ProtobufCFieldDescriptor *field, const void *at, bool standard)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return convert(*(void *const *)at, standard);
    case PROTOBUF_C_TYPE_STRING:
        return *(char *const *)at ? json_valid_string(*(char *const *)at) : NULL;
    case PROTOBUF_C_TYPE_BYTES:
        return (standard ? base64_of : json_escaped)(*(const Bytes *)at);
    case PROTOBUF_C_TYPE_ENUM:
        return json_string(wire_enum_name(field->descriptor, *(const int *)at));
    case PROTOBUF_C_TYPE_BOOL:
        return json_boolean(*(const protobuf_c_boolean *)at);
    case PROTOBUF_C_TYPE_FLOAT:
        return json_real(*(const float *)at);
    case PROTOBUF_C_TYPE_DOUBLE:
        return json_real(*(const double *)at);
    default:
        return number_to_json(field->type, at, standard);
    }
}

static json_t *field_to_json(const ProtobufCFieldDescriptor *field, const void *message, bool standard)
{
    const void *at = (const char *)message + field->offset;
    const void *quantifier = (const char *)message + field->quantifier_offset;
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        size_t count = *(const size_t *)quantifier;
        json_t *items = count || !standard ? json_array() : NULL;
        for (size_t i = 0; i < count; i++)
            json_array_append_new(items, value_to_json(field, *(char *const *)at + i * width(field->type), standard));
        return items;
    }
    bool is_set = !field->quantifier_offset || *(const protobuf_c_boolean *)quantifier;
    return is_set ? value_to_json(field, at, standard) : NULL;
}

static char *camel_case(const char *name)
{
    g_auto(GStrv) words = g_strsplit(name, "_", -1);
    for (char **word = words + 1; *word; word++)
        **word = g_ascii_toupper(**word);
    return g_strjoinv("", words);
}

static json_t *convert(const void *message, bool standard)
{
    if (!message)
        return NULL;
    const ProtobufCMessageDescriptor *type = ((const ProtobufCMessage *)message)->descriptor;
    if (!standard && type == &pb__region_specifier__descriptor)
        return json_escaped(((const Pb__RegionSpecifier *)message)->value);
    if (!standard && (type == &pb__table_name__descriptor || type == &pb__server_name__descriptor)) {
        g_autofree char *name =
            type == &pb__table_name__descriptor ? name_join_table(message) : name_of_server(message);
        return json_valid_string(name);
    }
    json_t *object = json_object();
    for (const ProtobufCFieldDescriptor *field = type->fields; field < type->fields + type->n_fields; field++) {
        g_autofree char *key = standard ? camel_case(field->name) : NULL;
        json_object_set_new(object, key ? key : field->name, field_to_json(field, message, standard));
    }
    return object;
}

json_t *message_to_json(const void *message)
{
    return convert(message, false);
}

json_t *message_to_standard_json(const void *message)
{
    return convert(message, true);
}

static bool fits(const ProtobufCFieldDescriptor *field, const json_t *value)
{
    json_int_t number = json_integer_value(value);
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return true;
    case PROTOBUF_C_TYPE_STRING:
        return json_is_string(value);
    case PROTOBUF_C_TYPE_BYTES:
        return json_is_escaped(value);
    case PROTOBUF_C_TYPE_ENUM:
        return json_is_string(value) &&
               protobuf_c_enum_descriptor_get_value_by_name(field->descriptor, json_string_value(value));
    case PROTOBUF_C_TYPE_BOOL:
        return json_is_boolean(value);
    case PROTOBUF_C_TYPE_FLOAT:
    case PROTOBUF_C_TYPE_DOUBLE:
        return json_is_number(value);
    default:
        return json_is_integer(value) && (is_wide(field->type) || (number >= G_MININT32 && number <= G_MAXINT32));
    }
}

static bool store_value(const ProtobufCFieldDescriptor *field, const json_t *value, void *at, GError **error)
{
    if (!fits(field, value))
        return fail(error, ERROR_USAGE, "The field '%s' has the wrong type or form.", field->name);
    const char *text = json_string_value(value);
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        *(void **)at = message_from_json(field->descriptor, value, error);
    else if (field->type == PROTOBUF_C_TYPE_STRING)
        *(char **)at = g_strdup(text);
    else if (field->type == PROTOBUF_C_TYPE_BYTES)
        *(Bytes *)at = json_take_bytes(value);
    else if (field->type == PROTOBUF_C_TYPE_ENUM)
        *(int *)at = protobuf_c_enum_descriptor_get_value_by_name(field->descriptor, text)->value;
    else if (field->type == PROTOBUF_C_TYPE_FLOAT)
        *(float *)at = (float)json_number_value(value);
    else if (field->type == PROTOBUF_C_TYPE_DOUBLE)
        *(double *)at = json_number_value(value);
    else if (is_wide(field->type))
        *(gint64 *)at = json_integer_value(value);
    else
        *(gint32 *)at = json_is_true(value) ? 1 : (gint32)json_integer_value(value);
    return !*error;
}

static bool store_field(const ProtobufCFieldDescriptor *field, const json_t *value, void *message, GError **error)
{
    void *at = (char *)message + field->offset;
    void *quantifier = (char *)message + field->quantifier_offset;
    if (!value || json_is_null(value))
        return field->label != PROTOBUF_C_LABEL_REQUIRED || !is_pointer(field->type) ||
               fail(error, ERROR_USAGE, "The field '%s' is missing.", field->name);
    if (field->label != PROTOBUF_C_LABEL_REPEATED) {
        if (field->quantifier_offset)
            *(protobuf_c_boolean *)quantifier = true;
        return store_value(field, value, at, error);
    }
    if (!json_is_array(value))
        return fail(error, ERROR_USAGE, "The field '%s' must be a list.", field->name);
    size_t *count = quantifier;
    char *items = *(char **)at = g_malloc0_n(json_array_size(value), width(field->type));
    json_each (item, value) {
        if (!store_value(field, item, items + *count * width(field->type), error))
            return false;
        ++*count;
    }
    return true;
}

static void *name_from_json(const ProtobufCMessageDescriptor *type, const json_t *value, GError **error)
{
    const char *text = json_string_value(value);
    if (type == &pb__table_name__descriptor) {
        Pb__TableName name = name_split_table(text);
        return name_check_table(text, error) ? wire_copy(&name) : NULL;
    }
    if (type == &pb__server_name__descriptor)
        return name_parse_server(text, error);
    const char *kind = name_is_encoded_region(text) ? "ENCODED_REGION_NAME" : "REGION_NAME";
    json_auto_t *specifier = json_pack("{ss sO}", "type", kind, "value", value);
    return message_from_json(type, specifier, error);
}

void *message_from_json(const ProtobufCMessageDescriptor *type, const json_t *value, GError **error)
{
    if (json_is_string(value) && (type == &pb__table_name__descriptor || type == &pb__server_name__descriptor ||
                                  type == &pb__region_specifier__descriptor))
        return name_from_json(type, value, error);
    if (!json_is_object(value))
        return fail_null(error, ERROR_USAGE, "A %s has the wrong type or form.", type->short_name);
    const char *name;
    json_t *member;
    json_object_foreach ((json_t *)value, name, member) {
        if (!protobuf_c_message_descriptor_get_field_by_name(type, name))
            return fail_null(error, ERROR_USAGE, "A %s has no field '%.100s'.", type->short_name, name);
    }
    pb_auto void *message = wire_new(type);
    for (unsigned i = 0; i < type->n_fields; i++) {
        if (!store_field(&type->fields[i], json_object_get(value, type->fields[i].name), message, error))
            return NULL;
    }
    return g_steal_pointer(&message);
}
// NOLINTEND(misc-no-recursion)
