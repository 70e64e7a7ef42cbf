/* Operations on the master's switches and chores. */
#include "admin/servers.h"
#include "base/text.h"
#include "hbase/tools.pb-c.h"

typedef struct {
    const char *name;
    const char *get, *set; /* methods; one that is fixed at the master's start has no `set` */
    const char *type;      /* for those that share their methods */
} Switch;

static const Switch switches[] = {
    {"balancer", "IsBalancerEnabled", "SetBalancerRunning"},
    {"split", "IsSplitOrMergeEnabled", "SetSplitOrMergeEnabled", "SPLIT"},
    {"merge", "IsSplitOrMergeEnabled", "SetSplitOrMergeEnabled", "MERGE"},
    {"normalizer", "IsNormalizerEnabled", "SetNormalizerRunning"},
    {"janitor", "IsCatalogJanitorEnabled", "EnableCatalogJanitor"},
    {"cleaner", "IsCleanerChoreEnabled", "SetCleanerChoreRunning"},
    {"snapshot-cleanup", "IsSnapshotCleanupEnabled", "SwitchSnapshotCleanup"},
    {"maintenance", "IsMasterInMaintenanceMode"},
};

static const Switch *find_switch(const json_t *input, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
        if (text_equal(switches[i].name, json_text(input, "switch")))
            return &switches[i];
    }
    return fail_null(error, ERROR_USAGE,
                     "A switch is balancer, split, merge, normalizer, janitor, cleaner, snapshot-cleanup or "
                     "maintenance.");
}

json_t *handle_get_switch(HBase *hbase, const json_t *input, GError **error)
{
    const Switch *chosen = find_switch(input, error);
    if (!chosen)
        return NULL;
    JsonCall call = {chosen->get, &pb__is_split_or_merge_enabled_request__descriptor,
                     &pb__is_balancer_enabled_response__descriptor, json_pack("{ss*}", "switch_type", chosen->type)};
    json_auto_t *reply = call_master(hbase, &call, EFFECT_READS, error);
    return reply ? json_pack("{sb}", "on", json_flag(reply, "enabled")) : NULL;
}

json_t *handle_set_switch(HBase *hbase, const json_t *input, GError **error)
{
    const Switch *chosen = find_switch(input, error);
    if (!chosen)
        return NULL;
    if (!chosen->set)
        return fail_null(error, ERROR_USAGE, "The %s switch is set only by restarting the master.", chosen->name);
    JsonCall call = {chosen->set, &pb__set_split_or_merge_enabled_request__descriptor,
                     &pb__set_balancer_running_response__descriptor,
                     json_pack("{sb s[s*]}", "enabled", json_flag(input, "on"), "switch_types", chosen->type)};
    json_auto_t *reply = call_master(hbase, &call, EFFECT_REPEATABLE, error);
    return reply ? json_pack("{sb}", "was_on", json_flag(reply, "prev_balance_value")) : NULL;
}

static const struct {
    const char *name;
    JsonCall call;
    const char *key; /* of the reply's one field */
} chores[] = {
    {"janitor", {"RunCatalogScan", .reply = &pb__run_catalog_scan_response__descriptor}, "scan_result"},
    {"cleaner", {"RunCleanerChore", .reply = &pb__run_hbck_chore_response__descriptor}, "ran"},
    {"hbck", {"RunHbckChore", .reply = &pb__run_hbck_chore_response__descriptor, .service = SERVICE_HBCK}, "ran"},
    {"master-flush", {"FlushMasterStore", .reply = &pb__stop_server_response__descriptor}},
};

json_t *handle_run_chore(HBase *hbase, const json_t *input, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(chores); i++) {
        if (!text_equal(chores[i].name, json_text(input, "chore")))
            continue;
        JsonCall call = chores[i].call;
        call.request = &pb__run_catalog_scan_request__descriptor;
        json_auto_t *reply = servers_await_master(hbase, input, &call, error);
        return reply ? json_pack("{sO?}", "result", json_object_get(reply, chores[i].key)) : NULL;
    }
    return fail_null(error, ERROR_USAGE, "A chore is janitor, cleaner, hbck or master-flush.");
}

/* Has the master clear away the parents of splits and merges now, rather than within five minutes. Jobs want this
 * repeated through a master's restart. */
json_t *handle_run_janitor(HBase *hbase, const json_t *, GError **error)
{
    JsonCall call = {"RunCatalogScan", &pb__run_catalog_scan_request__descriptor,
                     &pb__stop_server_response__descriptor};
    return call_master(hbase, &call, EFFECT_REPEATABLE, error);
}

json_t *handle_balance(HBase *hbase, const json_t *input, GError **error)
{
    bool dry_run = json_flag(input, "dry_run");
    JsonCall call = {"Balance", &pb__balance_request__descriptor, &pb__balance_response__descriptor,
                     json_pack("{sb sb}", "ignore_rit", json_flag(input, "ignore_rit"), "dry_run", dry_run)};
    return servers_await_master(hbase, input, &call, error);
}

json_t *handle_normalize(HBase *hbase, const json_t *input, GError **error)
{
    JsonCall call = {"Normalize", &pb__normalize_request__descriptor, &pb__normalize_response__descriptor,
                     json_copy((json_t *)input)};
    return call_master(hbase, &call, EFFECT_REPEATABLE, error);
}
