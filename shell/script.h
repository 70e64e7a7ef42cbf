/* Scripts, run statement by statement. They set the shell's status. */
#pragma once

#include "shell/ruby/ruby.h"

/* A syntax error anywhere, or the use of Java, stops these before anything runs. They say whether the end was reached.
 */
bool script_run_text(Shell *shell, Ruby *ruby, const char *name, const char *text);
bool script_run_file(Shell *shell, Ruby *ruby, const char *path);
/* Runs each statement as it arrives, and echoes its value as the stock shell does. */
void script_run_stdin(Shell *shell, Ruby *ruby);
