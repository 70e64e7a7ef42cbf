/* The interactive prompt. */
#pragma once

#include "shell/ruby/ruby.h"

/* Returns at exit, Ctrl-D, SIGTERM or SIGHUP. */
void prompt_run(Shell *shell, Ruby *ruby);
