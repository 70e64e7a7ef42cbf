/* Operations on region servers and masters. */
#include "admin/servers.h"
#include "base/text.h"
#include "hbase/tools.pb-c.h"

#define NO_REQUEST (&pb__run_catalog_scan_request__descriptor)
#define NO_REPLY (&pb__stop_server_response__descriptor)

json_t *handle_server_names(HBase *hbase, const json_t *input, GError **error)
{
    json_t *names = servers_list(hbase, json_text(input, "kind"), error);
    return names ? json_pack("{so}", "servers", names) : NULL;
}

/* The live servers that take regions. */
json_t *handle_list_servers(HBase *hbase, const json_t *, GError **error)
{
    json_auto_t *leaving = servers_list(hbase, "decommissioned", error);
    json_auto_t *live = leaving || error_forgive(error, ERROR_UNSUPPORTED) ? servers_list(hbase, "live", error) : NULL;
    json_t *servers = live ? json_array() : NULL;
    json_each (name, live) {
        if (!json_has_string(leaving, json_string_value(name)))
            json_array_append(servers, name);
    }
    return json_pack("{so}", "servers", servers);
}

/* Gives those that remain. A whole name that is no dead server's is left for the master to count among them. */
json_t *handle_clear_dead_servers(HBase *hbase, const json_t *input, GError **error)
{
    json_auto_t *dead = servers_list(hbase, "dead", error);
    json_each (name, json_object_get(input, "servers")) {
        g_autoptr(GError) partial = NULL;
        pb_auto Pb__ServerName *whole = name_parse_server(json_string_value(name), &partial);
        if (whole)
            json_array_append(dead, name);
    }
    json_t *chosen = dead ? servers_filter(dead, "dead", input, error) : NULL;
    if (!chosen)
        return NULL;
    JsonCall call = {"ClearDeadServers", &pb__clear_dead_servers_request__descriptor,
                     &pb__clear_dead_servers_response__descriptor, json_pack("{so}", "server_name", chosen)};
    json_auto_t *reply = call_master(hbase, &call, EFFECT_REPEATABLE, error);
    return reply ? json_pack("{sO}", "servers", json_object_get(reply, "server_name")) : NULL;
}

json_t *handle_decommission(HBase *hbase, const json_t *input, GError **error)
{
    const json_t *given = json_object_get(input, "servers");
    if (json_array_size(given) == 0 || json_has_string(given, "*"))
        return fail_null(error, ERROR_USAGE, "Name the servers to decommission.");
    json_auto_t *chosen = servers_choose(hbase, "live", input, error);
    if (!chosen)
        return NULL;
    JsonCall call = {"DecommissionRegionServers", &pb__decommission_region_servers_request__descriptor, NO_REPLY,
                     json_pack("{sO sb}", "server_name", chosen, "offload", json_flag(input, "offload"))};
    json_auto_t *reply = call_master(hbase, &call, EFFECT_REPEATABLE, error);
    return reply ? json_pack("{sO}", "servers", chosen) : NULL;
}

/* The mark outlives its server. A server that has none may still be given regions. */
json_t *handle_recommission(HBase *hbase, const json_t *input, GError **error)
{
    json_auto_t *chosen = servers_choose(hbase, "decommissioned", input, error);
    if (error_forgive(error, ERROR_NOT_FOUND))
        chosen = servers_choose(hbase, "live", input, error);
    if (!chosen)
        return NULL;
    JsonCall call = {
        "RecommissionRegionServer", &pb__recommission_region_server_request__descriptor, NO_REPLY,
        json_pack("{sO sO*}", "server_name", json_array_get(chosen, 0), "region", json_object_get(input, "regions"))};
    json_auto_t *reply = call_master(hbase, &call, EFFECT_REPEATABLE, error);
    return reply ? json_pack("{sO}", "servers", chosen) : NULL;
}

/* Were this repeated after a lost reply, it would stop the master that took over. */
json_t *handle_stop_master(HBase *hbase, const json_t *, GError **error)
{
    return call_master(hbase, &(JsonCall){"StopMaster", NO_REQUEST, NO_REPLY}, EFFECT_ONCE, error);
}

json_t *handle_stop_server(HBase *hbase, const json_t *input, GError **error)
{
    JsonCall call = {"StopServer", &pb__stop_server_request__descriptor, NO_REPLY,
                     json_pack("{ss}", "reason", "Asked to by hbsh")};
    json_t *replies = servers_call(hbase, "live", input, &call, error);
    if (!replies)
        attempts_again(&(Attempts){retry_within(0), EFFECT_ONCE}, false, error); /* only to mark a doubt */
    return replies;
}

json_t *handle_roll_wal(HBase *hbase, const json_t *input, GError **error)
{
    return servers_call(hbase, "live", input, &(JsonCall){"RollWALWriter", NO_REQUEST, NO_REPLY}, error);
}

json_t *handle_reload_settings(HBase *hbase, const json_t *input, GError **error)
{
    return servers_call(hbase, "running", input, &(JsonCall){"UpdateConfiguration", NO_REQUEST, NO_REPLY}, error);
}

json_t *handle_switch_compactions(HBase *hbase, const json_t *input, GError **error)
{
    JsonCall call = {"CompactionSwitch", &pb__compaction_switch_request__descriptor,
                     &pb__compaction_switch_response__descriptor, json_pack("{sb}", "enabled", json_flag(input, "on"))};
    return servers_call(hbase, "live", input, &call, error);
}

json_t *handle_clear_compaction_queues(HBase *hbase, const json_t *input, GError **error)
{
    json_t *queues = json_object_get(input, "queues");
    JsonCall call = {"ClearCompactionQueues", &pb__clear_compaction_queues_request__descriptor, NO_REPLY,
                     queues ? json_pack("{sO}", "queue_name", queues)
                            : json_pack("{s[ss]}", "queue_name", "long", "short")};
    return servers_call(hbase, "live", input, &call, error);
}

json_t *handle_clear_slow_log(HBase *hbase, const json_t *input, GError **error)
{
    JsonCall call = {"ClearSlowLogsResponses", NO_REQUEST, &pb__clear_slow_log_responses__descriptor};
    return servers_call(hbase, "live", input, &call, error);
}

static json_int_t limit_of(const json_t *input, gint64 usual)
{
    return MIN(json_int_or(input, "limit", usual), G_MAXINT32);
}

json_t *handle_slow_log(HBase *hbase, const json_t *input, GError **error)
{
    JsonCall call = {
        "GetSlowLogResponses", &pb__slow_log_response_request__descriptor, &pb__slow_log_responses__descriptor,
        json_pack("{ss sI ss* ss* ss* ss* ss*}", "log_type", json_flag(input, "large") ? "LARGE_LOG" : "SLOW_LOG",
                  "limit", limit_of(input, 10), "region_name", json_text(input, "region_name"), "table_name",
                  json_text(input, "table_name"), "client_address", json_text(input, "client_ip"), "user_name",
                  json_text(input, "user"), "filter_by_operator", json_text(input, "filter_by_op"))};
    json_auto_t *replies = servers_call(hbase, "live", input, &call, error);
    json_auto_t *entries = json_array();
    json_each (reply, json_object_get(replies, "servers")) {
        json_each (entry, json_object_get(reply, "slow_log_payloads")) {
            json_object_set(entry, "server", json_object_get(reply, "name"));
            json_array_append(entries, entry);
        }
    }
    return replies ? json_pack("{sO}", "entries", entries) : NULL;
}

/* The request travels inside another, with the name of its Java class. */
json_t *handle_balancer_log(HBase *hbase, const json_t *input, GError **error)
{
    bool decisions = text_equal(json_text(input, "log"), "decisions");
    if (!decisions && !text_equal(json_text(input, "log"), "rejections"))
        return fail_null(error, ERROR_USAGE, "The balancer's logs are decisions and rejections.");
    Pb__BalancerDecisionsRequest inner = PB__BALANCER_DECISIONS_REQUEST__INIT;
    inner.limit = (guint32)limit_of(input, 250);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    wire_put_message(packed, &inner);
    g_autofree char *class_name = g_strconcat("org.apache.hadoop.hbase.shaded.protobuf.generated.MasterProtos$Balancer",
                                              decisions ? "Decisions" : "Rejections", "Request", NULL);
    Pb__LogRequest request = PB__LOG_REQUEST__INIT;
    request.log_class_name = class_name;
    request.log_message = bytes_of_array(packed);
    RpcCall call = {"GetLogEntries", &request, &pb__log_entry__descriptor};
    pb_auto Pb__LogEntry *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    if (!reply)
        return NULL;
    const ProtobufCMessageDescriptor *type =
        decisions ? &pb__balancer_decisions_response__descriptor : &pb__balancer_rejections_response__descriptor;
    pb_auto void *log = wire_unpack(type, reply->log_message);
    json_auto_t *entries = message_to_json(log);
    return entries ? json_pack("{sO}", "entries", json_object_get(entries, type->fields[0].name))
                   : fail_null(error, ERROR_FAILED, "The master's log of the balancer is malformed.");
}
