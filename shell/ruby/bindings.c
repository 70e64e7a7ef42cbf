/* The commands as Ruby methods. */
#include "base/interrupt.h"
#include "base/text.h"
#include "shell/ruby/internal.h"

#include <mruby/class.h>
#include <mruby/irep.h>
#include <mruby/proc.h>

/* Bytecode that the build makes of library/ and of library/optional/. */
extern const uint8_t ruby_library[], ruby_optional[];

static struct RClass *hbase_class(mrb_state *mrb, const char *name)
{
    return mrb_class_get_under(mrb, mrb_module_get(mrb, "Hbase"), name);
}

static mrb_noreturn void raise_error(mrb_state *mrb, struct RClass *type, GError *error)
{
    mrb_value message = mrb_str_new_cstr(mrb, error->message);
    const char *kind =
        error->domain == G_REGEX_ERROR || error->domain == G_SPAWN_ERROR ? NULL : error_traits(error)->name;
    g_error_free(error);
    mrb_value exception = mrb_exc_new_str(mrb, type, message);
    if (kind)
        mrb_iv_set(mrb, exception, mrb_intern_lit(mrb, "@kind"), mrb_str_new_cstr(mrb, kind));
    mrb_exc_raise(mrb, exception);
}

void bindings_raise_as(mrb_state *mrb, const char *class_name, GError *error)
{
    raise_error(mrb, mrb_class_get(mrb, class_name), error);
}

/* A bare rescue does not catch an interrupt. */
void bindings_raise(mrb_state *mrb, GError *error)
{
    bool is_interrupt = error_is(error, ERROR_INTERRUPTED);
    raise_error(mrb, is_interrupt ? mrb_class_get(mrb, "Interrupt") : hbase_class(mrb, "Error"), error);
}

bool bindings_take_quiet(mrb_state *mrb, mrb_value value)
{
    return mrb_obj_eq(mrb, value, mrb_iv_remove(mrb, mrb_top_self(mrb), mrb_intern_lit(mrb, "quiet")));
}

static mrb_value result_for_ruby(Ruby *ruby, const Command *command, const json_t *typed, const json_t *result)
{
    mrb_state *mrb = ruby->mrb;
    if (command->returns == RETURNS_TABLE) {
        mrb_value parts[] = {mrb_str_new_cstr(mrb, cluster_name(session_cluster(ruby->shell->session))),
                             values_from_json(mrb, json_array_get(typed, 0))};
        return mrb_obj_new(mrb, hbase_class(mrb, "Table"), G_N_ELEMENTS(parts), parts);
    }
    /* A command that only acts gives nil, as in the stock shell. */
    if (command->returns == RETURNS_QUIETLY && !command->value && !command->render && !command->render_item)
        return mrb_nil_value();
    json_auto_t *names = command->returns == RETURNS_NAMES ? json_array() : NULL;
    json_each (item, names ? result : NULL)
        json_array_append(names, json_object_get(item, "name"));
    mrb_value value = values_from_json(mrb, names ? names : result);
    mrb_iv_set(mrb, mrb_top_self(mrb), mrb_intern_lit(mrb, "quiet"),
               command->returns == RETURNS_QUIETLY && !command->value ? value : mrb_nil_value());
    return value;
}

static mrb_value run_command(Ruby *ruby, const Command *command, mrb_value arguments, GError **error)
{
    Shell *shell = ruby->shell;
    json_auto_t *typed = interrupt_check(error) ? values_to_json(ruby->mrb, arguments, error) : NULL;
    json_auto_t *result =
        typed ? (command->is_function ? shell_evaluate : shell_run)(shell, command, typed, error) : NULL;
    if (result)
        return result_for_ruby(ruby, command, typed, result);

    /* Many scripts disable, drop and create with no check, and rely on the stock shell going on. */
    bool aim_holds = command->aim_holds != ERROR_FAILED && error_is(*error, command->aim_holds) && !shell->strict;
    if (aim_holds || (shell->keep_going && !error_is(*error, ERROR_INTERRUPTED))) {
        shell_report(shell, command, *error);
        shell->status = aim_holds ? shell->status : EXIT_FAILURE;
        g_clear_error(error);
    }
    ruby->failed_command = *error ? command : NULL;
    return mrb_nil_value();
}

static mrb_value arguments_of_call(mrb_state *mrb)
{
    const mrb_value *values;
    mrb_int count;
    mrb_get_args(mrb, "*", &values, &count);
    return mrb_ary_new_from_values(mrb, count, values);
}

static const Command *called_command(mrb_state *mrb)
{
    const char *name = mrb_sym_name(mrb, mrb_get_mid(mrb));
    const Command *command = command_find(name);
    if (!command)
        mrb_raisef(mrb, E_NOMETHOD_ERROR, "a command cannot be called by the alias %s", name);
    return command;
}

static mrb_value call_command(mrb_state *mrb, mrb_value)
{
    GError *error = NULL;
    mrb_value value = run_command(mrb->ud, called_command(mrb), arguments_of_call(mrb), &error);
    if (error)
        bindings_raise(mrb, error);
    return value;
}

/* A table object passes its name to the command, on the cluster that it came from. */
static mrb_value call_for_table(mrb_state *mrb, mrb_value table)
{
    const Command *command = called_command(mrb);
    const char *cluster =
        mrb_string_cstr(mrb, mrb_obj_as_string(mrb, mrb_iv_get(mrb, table, mrb_intern_lit(mrb, "@cluster"))));
    mrb_value arguments = arguments_of_call(mrb);
    mrb_ary_unshift(mrb, arguments, table);
    Session *session = ((Ruby *)mrb->ud)->shell->session;
    Cluster *current = session_cluster(session);
    GError *error = NULL;
    mrb_value value = session_use(session, cluster, &error) ? run_command(mrb->ud, command, arguments, &error) : table;
    session->cluster = current;
    if (error)
        bindings_raise(mrb, error);
    return value;
}

static mrb_value no_such_command(mrb_state *mrb, mrb_value)
{
    mrb_sym name;
    const mrb_value *values;
    mrb_int count;
    mrb_get_args(mrb, "n*", &name, &values, &count);
    GError *error = NULL;
    command_reject(mrb_sym_name(mrb, name), &error);
    bindings_raise_as(mrb, "NoMethodError", error);
}

static mrb_value key_named(mrb_state *mrb, mrb_value)
{
    const char *name;
    mrb_get_args(mrb, "z", &name);
    GError *error = NULL;
    const char *value = constants_find(name, &error);
    if (!value)
        bindings_raise_as(mrb, "NameError", error);
    return mrb_obj_freeze(mrb, mrb_str_new_cstr(mrb, value));
}

/* New code would otherwise define its names inside the method that loads it. */
static mrb_value run_at_top(mrb_state *mrb, struct RProc *code)
{
    code->upper = NULL;
    MRB_PROC_SET_TARGET_CLASS(code, mrb->object_class);
    return mrb_top_run(mrb, code, mrb_top_self(mrb), 0);
}

/* Says whether that was still to do. */
static mrb_value load_optional(mrb_state *mrb, mrb_value)
{
    Ruby *ruby = mrb->ud;
    if (ruby->has_optional)
        return mrb_false_value();
    ruby->has_optional = true;
    mrbc_context context = {.no_exec = true};
    run_at_top(mrb, mrb_proc_ptr(mrb_load_irep_cxt(mrb, ruby_optional, &context)));
    return mrb_true_value();
}

/* Commands with plain arguments start sooner without the larger part of the library. */
void bindings_prepare_for(mrb_state *mrb, const char *statement)
{
    if (!((Ruby *)mrb->ud)->has_optional && strpbrk(statement, ".=/%~+*("))
        mrb_funcall(mrb, mrb_obj_value(mrb_module_get(mrb, "Hbsh")), "load_optional", 0);
}

static mrb_value load_file(mrb_state *mrb, mrb_value)
{
    const char *path;
    mrb_get_args(mrb, "z", &path);
    GError *error = NULL;
    struct RProc *code = ruby_compile_file(mrb->ud, path, &error);
    if (!code)
        bindings_raise_as(mrb, "SyntaxError", error);
    return run_at_top(mrb, code);
}

static void define_command(mrb_state *mrb, struct RClass *owner, const char *name, mrb_func_t function)
{
    if (name)
        mrb_define_method_id(mrb, owner, mrb_intern_static(mrb, name, strlen(name)), function, MRB_ARGS_ANY());
}

/* Each is a method of its own, since mruby's method_missing loses options that come with no other argument. */
static void define_commands(mrb_state *mrb, struct RClass *own)
{
    struct RClass *top = mrb_class_ptr(mrb_singleton_class(mrb, mrb_top_self(mrb)));
    struct RClass *table_class = hbase_class(mrb, "Table");
    for (const CommandGroup *group = command_groups; group->name; group++) {
        g_autoptr(GPtrArray) commands = command_list(group);
        for (guint i = 0; i < commands->len; i++) {
            const Command *command = commands->pdata[i];
            define_command(mrb, group->is_stock ? top : own, command->name, call_command);
            define_command(mrb, group->is_stock ? top : own, command->alias, call_command);
            if (command->params &&
                (command->params->type == PARAM_TABLE || command->params->complete == COMPLETE_TABLE))
                define_command(mrb, table_class, command->name, call_for_table);
        }
    }
    mrb_include_module(mrb, top, own);
    mrb_define_method(mrb, top, "method_missing", no_such_command, MRB_ARGS_ANY());
}

void bindings_define(Ruby *ruby, char *const *arguments)
{
    mrb_state *mrb = ruby->mrb;
    struct RClass *module = mrb_define_module(mrb, "Hbsh");
    mrb_define_class_method(mrb, module, "key_named", key_named, MRB_ARGS_REQ(1));
    mrb_define_class_method(mrb, module, "load_optional", load_optional, MRB_ARGS_NONE());
    mrb_define_class_method(mrb, module, "load_file", load_file, MRB_ARGS_REQ(1));
    regexp_define(mrb, module);
    system_define(mrb, module);
    mrb_define_method(mrb, mrb->string_class, "inspect", values_inspect_string, MRB_ARGS_NONE());
    mrb_value list = mrb_ary_new(mrb);
    for (; arguments && *arguments; arguments++)
        mrb_ary_push(mrb, list, mrb_str_new_cstr(mrb, *arguments));
    mrb_define_global_const(mrb, "ARGV", list);
    struct RClass *own = mrb_define_module_under(mrb, module, "OwnCommands");
    mrb_load_irep(mrb, ruby_library);
    define_commands(mrb, own);
}
