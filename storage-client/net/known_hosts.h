/* Checks an SSH server's key against OpenSSH's known_hosts files. */
#pragma once

#include "net/ssh.h"

typedef struct KnownHosts KnownHosts;

/* The session and the target must outlive the result. */
KnownHosts *known_hosts_load(LIBSSH2_SESSION *session, const SshTarget *target);
void known_hosts_free(KnownHosts *known);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KnownHosts, known_hosts_free)

/* The types of the host's keys on file, with commas. Ask the server for these: any other would look like a change. */
const char *known_hosts_types(const KnownHosts *known);

/* Call after the handshake. Refuses an unknown, changed or revoked key. */
bool known_hosts_check(const KnownHosts *known, GError **error);
