/* Stages an HFile as it is, where that is as good as writing it anew. */
#pragma once

#include "tabular/import/load.h"

/* Lets the regions move files out of this directory, which must be in the file system of the cluster's root. */
bool intact_allow_moves(const Load *load, FileStore *directory, GError **error);

/* Checks every byte and copies the file, or with `moves` checks its ends and leaves it for its region to take. False
 * with no error means that it must be written anew: it spans regions, say. */
bool intact_stage(Load *load, const Family *family, FileStore *directory, const char *path, bool moves, guint64 *cells,
                  GError **error);
