/* Scripts, run statement by statement. They set the shell's status. */
#pragma once

#include "shell/ruby/ruby.h"

/* A syntax error anywhere stops it before anything runs. */
void script_run_text(Shell *shell, Ruby *ruby, const char *name, const char *text);
void script_run_file(Shell *shell, Ruby *ruby, const char *path);
/* Runs each statement as it arrives, and echoes its value as the stock shell does. */
void script_run_stdin(Shell *shell, Ruby *ruby);
