#include "replication/policy_state.h"

#include "base/text.h"
#include "replication/job.h"
#include "replication/journal.h"

#define POLICIES OWN_DIRECTORY "/policies"
#define PAUSE_FILE POLICIES "/paused"

Location *policy_home(Session *session, Cluster *cluster, GError **error)
{
    Location *root =
        json_text(cluster_settings(cluster), "state") ? NULL : location_of_cluster(session, cluster, error);
    return root || (*error && !error_forgive(error, ERROR_USAGE)) ? root : job_state_home(session, cluster, error);
}

static char *state_path(const char *policy)
{
    g_autofree char *plain = g_uri_escape_string(policy, NULL, FALSE);
    return g_strconcat(POLICIES "/", plain, ".json", NULL);
}

/* A damaged one costs a run that was not due, and no data. */
json_t *policy_state_read(const Location *home, const char *policy, GError **error)
{
    g_autofree char *path = state_path(policy);
    json_auto_t *state = journal_load(home->files, path, error);
    if (json_is_object(json_object_get(state, "tables")))
        return json_incref(state);
    return state || error_forgive(error, ERROR_NOT_FOUND) || error_forgive(error, ERROR_CORRUPT)
               ? json_pack("{si s{}}", "format", JOURNAL_FORMAT, "tables")
               : NULL;
}

bool policy_state_write(const Location *home, const char *policy, const json_t *state, GError **error)
{
    g_autofree char *path = state_path(policy);
    return journal_save(home->files, path, state, error);
}

bool policy_is_paused(const Location *home, bool *paused, GError **error)
{
    return file_exists(home->files, PAUSE_FILE, paused, error);
}

bool policy_set_paused(Location *home, bool paused, GError **error)
{
    return location_adopt(home, &(FileAttributes){}, 0700, error) &&
           (paused ? file_save(home->files, PAUSE_FILE, (Bytes){}, error)
                   : file_remove(home->files, PAUSE_FILE, error));
}

/* A chain, with a link for each policy. The first stands for none. */
struct ExportDebts {
    GRegex *tables, *snapshots;
    json_t *state;
    ExportDebts *next;
};

void policy_debts_free(ExportDebts *debts)
{
    for (ExportDebts *next; debts; debts = next) {
        next = debts->next;
        g_clear_pointer(&debts->tables, g_regex_unref);
        g_clear_pointer(&debts->snapshots, g_regex_unref);
        json_decref(debts->state);
        g_free(debts);
    }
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

ExportDebts *policy_find_debts(Session *session, Cluster *cluster, GError **error)
{
    g_autoptr(ExportDebts) debts = g_new0(ExportDebts, 1);
    const char *name;
    json_t *policy;
    json_object_foreach (config_sections(session->config, "policy"), name, policy) {
        const char *action = json_text(policy, "action");
        Cluster *own = action && g_ascii_strcasecmp(action, "export_snapshot") == 0
                           ? find_if_same(session, policy, cluster, error)
                           : NULL;
        const Location *home = own ? policy_home(session, own, error) : NULL;
        if (home) {
            ExportDebts *debt = debts->next = g_memdup2(&(ExportDebts){.next = debts->next}, sizeof *debt);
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

bool policy_owes_export(const ExportDebts *debts, const json_t *snapshot)
{
    const char *table = json_text(snapshot, "table");
    for (const ExportDebts *debt = debts->next; debt; debt = debt->next) {
        const json_t *record = json_object_get(json_object_get(debt->state, "tables"), table);
        if (g_regex_match(debt->tables, table, 0, NULL) &&
            g_regex_match(debt->snapshots, json_text(snapshot, "name"), 0, NULL) &&
            !json_has_string(json_object_get(record, "exported"), json_text(snapshot, "name")))
            return true;
    }
    return false;
}
