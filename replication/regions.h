/* A table's regions, as the JSON arrays that ADMIN_LIST_REGIONS gives: in key order, with any "replicas" inside. */
#pragma once

#include "admin/cluster.h"

json_t *regions_list(Cluster *cluster, const char *table, GError **error);
/* The same, with a "load" for each that is open. */
json_t *regions_list_with_loads(Cluster *cluster, const char *table, GError **error);
/* A new array of those with these encoded names, or with NULL of all. */
json_t *regions_select(const json_t *regions, const json_t *encoded);
/* A new array, in which each region is followed by its replicas. */
json_t *regions_with_replicas(const json_t *regions);
/* The size of a region's files, from its load, rounded down to a MiB. */
guint64 region_bytes(const json_t *region);
/* The size of its files and its memstore, in MiB as its server rounds them: 0 only if it is empty. */
gint64 region_megabytes(const json_t *region);
/* The size in bytes at which the regions of a table with this schema split, or 0 if the cluster does not say. */
guint64 regions_size_limit(Cluster *cluster, const json_t *schema);
/* The region that holds a key. */
const json_t *regions_find(const json_t *regions, Bytes key);

/* An object whose keys are the "name" of each of the table's regions that the master is working on. */
json_t *regions_in_transition(Cluster *cluster, const char *table, GError **error);
/* An object that maps each encoded name to the FAMILY/NAME of the files that the region has open. */
json_t *regions_list_files(Cluster *cluster, const char *table, GError **error);

/* An object that maps each of these servers, or with NULL each live one, to its regions' loads by whole name. */
json_t *regions_fetch_loads(Cluster *cluster, const json_t *servers, GError **error);
/* Both take a whole name. */
char *region_encoded_name(const char *name);
char *region_table_name(const char *name);
/* The key of the HFile behind one of a region's FAMILY/NAME, or NULL if that is no store file's name. */
char *region_file_key(const char *table, const char *region, const char *file);

/* The names of the tables that match a pattern as a whole. */
json_t *tables_matching(Cluster *cluster, const char *pattern, GError **error);

/* The host in a server's name, in lower case, or NULL for none. It lasts as long as the program. */
const char *server_host(const char *server);

/* Sets or lifts READONLY, and returns once every region obeys. A table that is so already is left alone. */
bool table_allow_writes(Cluster *cluster, const char *table, bool allow, GError **error);
