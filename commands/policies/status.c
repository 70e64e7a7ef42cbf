#include "base/text.h"
#include "commands/policies/policy.h"
#include "replication/lease.h"
#include "replication/policy_state.h"

json_t *policy_describe(Session *session, const Policy *policy, GError **error)
{
    const Location *home = policy_home(session, policy->cluster, error);
    bool paused = false;
    json_auto_t *state =
        home && policy_is_paused(home, &paused, error) ? policy_state_read(home, policy->name, error) : NULL;
    json_auto_t *alive = state ? lease_list_holders(home->files, error) : NULL;
    json_auto_t *tables = alive ? policy_list_tables(policy, error) : NULL;
    json_t *rows = tables ? json_array() : NULL;
    json_each (table, tables) {
        json_t *record = json_object_get(json_object_get(state, "tables"), json_string_value(table));
        gint64 next = policy_next_run(policy, record, g_get_real_time() / G_TIME_SPAN_SECOND);
        json_t *row = json_pack("{ss ss ss sO ss sb sI}", "policy", policy->name, "action", policy->action->name,
                                "cluster", cluster_name(policy->cluster), "table", table, "state", "never run",
                                "paused", paused, "next", (json_int_t)next * 1000);
        if (json_text(record, "state"))
            json_object_update(row, record);
        json_object_del(row, "exported");
        if (text_equal(json_text(row, "state"), "running") && !json_has_string(alive, json_text(state, "run")))
            json_object_set_new(row, "state", json_string("died"));
        json_array_append_new(rows, row);
    }
    return rows;
}
