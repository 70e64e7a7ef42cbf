/* Checks an SSH server's key against OpenSSH's known_hosts files. */
#pragma once

#include "net/ssh_target.h"

typedef struct KnownHosts KnownHosts;

/* Lets the calling thread ask the user about unknown keys. `ask` gives the answer, or NULL if there is no terminal. */
typedef char *KnownHostsAsk(void *context, const char *question);
void known_hosts_ask_with(const Config *config, KnownHostsAsk *ask, void *context);

/* The arguments must outlive the result. */
KnownHosts *known_hosts_load(const Config *config, const SshTarget *target);
void known_hosts_free(KnownHosts *known);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KnownHosts, known_hosts_free)

/* The types of the host's keys on file, each with a comma after it. Ask the server for these first: any other would
 * look like a change. */
const char *known_hosts_types(const KnownHosts *known);

/* Takes the key as the server sent it. Refuses one that has changed or is revoked. One that is unknown is added to the
 * user's file if the user agrees, and otherwise refused. */
bool known_hosts_check(const KnownHosts *known, Bytes key, GError **error);
