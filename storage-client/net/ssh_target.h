/* Where an SSH host is and how to log in there, from hbsh.conf and the user's SSH configuration. */
#pragma once

#include "base/config.h"
#include "net/socket.h"

typedef struct {
    Address address;
    char *user;
    char *jump;                /* the hosts that lead there, with commas; NULL for none */
    GPtrArray *identity_files; /* of which most need not exist */
    bool identities_only;      /* the agent's other keys are not offered */
    char *agent;               /* the agent's socket; NULL for none */
    char *key_name;            /* as known_hosts files have it */
    GPtrArray *known_hosts;    /* the files that vouch for it */
    char *own_known_hosts;     /* the one that takes a new key; NULL if none may be added */
    bool hashes_names;
    int timeout_seconds;
} SshTarget;

/* Takes [ssh://][USER@]HOST[:PORT], after any hosts to jump through, with commas. The first time, this runs `ssh -G`.
 * The configuration owns the result. */
const SshTarget *ssh_target_find(const Config *config, const char *route, GError **error);
