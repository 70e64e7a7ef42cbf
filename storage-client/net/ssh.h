/* Logging in over SSH: strict host keys, and a key from the agent or a file. */
#pragma once

#include "net/ssh_session.h"
#include "net/ssh_target.h"

/* Takes a route as ssh_target_find does. `role` names the host in errors. */
Ssh *ssh_connect(const Config *config, const char *role, const char *route, GError **error);
