/* Runs commands for the prompt, scripts and argv, and prints what they give. */
#pragma once

#include "commands/command.h"
#include "shell/input.h"
#include "shell/progress.h"
#include "shell/style.h"
#include "shell/terminal.h"

typedef struct {
    Console console; /* first, so that its calls can find the shell */
    Session *session;
    ProgressDisplay progress;
    Input input;   /* standard input */
    Input *script; /* while a file, or -e, runs */

    bool json;
    bool strict;      /* -n: stop at every error */
    bool keep_going;  /* go on after every error */
    bool interactive; /* at the prompt */
    int status;       /* to exit with */

    /* While a command runs. */
    const Command *command;
    const json_t *args;
    size_t items;
    bool has_written; /* a file's text, which nothing may follow */
    Style style;
    bool error_is_printed; /* as JSON */
} Shell;

void shell_init(Shell *shell);
void shell_clear(Shell *shell);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shell, shell_clear)

/* Binds the typed arguments, runs the command and prints its result. Reporting an error is left to the caller,
 * since a script may rescue it. */
json_t *shell_run(Shell *shell, const Command *command, const json_t *typed, GError **error);
/* The same, but prints nothing. */
json_t *shell_evaluate(Shell *shell, const Command *command, const json_t *typed, GError **error);

/* Prints an error. The command may be NULL. */
void shell_report(Shell *shell, const Command *command, const GError *error);
