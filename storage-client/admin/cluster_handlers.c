/* Operations on the cluster as a whole. */
#include "admin/handlers.h"
#include "base/text.h"
#include "files/hdfs_site.h"
#include "hbase/release.h"

static Pb__GetClusterStatusResponse *get_status(HBase *hbase, Pb__Option *options, size_t count, GError **error)
{
    Pb__GetClusterStatusRequest request = PB__GET_CLUSTER_STATUS_REQUEST__INIT;
    request.options = options;
    request.n_options = count;
    RpcCall call = {"GetClusterStatus", &request, &pb__get_cluster_status_response__descriptor};
    return hbase_call_master(hbase, &call, EFFECT_READS, error);
}

static json_t *server_to_json(const Pb__ServerName *server)
{
    g_autofree char *name = server ? name_of_server(server) : NULL;
    return json_valid_string(name);
}

static json_t *identity_to_json(const Pb__ClusterStatus *status)
{
    return json_pack("{so so so}", "version",
                     json_valid_string(status->hbase_version ? status->hbase_version->version : NULL), "id",
                     json_valid_string(status->cluster_id ? status->cluster_id->cluster_id : NULL), "master",
                     server_to_json(status->master));
}

static json_int_t site_number(const HBase *hbase, const char *key, const char *fallback)
{
    g_autofree char *text = site_get(hbase->reach->site, key, fallback);
    return g_ascii_strtoll(text, NULL, 10);
}

json_t *handle_cluster(HBase *hbase, const json_t *, GError **error)
{
    Pb__Option options[] = {PB__OPTION__HBASE_VERSION, PB__OPTION__CLUSTER_ID, PB__OPTION__MASTER};
    pb_auto Pb__GetClusterStatusResponse *reply = get_status(hbase, options, G_N_ELEMENTS(options), error);
    if (!reply)
        return NULL;
    g_autofree char *root = hbase_root_url(hbase);
    g_autofree char *working = hbase_working_url(hbase);
    json_t *result = identity_to_json(reply->cluster_status);
    json_object_update_new(
        result, json_pack("{ss* ss* sI sI}", "root", root, "working_directory", working, "max_filesize",
                          site_number(hbase, "hbase.hregion.max.filesize", "10737418240"), "major_compaction_ms",
                          site_number(hbase, "hbase.hregion.majorcompaction", "604800000")));
    json_object_set_new(result, "hdfs_site", hdfs_site_export(hbase->reach->site));
    return result;
}

static json_t *region_name_to_json(const Pb__RegionLoad *load)
{
    return json_pack("{so}", "name", json_escaped(load->region_specifier->value));
}

json_t *region_load_to_json(const Pb__RegionLoad *load)
{
    json_t *result = region_name_to_json(load);
    json_object_update_new(result, message_to_json(load));
    json_object_del(result, "region_specifier");
    json_object_set_new(result, "compaction_state", json_integer(load->compaction_state));
    return result;
}

static json_t *coprocessors_to_json(Pb__Coprocessor *const *coprocessors, size_t count)
{
    json_t *names = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(names, json_valid_string(coprocessors[i]->name));
    return names;
}

static json_t *source_to_json(const Pb__ReplicationLoadSource *source)
{
    json_t *result =
        json_pack("{so sI}", "peer", json_valid_string(source->peer_id), "lag_ms", (json_int_t)source->replication_lag);
    json_object_update_new(result, message_to_json(source));
    json_object_del(result, "peer_id");
    json_object_del(result, "replication_lag");
    return result;
}

static json_t *live_server_to_json(const Pb__LiveServerInfo *server, bool is_brief)
{
    const Pb__ServerLoad *load = server->server_load;
    json_t *regions = json_array();
    for (size_t i = 0; i < load->n_region_loads; i++)
        json_array_append_new(regions, (is_brief ? region_name_to_json : region_load_to_json)(load->region_loads[i]));
    json_t *sources = json_array();
    for (size_t i = 0; i < load->n_repl_load_source; i++)
        json_array_append_new(sources, source_to_json(load->repl_load_source[i]));
    return json_pack("{so sI sI sI so so so so*}", "name", server_to_json(server->server), "requests_per_second",
                     (json_int_t)load->number_of_requests, "used_heap_mb", (json_int_t)load->used_heap_mb,
                     "max_heap_mb", (json_int_t)load->max_heap_mb, "coprocessors",
                     coprocessors_to_json(load->coprocessors, load->n_coprocessors), "regions", regions, "replication",
                     sources, "replication_sink", message_to_json(load->repl_load_sink));
}

static json_t *servers_to_json(Pb__ServerName *const *servers, size_t count)
{
    json_t *names = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(names, server_to_json(servers[i]));
    return names;
}

static json_t *transitions_to_json(const Pb__ClusterStatus *status)
{
    json_t *regions = json_array();
    for (size_t i = 0; i < status->n_regions_in_transition; i++) {
        const Pb__RegionState *state = status->regions_in_transition[i]->region_state;
        g_autofree char *table = name_join_table(state->region_info->table_name);
        g_autoptr(GString) name = name_of_region(state->region_info);
        json_array_append_new(regions,
                              json_pack("{so sI so ss}", "name", json_escaped(bytes_of_buffer(name)), "since",
                                        (json_int_t)state->stamp, "table", json_valid_string(table), "state",
                                        wire_enum_name(&pb__region_state__state__descriptor, (int)state->state)));
    }
    return regions;
}

/* With "brief", each region has only its name. */
json_t *handle_status(HBase *hbase, const json_t *input, GError **error)
{
    Pb__Option options[] = {
        PB__OPTION__HBASE_VERSION,  PB__OPTION__CLUSTER_ID,          PB__OPTION__LIVE_SERVERS,
        PB__OPTION__DEAD_SERVERS,   PB__OPTION__UNKNOWN_SERVERS,     PB__OPTION__MASTER,
        PB__OPTION__BACKUP_MASTERS, PB__OPTION__MASTER_COPROCESSORS, PB__OPTION__REGIONS_IN_TRANSITION};
    pb_auto Pb__GetClusterStatusResponse *reply = get_status(hbase, options, G_N_ELEMENTS(options), error);
    if (!reply)
        return NULL;
    const Pb__ClusterStatus *status = reply->cluster_status;
    json_t *servers = json_array();
    for (size_t i = 0; i < status->n_live_servers; i++)
        json_array_append_new(servers, live_server_to_json(status->live_servers[i], json_flag(input, "brief")));
    json_sort_by(servers, "name");
    json_t *result = identity_to_json(status);
    json_object_set_new(result, "backup_masters", servers_to_json(status->backup_masters, status->n_backup_masters));
    json_object_set_new(result, "master_coprocessors",
                        coprocessors_to_json(status->master_coprocessors, status->n_master_coprocessors));
    json_object_set_new(result, "servers", servers);
    json_object_set_new(result, "dead_servers", servers_to_json(status->dead_servers, status->n_dead_servers));
    json_object_set_new(result, "unknown_servers", servers_to_json(status->unknown_servers, status->n_unknown_servers));
    json_object_set_new(result, "in_transition", transitions_to_json(status));
    return result;
}

json_t *handle_transitions(HBase *hbase, const json_t *, GError **error)
{
    pb_auto Pb__GetClusterStatusResponse *reply =
        get_status(hbase, (Pb__Option[]){PB__OPTION__REGIONS_IN_TRANSITION}, 1, error);
    return reply ? json_pack("{so}", "regions", transitions_to_json(reply->cluster_status)) : NULL;
}

static json_t *tasks_to_json(const Pb__ServerName *server, Pb__ServerTask *const *tasks, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, message_to_json(tasks[i]));
    return json_pack("{so so}", "name", server_to_json(server), "tasks", list);
}

/* A region server's tasks are as of its last report to the master. */
json_t *handle_list_tasks(HBase *hbase, const json_t *, GError **error)
{
    Pb__Option options[] = {PB__OPTION__HBASE_VERSION, PB__OPTION__MASTER, PB__OPTION__TASKS};
    pb_auto Pb__GetClusterStatusResponse *reply = get_status(hbase, options, G_N_ELEMENTS(options), error);
    if (!reply)
        return NULL;
    const Pb__ClusterStatus *status = reply->cluster_status;
    if (status->hbase_version && release_is_before(status->hbase_version->version, "2.5"))
        return fail_null(error, ERROR_UNSUPPORTED,
                         "Servers before HBase 2.5 show their tasks only on their web pages.");
    json_t *servers = json_array();
    for (size_t i = 0; i < status->n_live_servers; i++) {
        const Pb__LiveServerInfo *live = status->live_servers[i];
        json_array_append_new(servers,
                              tasks_to_json(live->server, live->server_load->tasks, live->server_load->n_tasks));
    }
    json_sort_by(servers, "name");
    return json_pack("{so so}", "master", tasks_to_json(status->master, status->master_tasks, status->n_master_tasks),
                     "servers", servers);
}
