/* What the commands on snapshots share. */
#pragma once

#include "commands/command.h"

extern const Param snapshot_options[];

/* A sentence on which kind of snapshot was taken, and what it may lack. */
void snapshot_render_kind(GString *out, const json_t *result);

/* A heading and a line for each, with no newline at the end. */
void snapshot_append_list(GString *out, const json_t *snapshots);
void snapshot_render_list(GString *out, const json_t *args, const json_t *result);

extern const Command snapshot_bulk_commands[];
