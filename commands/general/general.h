/* The longer parts of the general commands. */
#pragma once

#include "commands/command.h"

void status_render(GString *out, const json_t *args, const json_t *result);

/* The text about a command or a group, or with NULL about everything. */
char *help_text(const char *topic, GError **error);
