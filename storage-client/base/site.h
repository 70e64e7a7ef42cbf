/* The settings in a directory of Hadoop and HBase *-site.xml files. */
#pragma once

#include "base/error.h"

typedef struct Site Site;

/* Reads core-site.xml, hdfs-site.xml and hbase-site.xml, later files overriding all but final settings.
 * A NULL directory gives an empty site. */
Site *site_load(const char *directory, GError **error);
void site_free(Site *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Site, site_free)

void site_set(Site *site, const char *key, const char *value);
/* The trimmed value with its ${variables} expanded, or the fallback if it is absent or empty. The caller frees it. */
char *site_get(const Site *site, const char *key, const char *fallback);
/* Whether the setting is there, and true. */
bool site_flag(const Site *site, const char *key);
