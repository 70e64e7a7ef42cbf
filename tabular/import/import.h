/* The import_table command. It reads and sorts every row, stages every file, and only then loads them. */
#pragma once

#include "replication/session.h"

enum { LEAST_IMPORT_MEMORY = 64 << 20, DEFAULT_IMPORT_MEMORY = 512 << 20 };

json_t *import_run(Session *session, const json_t *args, GError **error);
