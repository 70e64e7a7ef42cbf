/* What the files of this folder share. A function that can raise must own nothing when it does. */
#pragma once

#include "shell/ruby/ruby.h"

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/compile.h>
#include <mruby/error.h>
#include <mruby/hash.h>
#include <mruby/string.h>
#include <mruby/variable.h>

struct Ruby {
    mrb_state *mrb; /* its ud points back here */
    mrbc_context *context;
    Shell *shell;
    char *source_name;
    mrb_int kept_locals;
    const Command *failed_command;
};

/* values.c */
json_t *values_to_json(mrb_state *mrb, mrb_value value, GError **error);
mrb_value values_from_json(mrb_state *mrb, const json_t *value);

/* bindings.c: the commands, their option names, and what mruby lacks. */
void bindings_define(Ruby *ruby, char *const *arguments);
/* After a statement: whether its value is the result of a command that the prompt does not echo. */
bool bindings_take_quiet(mrb_state *mrb, mrb_value value);

/* constants.c: the text that a bare key holds. */
const char *constants_find(const char *name, GError **error);
