#include "replication/restore/restore.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "hbase/grants.h"
#include "replication/locality/locality.h"
#include "replication/restore/by_master.h"
#include "replication/restore/failsafe.h"
#include "replication/restore/fit.h"
#include "replication/restore/online.h"
#include "replication/restore/references.h"
#include "replication/restore/swap.h"
#include "replication/snapshot.h"

enum { SWAP_ATTEMPTS = 3 };
/* A server can compact a region of this size between its opening and its split, and so undo its files' placing. */
enum { SMALL_REGION = 128 << 20 };

void restore_discard_snapshot(const Session *session, Cluster *cluster, const char *snapshot)
{
    g_autoptr(GError) problem = NULL;
    if (!admin_do(cluster, ADMIN_DELETE_SNAPSHOT, json_pack("{ss}", "name", snapshot), &problem) &&
        !error_is(problem, ERROR_NOT_FOUND))
        session_notice(session, "Keeping snapshot %s: %s", snapshot, problem->message);
}

/* For a master that does not delete expired snapshots by itself. */
static void discard_old_failsafes(const Restore *restore)
{
    g_autoptr(GError) ignored = NULL;
    json_auto_t *list = admin_call(restore->cluster, ADMIN_LIST_SNAPSHOTS, NULL, &ignored);
    json_auto_t *failsafes = snapshot_select_own(json_object_get(list, "snapshots"), "failsafe", restore->table);
    gint64 newest = json_int(json_array_get(failsafes, 0), "created");
    json_each (failsafe, failsafes) {
        if (newest - json_int(failsafe, "created") > FAILSAFE_SECONDS * 1000L)
            restore_discard_snapshot(restore->session, restore->cluster, json_text(failsafe, "name"));
    }
}

bool restore_probe(const Restore *restore, json_t *result, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    json_auto_t *input =
        json_pack("{ss sI}", "table", restore->table, "timeout", (json_int_t)cluster_patience(restore->cluster));
    /* A server that has just died says nothing about the data. */
    Retry retry = retry_within(3L * config_timeout(cluster_settings(restore->cluster)));
    json_t *probed;
    while (!(probed = admin_call(restore->cluster, ADMIN_PROBE_REGIONS, input, error))) {
        if (!retry_again(&retry, error))
            return false;
    }
    return json_object_update_new(result, probed) == 0;
}

static bool is_online(const Restore *restore)
{
    return json_flag(restore->options, "online");
}

static bool has_same_boundaries(const Restore *restore)
{
    g_autoptr(GPtrArray) parts = manifest_serving_regions(restore->manifest);
    g_autoptr(GArray) spans = fit_find_spans(restore->manifest, restore->regions);
    return spans->len == parts->len && spans->len == json_array_size(restore->regions);
}

/* Even a table that is taken offline is best swapped: that is quicker, and its regions stay by their blocks. */
static bool suits_a_swap(const Restore *restore)
{
    g_autoptr(GError) never = NULL;
    return restore->root && text_equal(restore->state, "ENABLED") &&
           !cluster_is_before(restore->cluster, SWAP_FIRST_RELEASE, &never) &&
           (is_online(restore) || (has_same_boundaries(restore) && !restore_has_mob(restore)));
}

static bool swap_with_retries(const Restore *restore, const char *failsafe, SwapOutcome *outcome, GError **error)
{
    size_t depth = job_undo_depth(restore->job);
    if (is_online(restore) && !scans_outrun(restore, error))
        return false;
    for (int attempt = 1;; attempt++) {
        if (is_online(restore) && !reshape_merge(restore, error))
            return false;
        if (failsafe_prepare(restore, error) && swap_run(restore, failsafe, outcome, error))
            return job_unwind(restore->job, depth, error);
        /* Clients that have waited long once are not made to wait again. */
        if (attempt == SWAP_ATTEMPTS || !is_online(restore) || outcome->has_replaced ||
            outcome->pause_ms > swap_max_pause(restore) * 1000 / 4 || !error_forgive(error, ERROR_BUSY) ||
            !job_unwind(restore->job, depth, error))
            return false;
    }
}

/* The regions are still those of the failsafe, so another swap brings it back. */
static void swap_back(const Restore *restore, const char *failsafe, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    g_autoptr(GError) problem = NULL;
    g_auto(Restore) back = {restore->session, restore->cluster, restore->root,       failsafe,
                            restore->table,   restore->options, .job = restore->job, .state = restore->state};
    g_autofree char *rejected = snapshot_new_name("rejected", restore->table);
    json_object_del(job_facts(restore->job), "failsafe");
    back.manifest = manifest_read(restore->root->files, failsafe, &problem);
    if (back.manifest && swap_run(&back, rejected, &(SwapOutcome){}, &problem)) {
        session_notice(restore->session, "Snapshot %s keeps, for a day, what %s held before the rollback.", rejected,
                       restore->table);
        session_notice(restore->session, "Table %s is rolled back to its failsafe %s.", restore->table, failsafe);
        references_outlast(restore->session, restore->cluster, restore->table, failsafe, &problem);
    }
    if (problem)
        error_set(error, ERROR_UNKNOWN, "%s Table %s could not be returned to its failsafe %s: %s", (*error)->message,
                  restore->table, failsafe, problem->message);
}

static bool replace_by_swap(const Restore *restore, const char *failsafe, bool is_swapped, json_t *result,
                            GError **error)
{
    SwapOutcome outcome = {is_swapped};
    json_object_set_new(job_facts(restore->job), "failsafe", json_string(failsafe));
    if ((is_swapped || swap_with_retries(restore, failsafe, &outcome, error)) &&
        restore_probe(restore, result, error)) {
        json_object_set_new(result, "pause_ms", is_swapped ? NULL : json_integer(outcome.pause_ms));
        return true;
    }
    if (outcome.has_replaced && error_is(*error, ERROR_DISABLED)) {
        session_notice(restore->session, "Table %s is restored, but was disabled before it could be read.",
                       restore->table);
        return error_forgive(error, ERROR_DISABLED);
    }
    if (outcome.has_replaced && (error_is(*error, ERROR_UNKNOWN) || error_traits(*error)->passing))
        error_set(error, ERROR_UNKNOWN, "%s Table %s has its new contents, unchecked; the old ones are in snapshot %s.",
                  (*error)->message, restore->table, failsafe);
    else if (outcome.has_replaced)
        swap_back(restore, failsafe, error);
    return false;
}

/* A settled swap keeps its failsafe only if it went forward. Swapping again would bury the writes made since. */
static char *find_earlier_failsafe(const Restore *restore, GError **error)
{
    const char *name = json_text(job_facts(restore->job), "failsafe");
    json_auto_t *found = name ? admin_find_snapshot(restore->cluster, name, error) : NULL;
    error_forgive(error, ERROR_NOT_FOUND);
    return found && text_equal(restore->state, "ENABLED") ? g_strdup(name) : NULL;
}

static bool replace(Restore *restore, json_t *result, GError **error)
{
    g_autofree char *earlier = find_earlier_failsafe(restore, error);
    g_autofree char *failsafe =
        earlier ? g_strdup(earlier) : snapshot_new_name(restore->is_rollback ? "rejected" : "failsafe", restore->table);
    json_object_update_new(result, json_pack("{ss sb}", "failsafe", failsafe, "online", is_online(restore)));
    if (*error)
        return false;
    return earlier || suits_a_swap(restore) ? replace_by_swap(restore, failsafe, earlier != NULL, result, error)
                                            : master_replace(restore, failsafe, result, error);
}

/* The snapshot's grants that the table lacks. Asked before the restore too, since a cluster may have none at all. */
static json_t *find_missing_grants(const Restore *restore, GError **error)
{
    json_auto_t *wanted = restore->manifest ? grants_of_snapshot(restore->manifest->description) : NULL;
    json_auto_t *present = json_array_size(wanted) ? admin_call_new(restore->cluster, ADMIN_LIST_GRANTS,
                                                                    json_pack("{ss}", "table", restore->table), error)
                                                   : NULL;
    if (*error) {
        g_prefix_error(error, "Cannot restore the grants on %s: ", restore->table);
        return NULL;
    }
    json_t *missing = json_array();
    json_each (grant, wanted) {
        if (!grants_include(json_object_get(present, "grants"), grant))
            json_array_append(missing, grant);
    }
    return missing;
}

static bool carry_grants(const Restore *restore, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    bool asked = json_flag(restore->options, "restore_acl");
    g_autoptr(GError) unknown = NULL;
    json_auto_t *missing =
        asked || !restore->old_schema ? find_missing_grants(restore, asked ? error : &unknown) : NULL;
    if (!asked && json_array_size(missing) > 0)
        session_notice(restore->session,
                       "Table %s lacks %zu of its snapshot's grants, as to %s. RESTORE_ACL carries them.",
                       restore->table, json_array_size(missing), json_text(json_array_get(missing, 0), "user"));
    json_each (grant, asked ? missing : NULL) {
        json_object_set_new(grant, "table", json_string(restore->table));
        if (!admin_do(restore->cluster, ADMIN_GRANT, json_incref(grant), error))
            return false;
    }
    return !*error;
}

static bool may_have_references(const Restore *restore)
{
    return !restore->manifest || manifest_has_reference(restore->manifest);
}

/* The table is restored by now, so what goes wrong here is only a notice. */
static void settle_regions(const Restore *restore, json_t *result)
{
    g_autoptr(GError) problem = NULL;
    if (may_have_references(restore))
        references_compact(restore->session, restore->cluster, restore->table);
    if (restore->is_stock)
        return;
    bool was_reshaped = restore->old_schema && is_online(restore) && !has_same_boundaries(restore);
    if (restore->old_schema && is_online(restore) && !reshape_split(restore, &problem))
        session_notice(restore->session, "Table %s has fewer regions than its snapshot. %s", restore->table,
                       problem->message);
    g_clear_error(&problem);
    if (file_store_can(restore->root->files, FILE_CAN_LOCATE) &&
        !locality_settle(restore->session, restore->root, restore->table, was_reshaped ? SMALL_REGION : 0, result,
                         &problem))
        session_notice(restore->session, "Regions of %s may be far from their blocks: see locality. %s", restore->table,
                       problem->message);
}

json_t *restore_in_job(Restore *restore, Job *job, GError **error)
{
    restore->job = job;
    if ((restore->root && !swap_settle(restore->session, restore->root, restore->cluster, restore->table, error)) ||
        !table_await_settled(restore->cluster, restore->table, cluster_patience(restore->cluster), error) ||
        !restore_survey(restore, NULL, error) || (restore->root && !restore_inspect(restore, error)))
        return NULL;
    json_auto_t *grants = json_flag(restore->options, "restore_acl") ? find_missing_grants(restore, error) : NULL;
    json_auto_t *result = json_pack("{ss ss sn}", "table", restore->table, "snapshot", restore->snapshot, "failsafe");
    if (*error || !(restore->old_schema ? replace : master_create)(restore, result, error) ||
        !carry_grants(restore, error))
        return NULL;
    if (json_object_get(result, "regions"))
        settle_regions(restore, result);
    if (restore->old_schema)
        discard_old_failsafes(restore);
    if (may_have_references(restore) &&
        !references_outlast(restore->session, restore->cluster, restore->table, restore->snapshot, error))
        return NULL;
    return json_incref(result);
}
