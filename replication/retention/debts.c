#include "replication/retention/debts.h"

#include "base/text.h"
#include "replication/policy_state.h"

typedef struct {
    GRegex *tables, *snapshots;
    json_t *state;
} Debt;

static void debt_free(void *data)
{
    Debt *debt = data;
    g_clear_pointer(&debt->tables, g_regex_unref);
    g_clear_pointer(&debt->snapshots, g_regex_unref);
    json_decref(debt->state);
    g_free(debt);
}

/* A policy may know the cluster by another name. One whose cluster does not answer is not about this one. */
static Cluster *find_if_same(Session *session, const json_t *policy, Cluster *cluster, GError **error)
{
    Cluster *own = json_text(policy, "cluster") ? session_find_cluster(session, json_text(policy, "cluster"), error)
                                                : session_cluster(session);
    return own && cluster_is_same(cluster, own) ? own : NULL;
}

static GRegex *compile_key(const json_t *policy, const char *key, GError **error)
{
    return text_compile_pattern(json_text(policy, key) ? json_text(policy, key) : ".*", error);
}

GPtrArray *debts_find(Session *session, Cluster *cluster, GError **error)
{
    g_autoptr(GPtrArray) debts = g_ptr_array_new_with_free_func(debt_free);
    const char *name;
    json_t *policy;
    json_object_foreach (config_sections(session->config, "policy"), name, policy) {
        const char *action = json_text(policy, "action");
        Cluster *own = action && g_ascii_strcasecmp(action, "export_snapshot") == 0
                           ? find_if_same(session, policy, cluster, error)
                           : NULL;
        const Location *home = own ? policy_home(session, own, error) : NULL;
        if (home) {
            Debt *debt = g_new0(Debt, 1);
            g_ptr_array_add(debts, debt);
            debt->state = policy_state_read(home, name, error);
            debt->tables = debt->state ? compile_key(policy, "tables", error) : NULL;
            debt->snapshots = debt->tables ? compile_key(policy, "snapshots", error) : NULL;
        }
        if (*error) {
            g_prefix_error(error, "Cannot tell what policy %s has exported: ", name);
            return NULL;
        }
    }
    return g_steal_pointer(&debts);
}

bool debts_include(const GPtrArray *debts, const json_t *snapshot)
{
    const char *table = json_text(snapshot, "table");
    for (guint i = 0; i < debts->len; i++) {
        const Debt *debt = debts->pdata[i];
        const json_t *record = json_object_get(json_object_get(debt->state, "tables"), table);
        if (g_regex_match(debt->tables, table, 0, NULL) &&
            g_regex_match(debt->snapshots, json_text(snapshot, "name"), 0, NULL) &&
            !json_has_string(json_object_get(record, "exported"), json_text(snapshot, "name")))
            return true;
    }
    return false;
}
