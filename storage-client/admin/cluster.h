/* A cluster as commands and jobs know it: admin operations, carried out in this process, by `hbsh serve`, or as far
 * as it can by HBase's own REST gateway. */
#pragma once

#include "admin/operations.h"

typedef struct Cluster Cluster;

/* Takes what config_resolve_cluster gave, and connects on first use. The config must outlive the cluster. */
Cluster *cluster_new(const Config *config, json_t *settings);
void cluster_free(Cluster *cluster);

const json_t *cluster_settings(const Cluster *cluster);
const char *cluster_name(const Cluster *cluster);
/* How long to wait for a procedure, in seconds. */
gint64 cluster_patience(const Cluster *cluster);
/* The result of ADMIN_CLUSTER, fetched once. The cluster owns it. */
const json_t *cluster_identity(Cluster *cluster, GError **error);
/* Whether its master is older than a release, such as "2.0". False on failure. */
bool cluster_is_before(Cluster *cluster, const char *release, GError **error);

/* Whether two names stand for one cluster. One that does not answer is no other's. */
bool cluster_is_same(Cluster *a, Cluster *b);

/* While `plan` is an array, operations that change something are added to it instead of being carried out. */
void cluster_set_plan(Cluster *cluster, json_t *plan);

/* Carries an operation out, and waits for any procedure that it starts. The input may be NULL. */
json_t *admin_call(Cluster *cluster, AdminOperation operation, const json_t *input, GError **error);
/* The same, but takes over the input, as json_pack makes it. */
json_t *admin_call_new(Cluster *cluster, AdminOperation operation, json_t *input, GError **error);
/* The same, for when only success matters. */
bool admin_do(Cluster *cluster, AdminOperation operation, json_t *input, GError **error);

/* Does not wait for a procedure. */
json_t *admin_start(Cluster *cluster, AdminOperation operation, const json_t *input, GError **error);
/* Polls an operation until it answers {"done": true}. Giving up, for whatever reason, is ERROR_UNKNOWN. */
bool admin_await(Cluster *cluster, AdminOperation poll, const json_t *input, gint64 seconds, GError **error);

/* ENABLED, DISABLED, ENABLING, DISABLING or ABSENT. */
const char *admin_table_state(Cluster *cluster, const char *table, GError **error);
/* See hbase/schema.h. */
json_t *admin_table_schema(Cluster *cluster, const char *table, GError **error);
/* The description of a finished snapshot, or ERROR_NOT_FOUND. */
json_t *admin_find_snapshot(Cluster *cluster, const char *name, GError **error);
