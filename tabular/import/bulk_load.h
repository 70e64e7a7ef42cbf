/* The bulk_load command: "from" is a directory with a directory of HFiles for each family. It takes "move" too. */
#pragma once

#include "replication/session.h"

json_t *bulk_load_run(Session *session, const json_t *args, GError **error);
