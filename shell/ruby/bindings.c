#include "base/interrupt.h"
#include "base/text.h"
#include "shell/ruby/internal.h"
#include "shell/signals.h"

/* A table object passes its name to the command of the same name. */
static const char PRELUDE[] = "class SystemExit < Exception; attr_accessor :status; end\n"
                              "class Interrupt < Exception; end\n"
                              "module Hbase\n"
                              "  class Error < RuntimeError; attr_reader :kind; end\n"
                              "  class Table\n"
                              "    attr_reader :name\n"
                              "    def initialize(shell, name); @shell = shell; @name = name; end\n"
                              "    def method_missing(command, *args); @shell.__send__(command, @name, *args); end\n"
                              "    def to_s; \"Hbase::Table - #{@name}\"; end\n"
                              "    alias inspect to_s\n"
                              "  end\n"
                              "end\n"
                              "def exit(status = 0)\n"
                              "  stop = SystemExit.new('exit')\n"
                              "  stop.status = {true => 0, false => 1}.fetch(status, status)\n"
                              "  raise stop\n"
                              "end\n"
                              "alias quit exit\n";

static struct RClass *hbase_class(mrb_state *mrb, const char *name)
{
    return mrb_class_get_under(mrb, mrb_module_get(mrb, "Hbase"), name);
}

/* Takes over the error. A bare rescue does not catch an interrupt. */
static mrb_noreturn void raise_error(mrb_state *mrb, GError *error)
{
    struct RClass *type =
        error_is(error, ERROR_INTERRUPTED) ? mrb_class_get(mrb, "Interrupt") : hbase_class(mrb, "Error");
    mrb_value exception = mrb_exc_new_str(mrb, type, mrb_str_new_cstr(mrb, error->message));
    mrb_iv_set(mrb, exception, mrb_intern_lit(mrb, "@kind"), mrb_str_new_cstr(mrb, error_traits(error)->name));
    g_error_free(error);
    mrb_exc_raise(mrb, exception);
}

bool bindings_take_quiet(mrb_state *mrb, mrb_value value)
{
    return mrb_obj_eq(mrb, value, mrb_iv_remove(mrb, mrb_top_self(mrb), mrb_intern_lit(mrb, "quiet")));
}

static mrb_value result_for_ruby(mrb_state *mrb, const Command *command, const json_t *typed, const json_t *result)
{
    if (command->returns == RETURNS_TABLE) {
        mrb_value parts[] = {mrb_top_self(mrb), values_from_json(mrb, json_array_get(typed, 0))};
        return mrb_obj_new(mrb, hbase_class(mrb, "Table"), G_N_ELEMENTS(parts), parts);
    }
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
    json_auto_t *result = typed ? shell_run(shell, command, typed, error) : NULL;
    if (result)
        return result_for_ruby(ruby->mrb, command, typed, result);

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

static mrb_value call_command(mrb_state *mrb, G_GNUC_UNUSED mrb_value self)
{
    const Command *command = command_find(mrb_sym_name(mrb, mrb_get_mid(mrb)));
    const mrb_value *values;
    mrb_int count;
    mrb_get_args(mrb, "*", &values, &count);
    GError *error = NULL;
    mrb_value value = run_command(mrb->ud, command, mrb_ary_new_from_values(mrb, count, values), &error);
    if (error)
        raise_error(mrb, error);
    return value;
}

static mrb_value no_such_command(mrb_state *mrb, G_GNUC_UNUSED mrb_value self)
{
    mrb_sym name;
    const mrb_value *values;
    mrb_int count;
    mrb_get_args(mrb, "n*", &name, &values, &count);
    GError *error = NULL;
    command_reject(mrb_sym_name(mrb, name), &error);
    raise_error(mrb, error);
}

static mrb_value find_constant(mrb_state *mrb, G_GNUC_UNUSED mrb_value self)
{
    mrb_sym name;
    mrb_get_args(mrb, "n", &name);
    GError *error = NULL;
    const char *value = constants_find(mrb_sym_name(mrb, name), &error);
    if (!value)
        raise_error(mrb, error);
    mrb_value text = mrb_obj_freeze(mrb, mrb_str_new_cstr(mrb, value));
    mrb_const_set(mrb, mrb_obj_value(mrb->object_class), name, text);
    return text;
}

static mrb_value sleep_for(mrb_state *mrb, G_GNUC_UNUSED mrb_value self)
{
    mrb_float seconds;
    mrb_get_args(mrb, "f", &seconds);
    if (!(seconds >= 0 && seconds < G_MAXINT32))
        mrb_raise(mrb, E_ARGUMENT_ERROR, "time interval out of range");
    GError *error = NULL;
    signals_set_busy(true);
    bool slept = interrupt_sleep((gint64)(seconds * G_TIME_SPAN_SECOND), &error);
    signals_set_busy(false);
    if (!slept)
        raise_error(mrb, error);
    return mrb_int_value(mrb, (mrb_int)(seconds + 0.5));
}

static void define_environment(mrb_state *mrb, char *const *arguments)
{
    mrb_value list = mrb_ary_new(mrb);
    for (; arguments && *arguments; arguments++)
        mrb_ary_push(mrb, list, mrb_str_new_cstr(mrb, *arguments));
    mrb_define_global_const(mrb, "ARGV", list);
    mrb_value variables = mrb_hash_new(mrb);
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        mrb_hash_set(mrb, variables, mrb_str_new_cstr(mrb, *name), mrb_str_new_cstr(mrb, g_getenv(*name)));
    mrb_define_global_const(mrb, "ENV", variables);
}

void bindings_define(Ruby *ruby, char *const *arguments)
{
    mrb_state *mrb = ruby->mrb;
    mrb_load_string(mrb, PRELUDE);
    struct RObject *top = mrb_obj_ptr(mrb_top_self(mrb));
    g_autoptr(GPtrArray) commands = command_list(NULL);
    for (guint i = 0; i < commands->len; i++) {
        const Command *command = commands->pdata[i];
        mrb_define_singleton_method(mrb, top, command->name, call_command, MRB_ARGS_ANY());
        if (command->alias)
            mrb_define_singleton_method(mrb, top, command->alias, call_command, MRB_ARGS_ANY());
    }
    mrb_define_singleton_method(mrb, top, "method_missing", no_such_command, MRB_ARGS_ANY());
    mrb_define_class_method(mrb, mrb->object_class, "const_missing", find_constant, MRB_ARGS_REQ(1));
    mrb_define_method(mrb, mrb->kernel_module, "sleep", sleep_for, MRB_ARGS_REQ(1));
    define_environment(mrb, arguments);
}
