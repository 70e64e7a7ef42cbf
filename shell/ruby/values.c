/* Between Ruby's values, JSON and text. On the way in, strings keep whatever bytes they have. */
#include "base/text.h"
#include "shell/ruby/internal.h"

enum { MAX_DEPTH = 32 };

static mrb_value call_to_s(mrb_state *mrb, void *value)
{
    /* A regular expression stands for its pattern, and a table object for its name. */
    static const char *const stand_ins[][2] = {{"Regexp", "@source"}, {"Hbase::Table", "@name"}};
    mrb_value object = *(mrb_value *)value;
    for (size_t i = 0; i < G_N_ELEMENTS(stand_ins); i++) {
        if (text_equal(mrb_obj_classname(mrb, object), stand_ins[i][0]))
            return mrb_iv_get(mrb, object, mrb_intern_cstr(mrb, stand_ins[i][1]));
    }
    return mrb_obj_as_string(mrb, object);
}

static json_t *to_string(mrb_state *mrb, mrb_value value, GError **error)
{
    mrb_bool raised = false;
    mrb_value text = mrb_string_p(value) ? value : mrb_protect_error(mrb, call_to_s, &value, &raised);
    if (raised || !mrb_string_p(text))
        return fail_null(error, ERROR_USAGE, "A %s cannot be an argument.", mrb_obj_classname(mrb, value));
    return json_stringn_nocheck(RSTRING_PTR(text), (size_t)RSTRING_LEN(text));
}

static json_t *convert(mrb_state *mrb, mrb_value value, int depth, GError **error);

// NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DEPTH
static json_t *convert_hash(mrb_state *mrb, mrb_value hash, int depth, GError **error)
{
    json_auto_t *object = json_object();
    mrb_value keys = mrb_hash_keys(mrb, hash);
    for (mrb_int i = 0; i < RARRAY_LEN(keys); i++) {
        json_auto_t *key = to_string(mrb, mrb_ary_entry(keys, i), error);
        if (key && strlen(json_string_value(key)) != json_string_length(key))
            return fail_null(error, ERROR_USAGE, "A hash's key cannot hold a NUL byte.");
        json_t *member = key ? convert(mrb, mrb_hash_get(mrb, hash, mrb_ary_entry(keys, i)), depth + 1, error) : NULL;
        if (!member)
            return NULL;
        json_object_set_new_nocheck(object, json_string_value(key), member);
    }
    return json_incref(object);
}

// NOLINTNEXTLINE(misc-no-recursion): likewise
static json_t *convert(mrb_state *mrb, mrb_value value, int depth, GError **error)
{
    if (depth > MAX_DEPTH)
        return fail_null(error, ERROR_USAGE, "The arguments are nested more than %d deep.", MAX_DEPTH);
    if (mrb_nil_p(value))
        return json_null();
    if (mrb_true_p(value) || mrb_false_p(value))
        return json_boolean(mrb_true_p(value));
    if (mrb_integer_p(value))
        return json_integer(mrb_integer(value));
    if (mrb_hash_p(value))
        return convert_hash(mrb, value, depth, error);
    if (!mrb_array_p(value))
        return to_string(mrb, value, error);
    json_auto_t *array = json_array();
    for (mrb_int i = 0; i < RARRAY_LEN(value); i++) {
        if (json_array_append_new(array, convert(mrb, mrb_ary_entry(value, i), depth + 1, error)) != 0)
            return NULL;
    }
    return json_incref(array);
}

json_t *values_to_json(mrb_state *mrb, mrb_value value, GError **error)
{
    return convert(mrb, value, 0, error);
}

mrb_value values_from_json(mrb_state *mrb, const json_t *value) // NOLINT(misc-no-recursion): jansson bounds the depth
{
    if (json_is_string(value))
        return mrb_str_new(mrb, json_string_value(value), json_string_length(value));
    if (json_is_number(value))
        return json_is_integer(value) ? mrb_int_value(mrb, json_integer_value(value))
                                      : mrb_float_value(mrb, json_real_value(value));
    if (!json_is_array(value) && !json_is_object(value))
        return json_is_boolean(value) ? mrb_bool_value(json_is_true(value)) : mrb_nil_value();
    mrb_value container = json_is_array(value) ? mrb_ary_new(mrb) : mrb_hash_new(mrb);
    int arena = mrb_gc_arena_save(mrb);
    json_each (item, value) {
        mrb_ary_push(mrb, container, values_from_json(mrb, item));
        mrb_gc_arena_restore(mrb, arena);
    }
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)value, key, member) {
        mrb_hash_set(mrb, container, mrb_str_new_cstr(mrb, key), values_from_json(mrb, member));
        mrb_gc_arena_restore(mrb, arena);
    }
    return container;
}

mrb_value values_take_buffer(mrb_state *mrb, GString *buffer)
{
    mrb_value text = mrb_str_new(mrb, buffer->str, buffer->len);
    g_string_free(buffer, TRUE);
    return text;
}

mrb_value values_inspect_string(mrb_state *mrb, mrb_value self)
{
    static const char special[] = "\"\\\n\r\t\f\v\b\a\033";
    GString *out = g_string_new("\"");
    for (const char *at = RSTRING_PTR(self), *end = at + RSTRING_LEN(self); at < end; at++) {
        gunichar character = g_utf8_get_char_validated(at, end - at);
        if (*at && strchr(special, *at)) {
            g_string_append_printf(out, "\\%c", "\"\\nrtfvbae"[strchr(special, *at) - special]);
        } else if (*at == '#' && at + 1 < end && at[1] && strchr("{$@", at[1])) {
            g_string_append(out, "\\#");
        } else if (g_unichar_validate(character) && g_unichar_isprint(character)) {
            g_string_append_unichar(out, character);
            at = g_utf8_next_char(at) - 1;
        } else {
            g_string_append_printf(out, (guchar)*at < 0x80 ? "\\u%04X" : "\\x%02X", (guchar)*at);
        }
    }
    return values_take_buffer(mrb, g_string_append_c(out, '"'));
}
