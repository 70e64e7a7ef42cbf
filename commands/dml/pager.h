/* Goes through the pages of ADMIN_SCAN. */
#pragma once

#include "admin/cluster.h"

typedef struct {
    Cluster *cluster;
    json_t *input;    /* owned; it changes as the scan goes on */
    bool reads_ahead; /* fetch each page while the caller is busy with the last, and leaves the cluster alone */
    bool done;

    GThread *thread;
    int stop;
    GError *error;
} Pager;

/* The next page, which may be empty. Call this until `done` is set. */
json_t *pager_next(Pager *pager, GError **error);
/* Frees the server's scanner too, if the scan is not over. */
void pager_clear(Pager *pager);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pager, pager_clear)
