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
    bool has_optional;   /* library/optional/ is loaded */
    GPtrArray *patterns; /* of the dialect's rules, once compiled */
    GHashTable *imports; /* the names of Java classes */
};

/* ruby.c */
struct RProc *ruby_compile_file(Ruby *ruby, const char *path, GError **error);

/* dialect.c: on failure, adds to `line` the lines before the fault. */
bool dialect_translate(Ruby *ruby, GString *text, size_t *line, GError **error);

/* regexp.c and system.c: the parts of the module Hbsh on which library/ builds. */
void regexp_define(mrb_state *mrb, struct RClass *module);
void system_define(mrb_state *mrb, struct RClass *module);

/* values.c */
json_t *values_to_json(mrb_state *mrb, mrb_value value, GError **error);
mrb_value values_from_json(mrb_state *mrb, const json_t *value);
mrb_value values_take_buffer(mrb_state *mrb, GString *buffer);
/* String#inspect as in JRuby. mruby's own escapes every byte beyond ASCII. */
mrb_value values_inspect_string(mrb_state *mrb, mrb_value self);

/* bindings.c */
void bindings_define(Ruby *ruby, char *const *arguments);
void bindings_prepare_for(mrb_state *mrb, const char *statement);
/* These take over the error. */
mrb_noreturn void bindings_raise(mrb_state *mrb, GError *error);
mrb_noreturn void bindings_raise_as(mrb_state *mrb, const char *class_name, GError *error);
/* After a statement: whether its value is the result of a command that the prompt does not echo. */
bool bindings_take_quiet(mrb_state *mrb, mrb_value value);

/* constants.c: the text that a bare key holds. */
const char *constants_find(const char *name, GError **error);
/* A Java class's constant as Ruby source, in which \2 stands for the name, or NULL. */
const char *constants_find_in_java(const char *owner, const char *name);
