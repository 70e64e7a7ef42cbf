#include "commands/command.h"

#include "base/suggestion.h"
#include "base/text.h"

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const Command *const *)a)->name, (*(const Command *const *)b)->name);
}

static GPtrArray *gather(const CommandGroup *only)
{
    GPtrArray *commands = g_ptr_array_new();
    for (const CommandGroup *group = command_groups; group->name; group++) {
        for (const Command *const *table = group->tables; (!only || only == group) && *table; table++) {
            for (const Command *command = *table; command->name; command++)
                g_ptr_array_add(commands, (void *)command);
        }
    }
    return commands;
}

GPtrArray *command_list(const CommandGroup *group)
{
    GPtrArray *commands = gather(group);
    g_ptr_array_sort(commands, compare_names);
    return commands;
}

const Command *command_find(const char *name)
{
    for (const CommandGroup *group = command_groups; group->name; group++) {
        for (const Command *const *table = group->tables; *table; table++) {
            for (const Command *command = *table; command->name; command++) {
                if (strcmp(command->name, name) == 0 || text_equal(command->alias, name))
                    return command;
            }
        }
    }
    return NULL;
}

void command_reject(const char *name, GError **error)
{
    Suggestion suggestion = {.word = name};
    g_autoptr(GPtrArray) commands = gather(NULL);
    for (guint i = 0; i < commands->len; i++)
        suggestion_consider(&suggestion, ((const Command *)commands->pdata[i])->name);
    error_set(error, ERROR_USAGE, "Unknown command '%.100s'.", name);
    suggestion_offer(&suggestion, error);
    if (!suggestion.best)
        error_append(error, "List the commands with help.");
}

json_t *command_bind(const Command *command, const json_t *typed, GError **error)
{
    json_t *args = params_bind(command->params, command->options, typed, error);
    for (const Preset *preset = command->presets; args && preset && preset->name; preset++) {
        bool is_true = text_equal(preset->text, "true");
        bool is_flag = is_true || text_equal(preset->text, "false");
        json_object_set_new(args, preset->name, is_flag ? json_boolean(is_true) : json_string(preset->text));
    }
    return args;
}

json_t *command_forward(Session *session, AdminOperation operation, const json_t *args, GError **error)
{
    Cluster *cluster = session_cluster(session);
    json_t *input = json_object();
    if (operation_field(&admin_operations[operation], "timeout"))
        json_object_set_new(input, "timeout", json_integer(cluster_patience(cluster)));
    for (const Field *field = admin_operations[operation].fields; field->name; field++)
        json_object_set(input, field->name, json_object_get(args, field->name));
    return admin_call_new(cluster, operation, input, error);
}

json_t *command_fetch(Session *session, AdminOperation operation, const json_t *args, const char *key, GError **error)
{
    json_auto_t *result = command_forward(session, operation, args, error);
    if (!result || json_object_get(result, key))
        return json_incref(json_object_get(result, key));
    if (session->plan && admin_operations[operation].effect != EFFECT_READS)
        return json_null();
    return fail_null(error, ERROR_FAILED, "The server's answer has no '%s'.", key);
}

static bool confirm_destruction(const Command *command, Session *session, const json_t *args, GError **error)
{
    const char *at = json_text(args, "at");
    if (at && file_is_location(at))
        return true;
    Cluster *cluster = at ? session_find_cluster(session, at, error) : session_cluster(session);
    const char *subject = command->params ? json_text(args, command->params[0].name) : NULL;
    g_autofree char *consequence = subject ? g_strdup_printf("%s '%s' cannot be undone.", command->name, subject)
                                           : g_strdup_printf("%s cannot be undone.", command->name);
    return cluster && session_confirm_if_protected(session, cluster, consequence, error);
}

json_t *command_run(const Command *command, Session *session, const json_t *args, GError **error)
{
    if (command->destroys && !confirm_destruction(command, session, args, error))
        return NULL;
    if (command->run)
        return command->run(session, args, error);
    return command->member ? command_fetch(session, command->operation, args, command->member, error)
                           : command_forward(session, command->operation, args, error);
}

char *command_usage(const Command *command)
{
    GString *usage = g_string_new(command->name);
    const char *separator = " ";
    bool has_specs = false;
    for (const Param *param = command->params; param && param->name; param++, separator = ", ") {
        g_autofree char *name = option_spelling(param->name, false);
        has_specs = param->type == PARAM_SPECS;
        const char *dots = has_specs || param->list ? "..." : "";
        if (param->optional)
            g_string_append_printf(usage, " [%s%s%s]", param == command->params ? "" : ", ", name, dots);
        else
            g_string_append_printf(usage, "%s%s%s", separator, name, dots);
    }
    if (command->options && !has_specs)
        g_string_append_printf(usage, " [%sOPTION => VALUE...]", command->params ? ", " : "");
    return g_string_free(usage, FALSE);
}

const char *command_value_hint(const Param *option)
{
    static const char *const hints[] = {
        [PARAM_STRING] = "TEXT",   [PARAM_TABLE] = "TABLE",      [PARAM_NAMESPACE] = "NAMESPACE",
        [PARAM_SNAPSHOT] = "NAME", [PARAM_BYTES] = "TEXT",       [PARAM_BOOL] = "true|false",
        [PARAM_INT] = "N",         [PARAM_DURATION] = "SECONDS", [PARAM_SIZE] = "BYTES",
        [PARAM_FRACTION] = "0..1", [PARAM_MAP] = "{...}",        [PARAM_ANY] = "VALUE",
        [PARAM_SPECS] = "VALUE",
    };
    if (option->choices || option->list)
        return option->choices ? option->choices : "[...]";
    return hints[option->type];
}

json_t *command_filter(const json_t *args, const json_t *items, GError **error)
{
    if (!items || !json_text(args, "pattern"))
        return json_incref((json_t *)items);
    g_autoptr(GRegex) pattern = text_compile_pattern(json_text(args, "pattern"), error);
    json_t *matching = pattern ? json_array() : NULL;
    json_each (item, pattern ? items : NULL) {
        const char *name = json_is_string(item) ? json_string_value(item) : json_text(item, "name");
        if (name && g_regex_match(pattern, name, 0, NULL))
            json_array_append(matching, item);
    }
    return matching;
}

void command_render_value(GString *out, const json_t *args, const json_t *result)
{
    const char *flag = json_is_true(result) ? "true" : "false";
    g_string_append_printf(out, "%s%s\n", json_text(args, "label") ? json_text(args, "label") : "",
                           json_is_string(result) ? json_string_value(result) : flag);
}

void command_render_count(GString *out, const json_t *rows)
{
    g_string_append_printf(out, "%zu row(s)\n", json_array_size(rows));
}

void command_render_names(GString *out, const char *heading, const json_t *names)
{
    g_string_append_printf(out, "%s\n", heading);
    json_each (name, names)
        g_string_append_printf(out, "%s\n", json_string_value(name));
    command_render_count(out, names);
}
