/* What a cluster's site files say of its NameNodes. Each list is a GArray of Address, and is never empty. */
#pragma once

#include "base/json.h"
#include "base/site.h"
#include "net/socket.h"

typedef enum { NAMENODE_RPC, NAMENODE_HTTP, NAMENODE_HTTPS } NameNodePort;

/* The NameNodes that a URL's authority stands for. A name service, or one of its members, gives all of those.
 * Anything else is a list of HOST or HOST:PORT, with commas between. */
GArray *hdfs_site_resolve(const Site *site, const char *authority, NameNodePort port, GError **error);

/* The name service that has a NameNode at this address: "" for the one that has none, and NULL for a stranger. */
char *hdfs_site_find_service(const Site *site, const Address *sought, NameNodePort port);

/* Where the NameNode with this RPC address, and the rest of its name service, serve WebHDFS: with TLS if they can.
 * Refuses plain HTTP for a cluster that encrypts its transfers. */
GArray *hdfs_site_find_web(const Site *site, const Address *namenode, NameNodePort *port, GError **error);

/* The settings that those read, as an object, for a client that has no site files. */
json_t *hdfs_site_export(const Site *site);
/* Takes over those that the site lacks. The object may be NULL. */
void hdfs_site_import(Site *site, const json_t *settings);
