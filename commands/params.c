#include "commands/params.h"

#include "base/suggestion.h"
#include "base/text.h"
#include "commands/units.h"
#include "hbase/names.h"

const Param *param_find(const Param *params, const char *name)
{
    g_autofree char *plain = g_strdelimit(g_ascii_strdown(name, -1), "-", '_');
    for (const Param *param = params; param && param->name; param++) {
        if (text_equal(param->name, plain))
            return param;
    }
    return NULL;
}

const Param *option_find(const Param *const *groups, const char *name)
{
    const Param *found = NULL;
    for (; groups && *groups && !found; groups++)
        found = param_find(*groups, name);
    return found;
}

char *option_spelling(const char *name, bool as_flag)
{
    return as_flag ? g_strdelimit(g_strconcat("--", name, NULL), "_", '-') : g_ascii_strup(name, -1);
}

void options_consider(const Param *const *groups, Suggestion *suggestion)
{
    for (; groups && *groups; groups++) {
        for (const Param *option = *groups; option->name; option++)
            suggestion_consider(suggestion, option->name);
    }
}

bool option_reject(const Param *const *groups, const char *name, bool as_flag, GError **error)
{
    g_autofree char *plain = g_strdelimit(g_strdup(name), "-", '_');
    Suggestion suggestion = {.word = plain};
    options_consider(groups, &suggestion);
    g_autofree char *spelled = suggestion.best ? option_spelling(suggestion.best, as_flag) : NULL;
    error_set(error, ERROR_USAGE, "Unknown option %s%.100s.", as_flag ? "--" : "", name);
    suggestion_offer(&(Suggestion){.best = spelled}, error);
    return false;
}

/* Numbers and booleans stand for their own text, as in Ruby's to_s. */
static json_t *as_string(const json_t *typed, GError **error)
{
    if (json_is_string(typed))
        return json_incref((json_t *)typed);
    if (json_is_array(typed) || json_is_object(typed) || json_is_null(typed))
        return fail_null(error, ERROR_USAGE, "it takes one value.");
    g_autofree char *text = json_dumps(typed, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    return json_string(text);
}

static json_t *choose(const Param *param, const char *text, GError **error)
{
    g_auto(GStrv) choices = g_strsplit(param->choices, "|", -1);
    Suggestion suggestion = {.word = text};
    for (char **choice = choices; *choice; choice++) {
        if (g_ascii_strcasecmp(*choice, text) == 0)
            return json_string(*choice);
        suggestion_consider(&suggestion, *choice);
    }
    g_autofree char *all = g_strjoinv(", ", choices);
    error_set(error, ERROR_USAGE, "'%.100s' is not one of %s.", text, all);
    suggestion_offer(&suggestion, error);
    return NULL;
}

static json_t *to_number(const Param *param, const char *text, GError **error)
{
    gint64 number = 0;
    gint64 max = param->max ? param->max : G_MAXINT64;
    if (param->type == PARAM_DURATION && !units_parse_duration(text, &number))
        return fail_null(error, ERROR_USAGE, "'%.100s' is not a number of seconds, or a time such as '2 DAYS'.", text);
    if (param->type == PARAM_SIZE && !units_parse_size(text, &number))
        return fail_null(error, ERROR_USAGE, "'%.100s' is not a number of bytes, or a size such as '10GB'.", text);
    if (param->type == PARAM_INT && !g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &number, NULL))
        return fail_null(error, ERROR_USAGE, "'%.100s' is not a whole number.", text);
    if (number < param->min || number > max)
        return fail_null(error, ERROR_USAGE, "%s is %s than %" G_GINT64_FORMAT ".", text,
                         number > max ? "more" : "less", number > max ? max : param->min);
    return json_integer(number);
}

static json_t *to_fraction(const char *text, GError **error)
{
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (*end || end == text || !(number >= 0 && number <= 1))
        return fail_null(error, ERROR_USAGE, "'%.100s' is not a number from 0 to 1.", text);
    return json_real(number);
}

static json_t *from_text(const Param *param, const char *text, GError **error)
{
    bool flag;
    switch (param->type) {
    case PARAM_TABLE:
        return name_check_table(text, error) ? json_string(name_normal_table(text)) : NULL;
    case PARAM_NAMESPACE:
        return name_check_namespace(text, error) ? json_string(text) : NULL;
    case PARAM_SNAPSHOT:
        return name_check_snapshot(text, error) ? json_string(text) : NULL;
    case PARAM_BOOL:
        return text_to_bool(text, &flag) ? json_boolean(flag)
                                         : fail_null(error, ERROR_USAGE, "'%.100s' is neither true nor false.", text);
    case PARAM_INT:
    case PARAM_DURATION:
    case PARAM_SIZE:
        return to_number(param, text, error);
    case PARAM_FRACTION:
        return to_fraction(text, error);
    default:
        return param->choices ? choose(param, text, error) : json_string(text);
    }
}

static json_t *to_map(const json_t *typed, GError **error)
{
    if (!json_is_object(typed))
        return fail_null(error, ERROR_USAGE, "it takes a hash.");
    json_auto_t *map = json_object();
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)typed, key, value) {
        json_auto_t *text = json_is_null(value) ? NULL : as_string(value, error);
        if (*error)
            return NULL;
        g_autofree char *name = bytes_escape(bytes_of_string(key));
        json_object_set_new(map, name, text ? json_escaped(json_contents(text)) : json_null());
    }
    return json_incref(map);
}

static json_t *convert_one(const Param *param, const json_t *typed, GError **error)
{
    if (param->type == PARAM_ANY)
        return json_incref((json_t *)typed);
    if (param->type == PARAM_MAP)
        return to_map(typed, error);
    json_auto_t *string = as_string(typed, error);
    if (!string || param->type == PARAM_BYTES)
        return string ? json_escaped(json_contents(string)) : NULL;
    if (!g_utf8_validate_len(json_string_value(string), json_string_length(string), NULL))
        return fail_null(error, ERROR_USAGE, "it is not UTF-8 text.");
    return from_text(param, json_string_value(string), error);
}

json_t *param_convert(const Param *param, const json_t *typed, GError **error)
{
    json_auto_t *items = json_is_array(typed) && param->list ? json_incref((json_t *)typed) : json_pack("[O]", typed);
    json_auto_t *converted = json_array();
    json_each (item, items) {
        if (json_array_append_new(converted, convert_one(param, item, error)) == 0)
            continue;
        g_autofree char *name = option_spelling(param->name, false);
        g_prefix_error(error, "%s: ", name);
        return NULL;
    }
    return json_incref(param->list ? converted : json_array_get(converted, 0));
}

/* nil leaves an argument out, and a list grows each time that it is given. */
static bool bind_one(const Param *param, const json_t *typed, json_t *args, GError **error)
{
    json_auto_t *value = json_is_null(typed) ? NULL : param_convert(param, typed, error);
    if (value && param->list && json_object_get(args, param->name))
        json_array_extend(json_object_get(args, param->name), value);
    else if (value)
        json_object_set(args, param->name, value);
    return !*error;
}

bool options_bind(const Param *const *groups, const json_t *hash, json_t *args, GError **error)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)hash, key, value) {
        const Param *option = option_find(groups, key);
        if (option ? !bind_one(option, value, args, error) : !option_reject(groups, key, false, error))
            return false;
    }
    return true;
}

static void flatten(const json_t *typed, json_t *flat) // NOLINT(misc-no-recursion): callers bound the nesting
{
    json_each (item, typed)
        flatten(item, flat);
    if (!json_is_array(typed) && !json_is_null(typed))
        json_array_append(flat, (json_t *)typed);
}

static bool check_complete(const Param *params, const Param *const *groups, const json_t *args, GError **error)
{
    for (const Param *param = params; param && param->name; param++) {
        if (!param->optional && !json_object_get(args, param->name))
            return fail(error, ERROR_USAGE, "The %s is missing.", param->name);
    }
    for (; groups && *groups; groups++) {
        for (const Param *option = *groups; option->name; option++) {
            g_autofree char *name = option->required ? option_spelling(option->name, false) : NULL;
            if (name && !json_object_get(args, option->name))
                return fail(error, ERROR_USAGE, "The option %s is missing.", name);
        }
    }
    return true;
}

json_t *params_bind(const Param *params, const Param *const *groups, const json_t *typed, GError **error)
{
    json_auto_t *args = json_object();
    const Param *param = params ? params : &(const Param){};
    json_each (item, typed) {
        if (param->name && param->type == PARAM_SPECS) {
            if (!json_object_get(args, param->name))
                json_object_set_new(args, param->name, json_array());
            flatten(item, json_object_get(args, param->name));
            continue;
        }
        /* A hash stands in for the optional argument at its place, as in: list_regions 't', {}, ['SIZE'] */
        bool is_options = json_is_object(item) && !(param->name && param->type == PARAM_MAP);
        if (!is_options && !param->name)
            return fail_null(error, ERROR_USAGE, "There are too many arguments.");
        if (is_options ? !options_bind(groups, item, args, error) : !bind_one(param, item, args, error))
            return NULL;
        if (param->name && !(param->list && !param[1].name) && (!is_options || param->optional))
            param++;
    }
    return check_complete(params, groups, args, error) ? json_incref(args) : NULL;
}
