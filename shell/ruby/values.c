/* Between Ruby's values and JSON. On the way in, strings keep whatever bytes they have. */
#include "shell/ruby/internal.h"

#include <string.h>

enum { MAX_DEPTH = 32 };

static mrb_value call_to_s(mrb_state *mrb, void *value)
{
    return mrb_obj_as_string(mrb, *(mrb_value *)value);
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
