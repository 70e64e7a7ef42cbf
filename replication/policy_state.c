#include "replication/policy_state.h"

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
