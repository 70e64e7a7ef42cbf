/* Checks an SSH server's key against OpenSSH's known_hosts files. */
#pragma once

#include "net/ssh.h"

typedef struct KnownHosts KnownHosts;

/* Call before the handshake: this makes the session ask for a type of key that is on file, since any other type
 * would look like a changed key. The session and the target must outlive the result. */
KnownHosts *known_hosts_load(LIBSSH2_SESSION *session, const SshTarget *target);
void known_hosts_free(KnownHosts *known);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KnownHosts, known_hosts_free)

/* Call after the handshake. Refuses an unknown, changed or revoked key. */
bool known_hosts_check(const KnownHosts *known, GError **error);
