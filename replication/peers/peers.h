/* A cluster's replication peers (see hbase/peers.h), and the scopes that send a table's edits to them. */
#pragma once

#include "replication/session.h"

#define SCOPE_SETTING "REPLICATION_SCOPE"

/* peers.c */

json_t *peers_list(Cluster *cluster, GError **error);
/* One of them, or ERROR_NOT_FOUND. */
json_t *peers_find(Cluster *cluster, const char *id, GError **error);
bool peers_switch(Cluster *cluster, const char *id, bool enabled, GError **error);
/* The key by which a peer would reach the cluster, as a JSON string. */
json_t *peers_key_of(Cluster *cluster, GError **error);
bool peer_leads_to(const json_t *peer, const json_t *key);
/* Fails if an enabled peer sends the table's edits to the target. A restore there would drop those that it has sent
 * since the snapshot, and it would never send them again. */
bool peers_check_none_feeds(Cluster *source, Cluster *target, const char *table, GError **error);

/* scopes.c */

/* A copy of the schema in which each family has the scope of its namesake in `model`, or else the fallback. */
json_t *scopes_apply(const json_t *schema, const json_t *model, const char *fallback);
/* Whether every family has this scope. */
bool scopes_are(const json_t *schema, const char *scope);

bool table_store_schema(Cluster *cluster, const char *table, const json_t *schema, GError **error);
/* Creates an empty table on the target, with this schema and the regions that it has on the source. */
bool table_create_like(Cluster *source, Cluster *target, const char *table, const json_t *schema, GError **error);

/* enable_table_replication and disable_table_replication: "table" and "on". */
json_t *scopes_switch_run(Session *session, const json_t *args, GError **error);
