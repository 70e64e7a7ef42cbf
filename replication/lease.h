/* Keeps two jobs off one table. Each contender makes an empty file in .hbsh/leases and then looks for the others',
 * which needs no atomic call from the store. A holder refreshes its file's time, and one that stops is dead. */
#pragma once

#include "files/store.h"

typedef struct Lease Lease;

/* A NULL table takes the whole location. Fails with ERROR_BUSY, naming the job that is in the way. */
Lease *lease_take(FileStore *files, const char *table, const char *job, GError **error);
/* The same for a job's guard. Contenders wait for a guard, since it is soon done. */
Lease *lease_take_as_guard(FileStore *files, const char *table, const char *job, GError **error);
/* Whether that is why one of these failed. */
bool lease_is_in_the_way(const GError *error);
void lease_release(Lease *lease);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lease, lease_release)

/* The holder is interrupted when its lease is taken over, or when it is asked to stop. */
bool lease_is_lost(const Lease *lease);
bool lease_was_asked_to_stop(const Lease *lease);

bool lease_ask_to_stop(FileStore *files, const char *job, GError **error);
/* The ids of the jobs whose holders seem alive, as a JSON array. */
json_t *lease_list_holders(FileStore *files, GError **error);
