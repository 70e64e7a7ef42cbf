/* The things that a job may have to put back or clear away, as data that outlives the process. Carrying one out
 * twice, or when there is nothing to do, is harmless. */
#pragma once

#include "replication/location.h"

/* The cluster's identity must have been fetched. */
json_t *undo_switch_on(Cluster *cluster, const char *name);
json_t *undo_enable_table(Cluster *cluster, const char *table);
json_t *undo_allow_writes(Cluster *cluster, const char *table);
/* Set "served" in it before the table is enabled with the new data. */
json_t *undo_roll_back(Cluster *cluster, const char *table, const char *failsafe);
json_t *undo_settle_swap(Cluster *cluster, const char *table);
json_t *undo_delete_snapshot(Cluster *cluster, const char *snapshot);
json_t *undo_drop_clone(Cluster *cluster, const char *clone);

/* These are about hbsh's own files in the job's home. */
json_t *undo_remove_staging(const char *table);
json_t *undo_remove_working_copy(const char *job);
json_t *undo_put_back_snapshot(const char *table, const char *snapshot);
/* So is this, which also kills the run's application on that cluster's YARN. */
json_t *undo_stop_shards(const Cluster *cluster, const char *table, const char *run);

/* `stale` means that the job's own process is gone, and so others may have used the table since. */
bool undo_run(Session *session, const Location *home, const json_t *action, bool stale, GError **error);

/* Finds the cluster that {"cluster": NAME, "cluster_id": ID} stands for. Another host may know it by another name. */
Cluster *undo_find_cluster(Session *session, const json_t *reference, GError **error);
json_t *undo_refer_to(Cluster *cluster);
