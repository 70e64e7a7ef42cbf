/* Operations on the master's switches and chores. */
#include "admin/handlers.h"
#include "base/text.h"
#include "hbase/tools.pb-c.h"

/* The balancer has calls of its own; splits and merges share theirs. */
static bool find_switch(const json_t *input, bool *is_balancer, Pb__MasterSwitchType *type, GError **error)
{
    const char *name = json_text(input, "switch");
    *is_balancer = text_equal(name, "balancer");
    *type = text_equal(name, "split") ? PB__MASTER_SWITCH_TYPE__SPLIT : PB__MASTER_SWITCH_TYPE__MERGE;
    return *is_balancer || text_equal(name, "split") || text_equal(name, "merge") ||
           fail(error, ERROR_USAGE, "A switch is balancer, split or merge.");
}

json_t *handle_get_switch(HBase *hbase, const json_t *input, GError **error)
{
    bool is_balancer;
    Pb__IsBalancerEnabledRequest balancer = PB__IS_BALANCER_ENABLED_REQUEST__INIT;
    Pb__IsSplitOrMergeEnabledRequest other = PB__IS_SPLIT_OR_MERGE_ENABLED_REQUEST__INIT;
    if (!find_switch(input, &is_balancer, &other.switch_type, error))
        return NULL;
    /* The two replies have one shape. */
    RpcCall call = {is_balancer ? "IsBalancerEnabled" : "IsSplitOrMergeEnabled",
                    is_balancer ? (void *)&balancer : &other, &pb__is_balancer_enabled_response__descriptor};
    pb_auto Pb__IsBalancerEnabledResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    return reply ? json_pack("{sb}", "on", reply->enabled) : NULL;
}

json_t *handle_set_switch(HBase *hbase, const json_t *input, GError **error)
{
    bool is_balancer;
    Pb__MasterSwitchType type;
    if (!find_switch(input, &is_balancer, &type, error))
        return NULL;
    Pb__SetBalancerRunningRequest balancer = PB__SET_BALANCER_RUNNING_REQUEST__INIT;
    Pb__SetSplitOrMergeEnabledRequest other = PB__SET_SPLIT_OR_MERGE_ENABLED_REQUEST__INIT;
    balancer.on = other.enabled = json_flag(input, "on");
    other.n_switch_types = 1;
    other.switch_types = &type;
    /* Both replies hold the previous state in their first field. */
    RpcCall call = {is_balancer ? "SetBalancerRunning" : "SetSplitOrMergeEnabled",
                    is_balancer ? (void *)&balancer : &other, &pb__set_balancer_running_response__descriptor};
    pb_auto Pb__SetBalancerRunningResponse *reply = hbase_call_master(hbase, &call, EFFECT_REPEATABLE, error);
    return reply ? json_pack("{sb}", "was_on", reply->prev_balance_value) : NULL;
}

/* Has the master clear away the parents of splits and merges now, rather than within five minutes. */
json_t *handle_run_janitor(HBase *hbase, G_GNUC_UNUSED const json_t *input, GError **error)
{
    Pb__RunCatalogScanRequest request = PB__RUN_CATALOG_SCAN_REQUEST__INIT;
    RpcCall call = {"RunCatalogScan", &request, &pb__run_catalog_scan_response__descriptor};
    pb_auto void *reply = hbase_call_master(hbase, &call, EFFECT_REPEATABLE, error);
    return reply ? json_object() : NULL;
}
