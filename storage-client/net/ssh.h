/* SSH sessions: strict host keys, and a key from the agent or a file. One thread at a time owns a session. */
#pragma once

#include "net/socket.h"

#include <libssh2.h>

typedef struct {
    Address address;
    const char *user;
    const char *identity_file; /* NULL for the agent, then ~/.ssh/id_* */
    const char *known_hosts;   /* NULL for ~/.ssh/known_hosts and the system's file */
    int timeout_seconds;
} SshTarget;

typedef struct {
    Socket *socket;
    LIBSSH2_SESSION *session; /* blocking, with the target's timeout */
} Ssh;

Ssh *ssh_connect(const SshTarget *target, GError **error);
void ssh_close(Ssh *ssh);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ssh, ssh_close)

/* Sets ERROR_LOST from the session's last error, cuts the connection so that nothing more waits on it, and
 * returns false. */
bool ssh_fail(Ssh *ssh, GError **error);
