/* What the library needs from outside Ruby, as functions of the module Hbsh. */
#include "base/interrupt.h"
#include "shell/ruby/internal.h"
#include "shell/signals.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void check_interrupt(mrb_state *mrb)
{
    GError *error = NULL;
    if (!interrupt_check(&error))
        bindings_raise(mrb, error);
}

static mrb_value write_text(mrb_state *mrb, mrb_value self)
{
    mrb_int fd;
    const char *text;
    mrb_int length;
    mrb_get_args(mrb, "is", &fd, &text, &length);
    FILE *stream = fd == STDERR_FILENO ? stderr : stdout;
    terminal_write(stream, (Bytes){(size_t)length, (uint8_t *)text});
    fflush(stream);
    return self;
}

static mrb_value read_line(mrb_state *mrb, mrb_value)
{
    Shell *shell = ((Ruby *)mrb->ud)->shell;
    GString *line = g_string_new(NULL);
    input_take(&shell->input, line, true);
    mrb_value text = values_take_buffer(mrb, line);
    check_interrupt(mrb);
    return RSTRING_LEN(text) ? text : mrb_nil_value();
}

static mrb_value sleep_for(mrb_state *mrb, mrb_value self)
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
        bindings_raise(mrb, error);
    return self;
}

/* Runs a line in sh, and gives its exit status. */
static mrb_value run_program(mrb_state *mrb, mrb_value)
{
    const char *line;
    mrb_get_args(mrb, "z", &line);
    int status = 0;
    GError *error = NULL;
    if (!g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", (char *)line, NULL}, NULL, G_SPAWN_CHILD_INHERITS_STDIN, NULL,
                      NULL, NULL, NULL, &status, &error))
        bindings_raise_as(mrb, "RuntimeError", error);
    check_interrupt(mrb);
    return mrb_fixnum_value(status);
}

static mrb_value environment(mrb_state *mrb, mrb_value)
{
    mrb_value variables = mrb_hash_new(mrb);
    for (char **entry = environ; *entry; entry++) {
        size_t length = strcspn(*entry, "=");
        if ((*entry)[length])
            mrb_hash_set(mrb, variables, mrb_str_new(mrb, *entry, length), mrb_str_new_cstr(mrb, *entry + length + 1));
    }
    return variables;
}

static mrb_value set_variable(mrb_state *mrb, mrb_value self)
{
    const char *name;
    const char *value;
    mrb_get_args(mrb, "zz!", &name, &value);
    if ((value ? setenv(name, value, true) : unsetenv(name)) != 0)
        mrb_raise(mrb, E_ARGUMENT_ERROR, "invalid name of an environment variable");
    return self;
}

static mrb_value find_files(mrb_state *mrb, mrb_value)
{
    const char *pattern;
    mrb_get_args(mrb, "z", &pattern);
    mrb_value paths = mrb_ary_new(mrb);
    glob_t found = {};
    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        mrb_ary_push(mrb, paths, mrb_str_new_cstr(mrb, found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

static mrb_value make_directories(mrb_state *mrb, mrb_value self)
{
    const char *path;
    mrb_get_args(mrb, "z", &path);
    if (g_mkdir_with_parents(path, 0777) != 0)
        mrb_sys_fail(mrb, path);
    return self;
}

static mrb_value hex_digest(mrb_state *mrb, mrb_value)
{
    static const GChecksumType types[] = {G_CHECKSUM_MD5, G_CHECKSUM_SHA1, G_CHECKSUM_SHA256, G_CHECKSUM_SHA512};
    mrb_int size;
    const char *data;
    mrb_int length;
    mrb_get_args(mrb, "is", &size, &data, &length);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_checksum_type_get_length(types[i]) != size)
            continue;
        g_autofree char *digits = g_compute_checksum_for_data(types[i], (const guchar *)data, (gsize)length);
        return mrb_str_new_cstr(mrb, digits);
    }
    return mrb_nil_value();
}

static mrb_value parse_json(mrb_state *mrb, mrb_value)
{
    const char *text;
    mrb_int length;
    mrb_get_args(mrb, "s", &text, &length);
    json_error_t problem;
    json_t *parsed = json_loadb(text, (size_t)length, JSON_DECODE_ANY, &problem);
    if (!parsed)
        mrb_raisef(mrb, E_ARGUMENT_ERROR, "%s, at line %d", problem.text, problem.line);
    mrb_value value = values_from_json(mrb, parsed);
    json_decref(parsed);
    return value;
}

static mrb_value process_id(mrb_state *, mrb_value)
{
    return mrb_fixnum_value(getpid());
}

void system_define(mrb_state *mrb, struct RClass *module)
{
    static const struct {
        const char *name;
        mrb_func_t function;
    } functions[] = {
        {"write", write_text},        {"read_line", read_line},
        {"sleep_for", sleep_for},     {"run_program", run_program},
        {"environment", environment}, {"set_variable", set_variable},
        {"find_files", find_files},   {"make_directories", make_directories},
        {"hex_digest", hex_digest},   {"parse_json", parse_json},
        {"process_id", process_id},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        mrb_define_class_method(mrb, module, functions[i].name, functions[i].function, MRB_ARGS_ANY());
}
