#include "hbase/client.h"

#include "base/text.h"
#include "hbase/cluster_key.h"
#include "hbase/discovery.h"
#include "hbase/release.h"
#include "hbase/znodes.h"

HBase *hbase_new(const Config *config, const json_t *settings, GError **error)
{
    g_autoptr(Reach) reach = reach_new(config, settings, error);
    const char *key = json_text(settings, "cluster_key");
    if (!reach || (key && !cluster_key_apply(key, reach->site, error)))
        return NULL;
    HBase *hbase = g_new(HBase, 1);
    *hbase = (HBase){
        .reach = g_steal_pointer(&reach),
        .timeout_seconds = config_timeout(settings),
        .connections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)rpc_close),
        .region_cache = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_tree_unref),
    };
    return hbase;
}

void hbase_free(HBase *hbase)
{
    g_hash_table_unref(hbase->region_cache);
    g_hash_table_unref(hbase->connections);
    reach_free(hbase->reach);
    g_free(hbase);
}

/* A path with no scheme or no server lies on the default file system. */
static char *qualified_url(const HBase *hbase, const char *key)
{
    g_autofree char *url = site_get(hbase->reach->site, key, NULL);
    g_autofree char *old_default = site_get(hbase->reach->site, "fs.default.name", "file://");
    g_autofree char *system = site_get(hbase->reach->site, "fs.defaultFS", old_default);
    const char *path = url && g_str_has_prefix(url, "hdfs:///") ? url + strlen("hdfs://") : url;
    if (!path || path[0] != '/')
        return g_steal_pointer(&url);
    const char *server = strstr(system, "://");
    int length = server ? (int)(server + 3 + strcspn(server + 3, "/") - system) : (int)strlen(system);
    return g_strdup_printf("%.*s%s", length, system, path);
}

char *hbase_root_url(const HBase *hbase)
{
    const char *chosen = json_text(hbase->reach->settings, "root");
    return chosen ? g_strdup(chosen) : qualified_url(hbase, "hbase.rootdir");
}

char *hbase_working_url(const HBase *hbase)
{
    return qualified_url(hbase, "hbase.snapshot.working.dir");
}

Rpc *hbase_connection(HBase *hbase, const Address *server, RpcService service, GError **error)
{
    g_autofree char *key = g_strdup_printf("%d %s:%d", service, server->host, server->port);
    Rpc *rpc = g_hash_table_lookup(hbase->connections, key);
    if (rpc && rpc_is_usable(rpc)) {
        rpc_set_timeout(rpc, hbase->timeout_seconds);
        return rpc;
    }
    rpc = rpc_connect(hbase->reach, server, service, hbase->timeout_seconds, error);
    if (rpc) {
        hbase->has_connected = true;
        g_hash_table_insert(hbase->connections, g_steal_pointer(&key), rpc);
    }
    return rpc;
}

void *hbase_call(HBase *hbase, const Address *server, RpcService service, const RpcCall *call, GError **error)
{
    Rpc *rpc = hbase_connection(hbase, server, service, error);
    void *reply = rpc ? rpc_call(rpc, call, error) : NULL;
    release_explain(call->method, error);
    return reply;
}

bool attempts_again(Attempts *attempts, bool has_connected, GError **error)
{
    bool cut_off = error_is(*error, ERROR_LOST) || error_is(*error, ERROR_INTERRUPTED);
    attempts->in_doubt |= cut_off && attempts->effect != EFFECT_READS;
    bool hopeless = (error_is(*error, ERROR_UNREACHABLE) && !has_connected) ||
                    (attempts->in_doubt && attempts->effect == EFFECT_ONCE);
    if (!hopeless && retry_again(&attempts->retry, error))
        return true;
    if (attempts->in_doubt && (error_traits(*error)->passing || error_is(*error, ERROR_INTERRUPTED))) {
        (*error)->code = ERROR_UNKNOWN;
        error_append(error, "The change may or may not have been made: look before you repeat it.");
    }
    return false;
}

void *hbase_call_master(HBase *hbase, const RpcCall *call, Effect effect, GError **error)
{
    return hbase_call_master_for(hbase, SERVICE_MASTER, call, effect, error);
}

/* The master's other services do not refuse a call while it starts, and may act on half of its state. */
static bool check_started(HBase *hbase, GError **error)
{
    Pb__ListDecommissionedRegionServersRequest request = PB__LIST_DECOMMISSIONED_REGION_SERVERS_REQUEST__INIT;
    RpcCall call = {"ListDecommissionedRegionServers", &request,
                    &pb__list_decommissioned_region_servers_response__descriptor};
    pb_auto void *reply = hbase_call(hbase, &hbase->master, SERVICE_MASTER, &call, error);
    return reply != NULL;
}

/* A backup takes over only once ZooKeeper has given up on the master that died, and must then start. */
static void allow_for_takeover(HBase *hbase, Retry *retry)
{
    enum { START_SECONDS = 60 };
    gint64 began = g_get_monotonic_time();
    bool has_backup = discover_has_backup(hbase);
    g_autofree char *session_ms = site_get(hbase->reach->site, "zookeeper.session.timeout", "90000");
    gint64 limit = json_int_or(hbase->reach->settings, "procedure_timeout", DEFAULT_PROCEDURE_SECONDS);
    gint64 seconds = CLAMP(g_ascii_strtoll(session_ms, NULL, 10) / 1000 + START_SECONDS, 0, limit);
    retry->deadline += g_get_monotonic_time() - began + (has_backup ? seconds * G_TIME_SPAN_SECOND : 0);
}

void *hbase_call_master_for(HBase *hbase, RpcService service, const RpcCall *call, Effect effect, GError **error)
{
    if (!release_check_request(hbase, call, error))
        return NULL;
    Attempts attempts = {retry_within(hbase->timeout_seconds), effect};
    bool was_away = false;
    do {
        if (!hbase->master.port && !discover_master(hbase, error))
            continue;
        void *reply = service == SERVICE_MASTER || check_started(hbase, error)
                          ? hbase_call(hbase, &hbase->master, service, call, error)
                          : NULL;
        if (reply)
            return reply;
        if (error_traits(*error)->passing)
            hbase->master.port = 0;
        if (error_traits(*error)->passing && !error_is(*error, ERROR_BUSY) && !was_away) {
            was_away = true;
            allow_for_takeover(hbase, &attempts.retry);
        }
    } while (attempts_again(&attempts, hbase->has_connected, error));
    return NULL;
}

const char *hbase_table_state(HBase *hbase, const char *table, GError **error)
{
    Pb__TableName name = name_split_table(table);
    Pb__GetTableStateRequest request = PB__GET_TABLE_STATE_REQUEST__INIT;
    request.table_name = &name;
    RpcCall call = {"GetTableState", &request, &pb__get_table_state_response__descriptor};
    pb_auto Pb__GetTableStateResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    if (error_forgive(error, ERROR_UNSUPPORTED))
        return znodes_table_state(hbase, table, error);
    if (!reply)
        return error_forgive(error, ERROR_NOT_FOUND) ? "ABSENT" : NULL;
    return wire_enum_name(&pb__table_state__state__descriptor, (int)reply->table_state->state);
}
