/* The operations' handlers, by the file that holds them. */
#pragma once

#include "admin/operations.h"

/* cluster_handlers.c */
Handler handle_cluster, handle_status, handle_list_servers, handle_transitions, handle_get_switch, handle_set_switch,
    handle_procedure;
json_t *list_live_servers(HBase *hbase, GError **error);
json_t *region_load_to_json(const Pb__RegionLoad *load);
/* Sends a request that has a nonce, and returns {"procedure": ID}. */
json_t *start_procedure(HBase *hbase, const char *method, const void *request, GError **error);

/* table_handlers.c */
Handler handle_list_namespaces, handle_create_namespace, handle_drop_namespace, handle_list_tables, handle_table_state,
    handle_get_schema, handle_check_schema, handle_create_table, handle_modify_table, handle_enable_table,
    handle_disable_table, handle_drop_table;

/* region_handlers.c */
Handler handle_server_loads, handle_list_regions, handle_store_files, handle_flush, handle_major_compact;

/* assignment_handlers.c */
Handler handle_close_regions, handle_open_regions, handle_move_regions, handle_merge_regions, handle_split_region,
    handle_run_janitor, handle_list_locks, handle_lock_table, handle_renew_lock;

/* grant_handlers.c */
Handler handle_list_grants, handle_grant;

/* peer_handlers.c */
Handler handle_list_peers;

/* row_handlers.c */
Handler handle_put, handle_get;

/* scan_handlers.c */
Handler handle_scan, handle_probe_regions;

/* snapshot_handlers.c */
Handler handle_list_snapshots, handle_take_snapshot, handle_snapshot_progress, handle_snapshot_dependents,
    handle_delete_snapshot, handle_restore_snapshot, handle_clone_snapshot;

/* HBase keys a nonce by two numbers. One random number serves as both. */
#define SET_NONCE(request, input) ((request).nonce_group = (request).nonce = (guint64)json_int(input, "nonce"))
