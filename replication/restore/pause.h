/* Taking a table's regions out of service, and holding them so. Closed regions make clients wait, while a disabled
 * table makes them fail. */
#pragma once

#include "admin/cluster.h"

typedef struct {
    Cluster *cluster;
    const char *table;
    bool online;        /* close its regions, rather than disable it */
    const json_t *only; /* when online: the encoded names of the regions to close, or NULL for all */
} Pause;

/* Replicas follow their regions. Running out of time is ERROR_BUSY. */
bool pause_close(const Pause *pause, const Retry *deadline, GError **error);
/* Opens every region, and waits until the master has nothing more to do for any. An online table that someone has
 * disabled meanwhile stays so. */
bool pause_open(const Pause *pause, GError **error);
/* Waits until every region serves, and lists them with their loads. It opens none. */
json_t *pause_await_serving(const Pause *pause, GError **error);

/* A digest that changes when any of the pause's regions opens, or NULL if one is not closed. */
char *pause_fingerprint(const Pause *pause, const json_t *regions);

/* The table's exclusive lock, which keeps the master from opening regions. It goes by a nonce, so that another
 * process can find it. It lapses 30 to 60 s after the last call. With no deadline, this only asks. */
bool pause_lock(const Pause *pause, gint64 nonce, const Retry *deadline, bool *held, GError **error);
bool pause_unlock(const Pause *pause, gint64 nonce, GError **error);
