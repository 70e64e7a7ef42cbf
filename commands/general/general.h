/* What the files of the general commands share. */
#pragma once

#include "commands/command.h"

extern const Command help_commands[], status_commands[], task_commands[];

/* status.c: a line on which host,port,start code becomes "host:port start code". */
void status_append_server(GString *out, const char *before, const json_t *name);

/* replication.c and tasks.c: two of the formats of status. */
void status_render_replication(GString *out, const json_t *args, const json_t *result);
void status_render_tasks(GString *out, const json_t *args, const json_t *result);
