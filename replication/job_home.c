/* Where a job's journal lies, and how it is found again. */
#include "replication/job.h"

/* In the state directory, a file for each job that has its journal somewhere else. */
#define SIGNPOSTS "elsewhere"

/* Signposts only help `jobs` to look in the right places, so a failure to keep them is no failure of the job. */
void job_set_signpost(const Job *job, const char *id, bool standing)
{
    g_autoptr(GError) ignored = NULL;
    Location *state = location_of_state(job->session, job->session->cluster, SIGNPOSTS, &ignored);
    if (state && standing)
        file_save(state->files, id, bytes_of_string(job->home->name), &ignored);
    else if (state)
        file_remove(state->files, id, &ignored);
}

json_t *job_list_other_homes(Session *session, GError **error)
{
    Location *state = location_of_state(session, session->cluster, SIGNPOSTS, error);
    g_autoptr(GPtrArray) entries = state ? file_list(state->files, "", error) : NULL;
    json_t *homes = entries ? json_array() : NULL;
    for (guint i = 0; entries && i < entries->len; i++) {
        g_autoptr(GError) ignored = NULL;
        g_autoptr(GByteArray) bytes =
            file_load(state->files, ((FileEntry *)entries->pdata[i])->name, PATH_MAX, &ignored);
        g_autofree char *name = bytes && bytes->len ? bytes_to_string(bytes_of_array(bytes)) : NULL;
        if (name && !json_has_string(homes, name))
            json_array_append_new(homes, json_valid_string(name));
    }
    return homes;
}

Location *job_state_home(Session *session, Cluster *cluster, GError **error)
{
    const json_t *identity = cluster_identity(cluster, error);
    if (!identity)
        return NULL;
    const char *id = json_text(identity, "id");
    g_autofree char *name = g_strcanon(g_strconcat("cluster-", id, NULL), G_CSET_a_2_z G_CSET_DIGITS "-", '_');
    return location_of_state(session, cluster, name, error);
}

static Location *adopted(const Session *session, Location *home, GError **error)
{
    return home && (session->plan || location_adopt(home, &(FileAttributes){}, 0700, error)) ? home : NULL;
}

Location *job_choose_home(Session *session, Cluster *cluster, const char *consequence, GError **error)
{
    Location *root = adopted(session, location_of_cluster(session, cluster, error), error);
    if (root || !consequence || error_is(*error, ERROR_INTERRUPTED))
        return root;
    session_notice(session, "%s %s", consequence, (*error)->message);
    g_clear_error(error);
    return adopted(session, job_state_home(session, cluster, error), error);
}
