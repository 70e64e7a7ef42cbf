#pragma once

#include "commands/command.h"

extern const Command compare_commands[];

/* What compare_tables does. The rows that differ go to the console, if there is one. */
json_t *compare_run(Session *session, Console *console, const json_t *args, GError **error);
