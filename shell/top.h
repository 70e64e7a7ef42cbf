/* `top` on a whole screen. */
#pragma once

#include "commands/command.h"

bool top_wants_screen(const Command *command, const json_t *args);
/* Returns at q or Ctrl-C. */
json_t *top_show(Session *session, const json_t *args, GError **error);
