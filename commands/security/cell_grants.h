#pragma once

#include "commands/command.h"

/* Takes a hash of users and their actions, and one of scan's options. Returns {"rows": how many were written}. */
json_t *cell_grants_run(Session *session, const json_t *table, const json_t *hashes, GError **error);
