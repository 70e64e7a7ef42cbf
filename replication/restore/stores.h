/* The file work of a swap: each store's new directory is built aside, and then takes the old one's place. */
#pragma once

#include "hbase/manifest.h"

typedef struct {
    FileStore *root;
    const Manifest *plan; /* fitted to the table's regions */
    const char *work;     /* a directory of this attempt's own */
    /* Optional: called now and then on the caller's thread. */
    void (*tick)(void *context);
    void *context;
} Stores;

/* Each store gets its links, and a fence with this sequence id on the host of its region. */
bool stores_build(const Stores *stores, const json_t *regions, gint64 fence, GError **error);

/* The regions must be closed, and their files in a published snapshot. It goes on from where an earlier call
 * stopped. If someone has opened a region since, it may fail with ERROR_EXISTS. */
bool stores_exchange(const Stores *stores, GError **error);

/* Tells the cleaner of the links. It drops such a note while the link is not in place, so this comes last. */
bool stores_note_links(const Stores *stores, GError **error);
