#include "shell/words.h"

json_t *words_parse(const Param *param, const char *text, GError **error)
{
    /* An item of a list, such as a split key, may begin with a brace. */
    bool takes_hash = param->type == PARAM_MAP || param->type == PARAM_SPECS ||
                      (param->type == PARAM_ANY && (!param->list || text[strspn(text, "{ \n")] == '"'));
    if ((text[0] == '{' && takes_hash) || (text[0] == '[' && param->list)) {
        json_error_t problem;
        json_t *value = json_loads(text, 0, &problem);
        return value ? value
                     : fail_null(error, ERROR_USAGE, "%.100s is not JSON: %s. For Ruby, use -e.", text, problem.text);
    }
    const char *equals = strchr(text, '=');
    if (param->type == PARAM_MAP) {
        if (!equals)
            return fail_null(error, ERROR_USAGE, "'%.100s' should be KEY=VALUE.", text);
        g_autofree char *key = g_strndup(text, (gsize)(equals - text));
        json_t *map = json_object();
        json_object_set_new_nocheck(map, key, json_string_nocheck(equals + 1));
        return map;
    }
    if (!param->list)
        return json_string_nocheck(text);
    json_t *list = json_array();
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++)
        json_array_append_new(list, json_string_nocheck(*item));
    return list;
}

bool words_set_option(json_t *options, const Param *option, const char *text, GError **error)
{
    json_auto_t *value = words_parse(option, text, error);
    json_t *earlier = json_object_get(options, option->name);
    if (!value)
        return false;
    if (!earlier)
        return json_object_set(options, option->name, value) == 0;
    g_autofree char *flag = option_spelling(option->name, true);
    return json_array_extend(earlier, value) == 0 || json_object_update(earlier, value) == 0 ||
           fail(error, ERROR_USAGE, "%s is given twice.", flag);
}

bool words_add_argument(json_t *typed, const Param *param, const char *text, GError **error)
{
    for (size_t i = 0; param && param->name && param[1].name && i < json_array_size(typed); i++)
        param++;
    bool structured = param && (param->type == PARAM_MAP || param->type == PARAM_SPECS);
    json_t *value = structured ? words_parse(param, text, error) : json_string_nocheck(text);
    if (param && param->type == PARAM_MAP &&
        json_object_update(json_array_get(typed, json_array_size(typed) - 1), value) == 0) {
        json_decref(value);
        return true;
    }
    return json_array_append_new(typed, value) == 0;
}
