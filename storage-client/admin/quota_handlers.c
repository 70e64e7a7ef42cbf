/* Operations on quotas. The master changes them, and clients read them from the table hbase:quota. */
#include "admin/servers.h"
#include "base/text.h"
#include "hbase/quotas.pb-c.h"

#define QUOTA_TABLE "hbase:quota"

/* Adds what one cell says to the items. The row and the column are in their printed form. */
typedef bool CellReader(json_t *items, const char *row, const char *column, Bytes value);

/* Returns {KEY: [...]}, or {KEY: null} if quotas are off. */
static json_t *read_quota_table(HBase *hbase, const char *key, const char *family, CellReader *reader, GError **error)
{
    const char *state = hbase_table_state(hbase, QUOTA_TABLE, error);
    if (!state || text_equal(state, "ABSENT"))
        return state ? json_pack("{sn}", key) : NULL;
    json_auto_t *items = json_array();
    json_auto_t *scan = json_pack("{ss s[s]}", "table", QUOTA_TABLE, "columns", family);
    for (;;) {
        json_auto_t *page = handle_scan(hbase, scan, error);
        json_each (row, json_object_get(page, "rows")) {
            json_each (cell, json_object_get(row, "cells")) {
                g_autoptr(GString) value = json_unescaped(json_object_get(cell, "value"));
                if (!reader(items, json_text(row, "row"), json_text(cell, "column"), bytes_of_buffer(value)))
                    return fail_null(error, ERROR_CORRUPT, "Row %.200s of " QUOTA_TABLE " does not hold a quota.",
                                     json_text(row, "row"));
            }
        }
        if (!json_object_get(page, "next"))
            return page ? json_pack("{sO}", key, items) : NULL;
        json_object_update(scan, json_object_get(page, "next"));
    }
}

/* A row is u.USER, t.TABLE, n.NAMESPACE or r.SERVER. A user has the columns q:s, q:s.TABLE and q:s.NAMESPACE: too. */
static json_t *find_owner(const char *row, const char *column)
{
    static const char *const kinds[] = {"user", "table", "namespace", "region_server", NULL};
    const char *const *kind = kinds;
    while (*kind && !(row[0] == **kind && row[1] == '.'))
        kind++;
    if (!*kind || !g_str_has_prefix(column, "q:s"))
        return NULL;
    json_t *owner = json_pack("{ss}", *kind, row + 2);
    if (g_str_has_prefix(column, "q:s.")) {
        const char *name = column + strlen("q:s.");
        bool is_namespace = g_str_has_suffix(name, ":");
        json_object_set_new(owner, is_namespace ? "namespace" : "table",
                            json_stringn(name, strlen(name) - is_namespace));
    }
    return owner;
}

static void add_quota(json_t *quotas, json_t *owner, const char *kind, json_t *settings)
{
    json_t *quota = json_copy(owner);
    json_object_set_new(quota, kind, settings);
    json_array_append_new(quotas, quota);
}

static bool read_settings(json_t *items, const char *row, const char *column, Bytes value)
{
    /* That of the stock client's listing. */
    static const int order[] = {1, 2, 3, 4, 5, 6, 7, 9, 8, 10, 12, 11, 13};
    json_auto_t *owner = find_owner(row, column);
    pb_auto Pb__Quotas *quotas = owner ? wire_unpack_magic(&pb__quotas__descriptor, value) : NULL;
    if (!quotas)
        return !owner;
    json_auto_t *throttles = message_to_json(quotas->throttle);
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        json_t *limit = json_object_get(throttles, pb__throttle__descriptor.fields[order[i] - 1].name);
        const char *type = wire_enum_name(&pb__throttle_request__type__descriptor, order[i]);
        if (limit)
            add_quota(items, owner, "throttle", json_pack("{ss sO}", "type", type, "timed_quota", limit));
    }
    if (quotas->bypass_globals)
        add_quota(items, owner, "bypass", json_true());
    if (quotas->space && !quotas->space->remove)
        add_quota(items, owner, "space", message_to_json(quotas->space));
    return true;
}

/* Each quota has the fields that set_quota takes. */
json_t *handle_list_quotas(HBase *hbase, const json_t *, GError **error)
{
    return read_quota_table(hbase, "quotas", "q", read_settings, error);
}

/* "throttle" is a ThrottleRequest and "space" a SpaceQuota. A throttle with no "timed_quota" is removed. */
json_t *handle_set_quota(HBase *hbase, const json_t *input, GError **error)
{
    json_t *space = json_object_get(input, "space");
    json_t *fields =
        json_pack("{ss* ss* ss* ss* sO* sO* so*}", "user_name", json_text(input, "user"), "namespace",
                  json_text(input, "namespace"), "table_name", json_text(input, "table"), "region_server",
                  json_text(input, "region_server"), "bypass_globals", json_object_get(input, "bypass"), "throttle",
                  json_object_get(input, "throttle"), "space_limit", space ? json_pack("{sO}", "quota", space) : NULL);
    JsonCall call = {"SetQuota", &pb__set_quota_request__descriptor, &pb__set_quota_response__descriptor, fields};
    json_t *reply = call_master(hbase, &call, EFFECT_REPEATABLE, error);
    if (!reply && strstr((*error)->message, "quota support disabled"))
        error_set(error, ERROR_FAILED, "Quota Support disabled. Please enable in configuration.");
    return reply;
}

static void add_usage(json_t *items, const char *table, const json_t *snapshot)
{
    const json_t *status = json_object_get(snapshot, "quota_status");
    bool violated = json_flag(status, "in_violation");
    json_array_append_new(items, json_pack("{ss sI sI sb ss?}", "table", table, "usage",
                                           (json_int_t)json_int(snapshot, "quota_usage"), "limit",
                                           (json_int_t)json_int(snapshot, "quota_limit"), "in_violation", violated,
                                           "policy", violated ? json_text(status, "violation_policy") : NULL));
}

static bool read_usage(json_t *items, const char *row, const char *column, Bytes value)
{
    if (!g_str_has_prefix(row, "t.") || !text_equal(column, "u:p"))
        return true;
    pb_auto void *message = wire_unpack(&pb__space_quota_snapshot__descriptor, value);
    json_auto_t *snapshot = message_to_json(message);
    if (snapshot)
        add_usage(items, row + 2, snapshot);
    return snapshot != NULL;
}

/* As the master last worked it out, or as one server last heard it. */
json_t *handle_quota_usage(HBase *hbase, const json_t *input, GError **error)
{
    if (!json_text(input, "server"))
        return read_quota_table(hbase, "tables", "u", read_usage, error);
    JsonCall call = {"GetSpaceQuotaSnapshots", &pb__get_space_quota_snapshots_request__descriptor,
                     &pb__get_space_quota_snapshots_response__descriptor};
    json_auto_t *replies = servers_call(hbase, "live", input, &call, error);
    const json_t *reply = json_array_get(json_object_get(replies, "servers"), 0);
    json_auto_t *items = json_array();
    json_each (item, json_object_get(reply, "snapshots"))
        add_usage(items, json_text(item, "table_name"), json_object_get(item, "snapshot"));
    return reply ? json_pack("{sO}", "tables", items) : NULL;
}

static bool read_snapshot_size(json_t *items, const char *row, const char *column, Bytes value)
{
    if (!g_str_has_prefix(row, "t.") || !g_str_has_prefix(column, "u:ss"))
        return true;
    pb_auto Pb__SpaceQuotaSnapshot *size = wire_unpack(&pb__space_quota_snapshot__descriptor, value);
    return size && json_array_append_new(items, json_pack("{ss sI}", "snapshot", column + strlen("u:ss"), "size",
                                                          (json_int_t)size->quota_usage)) == 0;
}

json_t *handle_quota_snapshot_sizes(HBase *hbase, const json_t *, GError **error)
{
    return read_quota_table(hbase, "snapshots", "u", read_snapshot_size, error);
}

json_t *handle_quota_table_sizes(HBase *hbase, const json_t *, GError **error)
{
    JsonCall call = {"GetSpaceQuotaRegionSizes", &pb__get_space_quota_region_sizes_request__descriptor,
                     &pb__get_space_quota_region_sizes_response__descriptor};
    json_auto_t *reply = call_master(hbase, &call, EFFECT_READS, error);
    json_auto_t *items = json_array();
    json_each (item, json_object_get(reply, "sizes"))
        json_array_append_new(
            items, json_pack("{ss sO}", "table", json_text(item, "table_name"), "size", json_object_get(item, "size")));
    return reply ? json_pack("{sO}", "tables", items) : NULL;
}

json_t *handle_get_throttling(HBase *hbase, const json_t *, GError **error)
{
    JsonCall call = {"IsRpcThrottleEnabled", &pb__is_rpc_throttle_enabled_request__descriptor,
                     &pb__is_rpc_throttle_enabled_response__descriptor};
    json_auto_t *reply = call_master(hbase, &call, EFFECT_READS, error);
    return reply ? json_pack("{sb}", "on", json_flag(reply, "rpc_throttle_enabled")) : NULL;
}

/* The request and the reply each have one field. */
static json_t *set_switch(HBase *hbase, JsonCall call, const json_t *input, GError **error)
{
    call.fields = json_pack("{sb}", call.request->fields[0].name, json_flag(input, "on"));
    json_auto_t *reply = call_master(hbase, &call, EFFECT_REPEATABLE, error);
    return reply ? json_pack("{sb}", "was_on", json_flag(reply, call.reply->fields[0].name)) : NULL;
}

json_t *handle_set_throttling(HBase *hbase, const json_t *input, GError **error)
{
    JsonCall call = {"SwitchRpcThrottle", &pb__switch_rpc_throttle_request__descriptor,
                     &pb__switch_rpc_throttle_response__descriptor};
    return set_switch(hbase, call, input, error);
}

json_t *handle_set_exceeding(HBase *hbase, const json_t *input, GError **error)
{
    JsonCall call = {"SwitchExceedThrottleQuota", &pb__switch_exceed_throttle_quota_request__descriptor,
                     &pb__switch_exceed_throttle_quota_response__descriptor};
    return set_switch(hbase, call, input, error);
}
