#include "admin/gateway/filters.h"

#include "admin/gateway/handlers.h"
#include "hbase/filter_kinds.h"
#include "hbase/message_json.h"

typedef enum { FORM_SAME, FORM_BYTES, FORM_COMPARATOR, FORM_FILTERS, FORM_INLINE } Form;

/* The gateway has one flat object for all filters. These are the fields of their messages, and its names for them. */
static const struct {
    const char *field, *name;
    Form form;
} fields[] = {
    {"column_family", "family", FORM_BYTES},
    {"column_qualifier", "qualifier", FORM_BYTES},
    {"comparator", "comparator", FORM_COMPARATOR},
    {"compare_filter", NULL, FORM_INLINE},
    {"compare_op", "op"},
    {"drop_dependent_column", "dropDependentColumn"},
    {"filter", "filters", FORM_FILTERS},
    {"filter_if_missing", "ifMissing"},
    {"filters", "filters", FORM_FILTERS},
    {"latest_version_only", "latestVersion"},
    {"limit", "limit"},
    {"max_column", "maxColumn", FORM_BYTES},
    {"max_column_inclusive", "maxColumnInclusive"},
    {"min_column", "minColumn", FORM_BYTES},
    {"min_column_inclusive", "minColumnInclusive"},
    {"offset", "offset"},
    {"operator", "op"},
    {"prefix", "value", FORM_BYTES},
    {"single_column_value_filter", NULL, FORM_INLINE},
    {"sorted_prefixes", "prefixes", FORM_BYTES},
    {"timestamps", "timestamps"},
};

static const char *const sequential_filters[] = {"ColumnCountGetFilter", "InclusiveStopFilter", "PageFilter",
                                                 "WhileMatchFilter", NULL};

static const ProtobufCMessageDescriptor *const other_types[] = {
    &pb__filter_list__descriptor,
    &pb__skip_filter__descriptor,
    &pb__while_match_filter__descriptor,
    &pb__binary_comparator__descriptor,
    &pb__binary_prefix_comparator__descriptor,
    &pb__regex_string_comparator__descriptor,
    &pb__substring_comparator__descriptor,
};

/* Opens a Filter or a Comparator that filter_parse has made. */
static json_t *unpack(const json_t *packed, const char *key, const char **name)
{
    const char *wanted = strrchr(json_text(packed, "name"), '.') + 1;
    const ProtobufCMessageDescriptor *type = NULL;
    for (const FilterKind *kind = filter_kinds; kind->message; kind++)
        type = text_equal(kind->message->short_name, wanted) ? kind->message : type;
    for (size_t i = 0; i < G_N_ELEMENTS(other_types); i++)
        type = text_equal(other_types[i]->short_name, wanted) ? other_types[i] : type;
    g_assert(type);
    g_autoptr(GString) bytes = json_unescaped(json_object_get(packed, key));
    pb_auto void *message = wire_unpack(type, bytes_of_buffer(bytes));
    *name = type->short_name;
    return message_to_json(message);
}

static json_t *comparator_of(const json_t *packed)
{
    enum { JAVA_CASE_INSENSITIVE = 2 };
    const char *type;
    json_auto_t *settings = unpack(packed, "serialized_comparator", &type);
    const json_t *binary = json_object_get(json_object_get(settings, "comparable"), "value");
    const char *text = json_text(settings, json_text(settings, "pattern") ? "pattern" : "substr");
    const char *flags = json_int(settings, "pattern_flags") & JAVA_CASE_INSENSITIVE ? "(?i)" : "";
    return json_pack("{ss so}", "type", type, "value",
                     binary ? gateway_encode_printed(binary) : json_sprintf("%s%s", flags, text));
}

// NOLINTBEGIN(misc-no-recursion): MAX_FILTER_DEPTH bounds it
static json_t *model_of(const json_t *packed, GatewayFilter *whole, bool *is_sayable);

static json_t *convert(json_t *value, Form form, GatewayFilter *whole, bool *is_sayable)
{
    if (form == FORM_SAME || form == FORM_COMPARATOR)
        return form == FORM_SAME ? json_incref(value) : comparator_of(value);
    if (form == FORM_BYTES && json_is_string(value))
        return gateway_encode_printed(value);
    json_auto_t *items = json_is_array(value) ? json_incref(value) : json_pack("[O]", value);
    json_t *list = json_array();
    json_each (item, items)
        json_array_append_new(list,
                              form == FORM_BYTES ? gateway_encode_printed(item) : model_of(item, whole, is_sayable));
    return list;
}

static void add_fields(json_t *model, const json_t *settings, GatewayFilter *whole, bool *is_sayable)
{
    const char *field;
    json_t *value;
    json_object_foreach ((json_t *)settings, field, value) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(fields) && !text_equal(fields[i].field, field))
            i++;
        if (i == G_N_ELEMENTS(fields))
            *is_sayable &= json_is_false(value);
        else if (fields[i].form == FORM_INLINE)
            add_fields(model, value, whole, is_sayable);
        else
            json_object_set_new(model, fields[i].name, convert(value, fields[i].form, whole, is_sayable));
    }
}

static json_t *model_of(const json_t *packed, GatewayFilter *whole, bool *is_sayable)
{
    const char *type;
    json_auto_t *settings = unpack(packed, "serialized_filter", &type);
    json_t *model = json_pack("{ss}", "type", type);
    add_fields(model, settings, whole, is_sayable);
    if (g_strv_contains(sequential_filters, type))
        whole->sequential = type;
    /* The gateway takes these parts for granted. */
    if (text_equal(type, "ColumnRangeFilter"))
        *is_sayable &= json_object_get(model, "minColumn") && json_object_get(model, "maxColumn");
    if (text_equal(type, "DependentColumnFilter"))
        *is_sayable &= json_object_get(model, "comparator") != NULL;
    return model;
}
// NOLINTEND(misc-no-recursion)

GatewayFilter gateway_translate_filter(const Pb__Filter *filter)
{
    GatewayFilter whole = {};
    bool is_sayable = true;
    json_auto_t *packed = message_to_json(filter);
    json_auto_t *model = model_of(packed, &whole, &is_sayable);
    whole.model = is_sayable ? json_incref(model) : NULL;
    return whole;
}
