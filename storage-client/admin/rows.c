#include "admin/rows.h"

#include "hbase/filter.h"

#include <string.h>

Pb__Column *rows_parse_column(const json_t *text)
{
    g_autoptr(GString) bytes = json_unescaped(text);
    const char *colon = memchr(bytes->str, ':', bytes->len);
    Pb__Column *column = wire_new(&pb__column__descriptor);
    column->family = wire_own_bytes((Bytes){colon ? (size_t)(colon - bytes->str) : bytes->len, (guint8 *)bytes->str});
    if (colon) {
        column->n_qualifier = 1;
        column->qualifier = g_new(Bytes, 1);
        column->qualifier[0] = wire_own_bytes((Bytes){bytes->len - column->family.len - 1, (guint8 *)colon + 1});
    }
    return column;
}

/* The server lets a later mention of a family undo an earlier one, so whole families go last. */
Pb__Column **rows_parse_columns(const json_t *input, size_t *count)
{
    const json_t *texts = json_object_get(input, "columns");
    *count = json_array_size(texts);
    Pb__Column **columns = g_new(Pb__Column *, *count);
    size_t front = 0;
    size_t back = *count;
    json_each (text, texts) {
        Pb__Column *column = rows_parse_column(text);
        columns[column->n_qualifier ? front++ : --back] = column;
    }
    return columns;
}

Pb__TimeRange *rows_parse_time_range(const json_t *input)
{
    Pb__TimeRange *range = wire_new(&pb__time_range__descriptor);
    range->from = (guint64)json_int(input, "min_time");
    range->to = (guint64)json_int_or(input, "max_time", G_MAXINT64);
    return range;
}

guint32 rows_parse_versions(const json_t *input)
{
    return (guint32)CLAMP(json_int(input, "versions"), 1, G_MAXINT32);
}

static void add_attribute(GPtrArray *pairs, const char *name, Bytes value)
{
    Pb__NameBytesPair *pair = wire_new(&pb__name_bytes_pair__descriptor);
    pair->name = g_strdup(name);
    pair->value = value;
    g_ptr_array_add(pairs, pair);
}

static Bytes packed(const ProtobufCMessageDescriptor *type, const char *field, const json_t *value)
{
    g_autoptr(GError) ignored = NULL; /* the operation's check has seen to the value's type */
    json_auto_t *fields = json_pack("{sO}", field, value);
    pb_auto void *message = message_from_json(type, fields, &ignored);
    g_autoptr(GByteArray) out = g_byte_array_new();
    wire_put_message(out, message);
    return wire_own_bytes(bytes_of_array(out));
}

/* Some options travel as attributes too. */
Pb__NameBytesPair **rows_parse_attributes(const json_t *input, size_t *count)
{
    GPtrArray *pairs = g_ptr_array_new();
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(input, "attributes"), name, value)
        add_attribute(pairs, name, json_take_bytes(value));
    if (json_flag(input, "raw"))
        add_attribute(pairs, "_raw_", wire_own_bytes(bytes_of_string("\xFF")));
    if (json_flag(input, "uncommitted"))
        add_attribute(pairs, "_isolationlevel_", wire_own_bytes(bytes_of_string("\x01")));
    if ((value = json_object_get(input, "ttl")))
        add_attribute(pairs, "_ttl", rows_own_long(json_integer_value(value)));
    if ((value = json_object_get(input, "visibility")))
        add_attribute(pairs, "VISIBILITY", packed(&pb__cell_visibility__descriptor, "expression", value));
    if ((value = json_object_get(input, "authorizations")))
        add_attribute(pairs, "VISIBILITY", packed(&pb__authorizations__descriptor, "label", value));
    *count = pairs->len;
    return (Pb__NameBytesPair **)g_ptr_array_free(pairs, FALSE);
}

bool rows_parse_filter(const json_t *input, Pb__Filter **filter, GError **error)
{
    g_autoptr(GString) text = json_unescaped(json_object_get(input, "filter"));
    return !json_object_get(input, "filter") || (*filter = filter_parse(bytes_of_buffer(text), error));
}

bool rows_parse_choice(const json_t *input, const char *key, const ProtobufCEnumDescriptor *type, int *choice,
                       GError **error)
{
    const char *name = json_text(input, key);
    const ProtobufCEnumValue *value = name ? protobuf_c_enum_descriptor_get_value_by_name(type, name) : NULL;
    *choice = value ? value->value : 0;
    return value || !name || fail(error, ERROR_USAGE, "The field '%s' cannot be '%.100s'.", key, name);
}

Bytes rows_own_long(gint64 number)
{
    return wire_own_bytes((Bytes){sizeof number, (guint8 *)&(gint64){GINT64_TO_BE(number)}});
}

bool rows_check_key(Bytes row, GError **error)
{
    return (row.len > 0 && row.len <= MAX_ROW_LENGTH) ||
           fail(error, ERROR_USAGE, "A row key has 1 to %d bytes, not %zu.", MAX_ROW_LENGTH, row.len);
}

/* For an unknown family, the server's own message spells out the whole schema. */
void *rows_explain(HBase *hbase, const json_t *input, GError **error)
{
    if (json_object_get(input, "filter") && strstr((*error)->message, " near index "))
        return fail_null(error, ERROR_USAGE, "Java refuses a regular expression in the filter: %s", (*error)->message);
    g_autoptr(GError) ignored = NULL;
    json_auto_t *schema = strstr((*error)->message, "Column family") ? handle_get_schema(hbase, input, &ignored) : NULL;
    return schema && error_is(*error, ERROR_NOT_FOUND) ? rows_reject_family(schema, error) : NULL;
}

void *rows_reject_family(const json_t *schema, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    json_each (family, json_object_get(schema, "families"))
        g_string_append_printf(names, "%s%s:*", family_index ? ", " : "", json_text(family, "name"));
    return fail_null(error, ERROR_NOT_FOUND, "Unknown column family! Valid column names: %s", names->str);
}
