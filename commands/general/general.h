/* The longer parts of the general commands. */
#pragma once

#include "commands/command.h"

/* status.c */
void status_render(GString *out, const json_t *args, const json_t *result);
/* A line on which host,port,start code becomes "host:port start code". */
void status_append_server(GString *out, const char *before, const json_t *name);

/* replication.c */
void status_render_replication(GString *out, const json_t *args, const json_t *result);

/* tasks.c */
void status_render_tasks(GString *out, const json_t *args, const json_t *result);
json_t *processlist_run(Session *session, const json_t *args, GError **error);
void processlist_render(GString *out, const json_t *args, const json_t *result);

/* The text about a command or a group, or with NULL about everything. */
char *help_text(const char *topic, GError **error);
