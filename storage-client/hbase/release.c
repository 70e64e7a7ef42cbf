#include "hbase/release.h"

#include "base/text.h"
#include "hbase/message_json.h"

/* Each release here is the first from which all have the thing, by the .proto files of HBase's tags. Some of the older
 * lines were given it later. Any other method that a server may lack came with 2.0. */
static const struct {
    const char *release, *methods;
} later_methods[] = {
    {"1.3", "IsSplitOrMergeEnabled|SetSplitOrMergeEnabled"},
    {"1.4", "IsMasterInMaintenanceMode|IsCleanerChoreEnabled|SetCleanerChoreRunning|RunCleanerChore|ClearDeadServers"},
    {"2.1.1", "Assigns|Unassigns"},
    {"2.2", "CompactionSwitch|IsRpcThrottleEnabled|SwitchRpcThrottle|SwitchExceedThrottleQuota|Grant|Revoke|"
            "GetUserPermissions"},
    {"2.2.1", "RunHbckChore"},
    {"2.3", "IsSnapshotCleanupEnabled|SwitchSnapshotCleanup|GetSlowLogResponses|ClearSlowLogsResponses"},
    {"2.4", "GetLogEntries"},
    {"2.5", "FlushMasterStore|ModifyColumnStoreFileTracker|ModifyTableStoreFileTracker"},
    {"2.6", "TruncateRegion|ReplicationPeerModificationSwitch|IsReplicationPeerModificationEnabled|"
            "GetReplicationPeerModificationProcedures"},
};

static const struct {
    const char *method;
    const char *holder, *field; /* the holder is a field of the request, or NULL for the request itself */
    const char *release, *what;
    bool usually_on;
    const char *values; /* if it is only these of an enum that came later */
} later_fields[] = {
    {"Balance", NULL, "dry_run", "2.5", "A dry run of the balancer"},
    {"Balance", NULL, "ignore_rit", "1.3", "Forcing the balancer"},
    {"ModifyTable", NULL, "reopen_regions", "2.5.7", "Altering a table without reopening its regions", true},
    {"Normalize", NULL, "namespace", "2.4", "Normalizing only some tables"},
    {"Normalize", NULL, "regex", "2.4", "Normalizing only some tables"},
    {"Normalize", NULL, "table_names", "2.4", "Normalizing only some tables"},
    {"RestoreSnapshot", NULL, "custom_sft", "2.5", "A store file tracker"},
    {"RestoreSnapshot", NULL, "restore_acl", "1.4", "Restoring grants"},
    {"SetQuota", NULL, "region_server", "2.2", "A region server's quota"},
    {"SetQuota", NULL, "space_limit", "2.0", "A space quota"},
    {"SetQuota", "throttle", "type", "2.2", "A throttle in capacity units",
     .values = "REQUEST_CAPACITY_UNIT|WRITE_CAPACITY_UNIT|READ_CAPACITY_UNIT"},
    {"SetQuota", "throttle", "type", "2.6.3", "A throttle on atomic requests or on handlers' time",
     .values = "ATOMIC_READ_SIZE|ATOMIC_REQUEST_NUMBER|ATOMIC_WRITE_SIZE|REQUEST_HANDLER_USAGE_MS"},
    {"Snapshot", "snapshot", "max_file_size", "2.4.3", "A snapshot's MAX_FILESIZE"},
    {"Snapshot", "snapshot", "ttl", "2.3", "A snapshot's TTL"},
};

bool release_is_before(const char *version, const char *release)
{
    return version && strverscmp(version, release) < 0;
}

static bool is_among(const char *name, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list, "|", -1);
    return name && g_strv_contains((const char *const *)names, name);
}

void release_explain(const char *method, GError **error)
{
    if (!error_is(*error, ERROR_UNSUPPORTED))
        return;
    const char *release = "2.0";
    for (size_t i = 0; i < G_N_ELEMENTS(later_methods); i++) {
        if (is_among(method, later_methods[i].methods))
            release = later_methods[i].release;
    }
    error_set(error, ERROR_UNSUPPORTED, "This needs HBase %s or later: the server has no %s.", release, method);
}

static char *fetch_version(HBase *hbase, GError **error)
{
    Pb__GetClusterStatusRequest request = PB__GET_CLUSTER_STATUS_REQUEST__INIT;
    request.options = (Pb__Option[]){PB__OPTION__HBASE_VERSION};
    request.n_options = 1;
    RpcCall call = {"GetClusterStatus", &request, &pb__get_cluster_status_response__descriptor};
    pb_auto Pb__GetClusterStatusResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    const Pb__ClusterStatus *status = reply ? reply->cluster_status : NULL;
    return status && status->hbase_version ? g_strdup(status->hbase_version->version) : NULL;
}

static bool is_on(const json_t *value)
{
    return json_is_true(value) || json_integer_value(value) > 0 || json_string_length(value) > 0 ||
           json_array_size(value) > 0 || json_is_object(value);
}

bool release_check_request(HBase *hbase, const RpcCall *call, GError **error)
{
    json_auto_t *request = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(later_fields) && !*error; i++) {
        if (!text_equal(later_fields[i].method, call->method))
            continue;
        request = request ? request : message_to_json(call->request);
        const json_t *holder = later_fields[i].holder ? json_object_get(request, later_fields[i].holder) : request;
        const json_t *value = json_object_get(holder, later_fields[i].field);
        bool is_used = later_fields[i].values ? is_among(json_string_value(value), later_fields[i].values)
                                              : is_on(value) != later_fields[i].usually_on;
        g_autofree char *version = is_used ? fetch_version(hbase, error) : NULL;
        if (release_is_before(version, later_fields[i].release))
            error_set(error, ERROR_UNSUPPORTED, "%s needs HBase %s or later, and the master runs %.40s.",
                      later_fields[i].what, later_fields[i].release, version);
    }
    return !*error;
}
