/* The Ruby interpreter. mruby, and the longjmp by which it raises, stay inside this folder. */
#pragma once

#include "shell/shell.h"

enum { MAX_SCRIPT_SIZE = 256 << 20 };

typedef struct Ruby Ruby;

/* The arguments, which may be NULL, become ARGV. */
Ruby *ruby_new(Shell *shell, char *const *arguments);
void ruby_free(Ruby *ruby);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ruby, ruby_free)

/* With a name, errors say at which line they arose. */
void ruby_set_source_name(Ruby *ruby, const char *name);
/* Fails for a syntax error, and for the use of Java. */
bool ruby_check(Ruby *ruby, const char *text, GError **error);

typedef struct {
    Bytes text; /* followed by a NUL */
    size_t line;
    bool is_last;                             /* no more lines can come, so an unfinished one is an error */
    bool echo;                                /* print "=> VALUE" */
    void (*before_running)(const char *text); /* optional; called once the statement is whole */
} RubyStatement;

typedef enum { RUBY_DONE, RUBY_UNFINISHED, RUBY_FAILED, RUBY_EXIT } RubyOutcome;

/* Local variables last from one statement to the next. `exit` sets the shell's status. */
RubyOutcome ruby_run(Ruby *ruby, const RubyStatement *statement, GError **error);
/* The command that the last failure came from, or NULL. */
const Command *ruby_failed_command(const Ruby *ruby);
