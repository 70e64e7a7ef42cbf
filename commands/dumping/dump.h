/* The dump_table command. */
#pragma once

#include "commands/command.h"

json_t *dump_run(Session *session, const json_t *args, GError **error);
void dump_render(GString *out, const json_t *args, const json_t *result);
