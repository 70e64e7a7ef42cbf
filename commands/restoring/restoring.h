#pragma once

#include "commands/command.h"

/* What copy_table shares with restore_table. */
extern const Param restore_options[], online_options[];
void restore_render(GString *out, const json_t *args, const json_t *result);
extern const Command rebuild_commands[];
