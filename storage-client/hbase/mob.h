/* HBase 2.6 does not recognise a link to a MOB file as a link, so it cannot take a usable snapshot of a
 * restored MOB table, and that includes its next failsafe. */
#pragma once

#include "files/store.h"

/* Replaces the table's links to its own MOB files with the files themselves. Best done while it is disabled. */
bool mob_replace_links(FileStore *root, const char *table, GError **error);
