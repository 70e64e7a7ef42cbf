/* Reading what the files of a manifest say about themselves. */
#pragma once

#include "hbase/hfile.h"
#include "hbase/manifest.h"
#include "replication/location.h"

/* Maps the key of each file that has been read to its HFileInfo. */
GHashTable *inspect_new_infos(void);

typedef enum { INSPECT_STRICTLY, INSPECT_WHAT_IS_THERE } InspectMode;

/* Reads the files that are not in `infos` yet, gives the entries their sizes, and drops those that a compaction has
 * replaced. Strictly, a file that is missing, damaged or of the wrong size is ERROR_CORRUPT. */
bool inspect_manifest(const Session *session, const Location *root, Manifest *manifest, GHashTable *infos,
                      InspectMode mode, GError **error);

/* A scanner can keep a compacted file in its store past the region's close. The region would drop it when next
 * opened, since the new file names it, but not once both are links with other names: deleted rows then come back. */
void inspect_drop_replaced(Manifest *manifest, GHashTable *infos);
