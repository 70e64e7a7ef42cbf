/* A cluster key says where a cluster's ZooKeeper is: HOST[:PORT],...:PORT:/ZNODE. The last host's own port may stand
 * for that of all. */
#pragma once

#include "base/site.h"

char *cluster_key_of_site(const Site *site);
/* Makes the site that of the key's cluster. */
bool cluster_key_apply(const char *key, Site *site, GError **error);
/* Whether two keys have the same znode and share a member. One that is NULL or malformed is no other's. */
bool cluster_key_is_same(const char *a, const char *b);
