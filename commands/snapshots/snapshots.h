/* What the commands that take a snapshot share. */
#pragma once

#include "commands/command.h"

extern const Param snapshot_options[];

/* A sentence on which kind of snapshot was taken, and what it may lack. */
void snapshot_render_kind(GString *out, const json_t *result);
void snapshot_render(GString *out, const json_t *args, const json_t *result);
