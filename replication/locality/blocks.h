/* Where the blocks of some regions' files lie, among a cluster's servers. */
#pragma once

#include "replication/locality/placement.h"
#include "replication/location.h"

typedef struct {
    json_t *servers; /* their names; Placement counts in this array */
    GArray *regions; /* of Placement */
    GPtrArray *keys; /* for each region, a GPtrArray of its files' keys */
} Blocks;

/* Starts with the servers that take regions, and no regions. For one table, their order is always the same. */
Blocks *blocks_new(Cluster *cluster, const char *table, GError **error);
void blocks_free(Blocks *blocks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Blocks, blocks_free)

/* Takes the name of the server that has it now, or NULL. The files that are added next are its own. */
void blocks_add_region(Blocks *blocks, const char *server);
void blocks_add_file(Blocks *blocks, const char *key);

/* Asks the NameNode, and chooses a server for each region. A file that has gone meanwhile is left out, and with
 * no root all are. */
bool blocks_place(Blocks *blocks, FileStore *root, Spread spread, GError **error);

Placement *blocks_region(const Blocks *blocks, size_t index);
const char *blocks_server(const Blocks *blocks, int index);
