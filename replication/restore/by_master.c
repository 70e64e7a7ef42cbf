#include "replication/restore/by_master.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "hbase/mob.h"
#include "replication/restore/failsafe.h"
#include "replication/restore/references.h"
#include "replication/restore/swap.h"
#include "replication/snapshot.h"

/* An interrupt is heeded between the master's procedures, never during one. */
static bool see_through(Cluster *cluster, AdminOperation operation, json_t *input, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    return admin_do(cluster, operation, input, error);
}

static bool on_table(const Restore *restore, AdminOperation operation, GError **error)
{
    return see_through(restore->cluster, operation, json_pack("{ss}", "table", restore->table), error);
}

static bool mend_mob_links(const Restore *restore, GError **error)
{
    return !restore->root || mob_replace_links(restore->root->files, restore->table, error);
}

/* The table is disabled. Enabling it while the master's snapshot runs can hang both, so that is seen through. */
static bool keep_for_a_day(const Restore *restore, const char *name, GError **error)
{
    if (restore->root)
        return mend_mob_links(restore, error) && failsafe_take(restore, name, error);
    g_auto(Shield) shield = shield_raise();
    json_auto_t *options = json_pack("{si si sI}", "ttl", FAILSAFE_SECONDS, "retries", 2, "timeout",
                                     (json_int_t)cluster_patience(restore->cluster));
    json_auto_t *taken = snapshot_take(restore->session, NULL, restore->cluster, restore->table, name, options, error);
    return taken != NULL;
}

/* Gives what to ask the master for. */
static json_t *prepare_request(const Restore *restore, GError **error)
{
    if (!restore->root)
        return json_pack("{ss sb}", "name", restore->snapshot, "restore_acl",
                         json_flag(restore->options, "restore_acl"));
    manifest_renew_regions(restore->manifest, (guint64)g_get_real_time() / 1000);
    return failsafe_publish_plan(restore, restore->manifest, error)
               ? json_pack("{ss}", "name", restore->manifest->description->name)
               : NULL;
}

bool master_create(Restore *restore, json_t *result, GError **error)
{
    json_auto_t *request = prepare_request(restore, error);
    if (!request || !job_step(restore->job, "clone", NULL, error))
        return false;
    g_auto(Shield) shield = shield_raise();
    json_object_set_new(request, "table", json_string(restore->table));
    json_object_set(request, "tracker", json_object_get(restore->options, "clone_sft"));
    if (!see_through(restore->cluster, ADMIN_CLONE_SNAPSHOT, json_incref(request), error))
        return false;
    if (mend_mob_links(restore, error) && restore_probe(restore, result, error))
        return true;
    /* There was no such table before, and a broken one would be taken for a good copy. */
    g_autoptr(GError) problem = NULL;
    if (!on_table(restore, ADMIN_DISABLE_TABLE, &problem) || !on_table(restore, ADMIN_DROP_TABLE, &problem))
        error_append(error, "The new table could not be dropped: %s", problem->message);
    return false;
}

bool master_replace(Restore *restore, const char *failsafe, json_t *result, GError **error)
{
    Job *job = restore->job;
    Cluster *cluster = restore->cluster;
    json_auto_t *request = prepare_request(restore, error);
    if (!request || (restore->root && !failsafe_prepare(restore, error)))
        return false;
    size_t depth = job_undo_depth(job);
    if (text_equal(restore->state, "ENABLED") &&
        (!job_start_guard(job, swap_max_pause(restore), error) ||
         !job_step(job, "disable", undo_enable_table(cluster, restore->table), error)))
        return false;
    json_auto_t *roll_back = undo_roll_back(cluster, restore->table, failsafe);
    if (!job_step(job, "restore", json_incref(roll_back), error))
        return false;
    gint64 began = g_get_monotonic_time();
    /* Taken after the table has closed, the failsafe misses no write. */
    if (!on_table(restore, ADMIN_DISABLE_TABLE, error) || !interrupt_check(error) ||
        !keep_for_a_day(restore, failsafe, error) ||
        !see_through(cluster, ADMIN_RESTORE_SNAPSHOT, json_incref(request), error) || !mend_mob_links(restore, error) ||
        !interrupt_check(error))
        return false;
    g_auto(Shield) shield = shield_raise();
    if (!restore->is_stock) {
        json_object_set_new(roll_back, "served", json_true());
        if (!on_table(restore, ADMIN_ENABLE_TABLE, error))
            return false;
        json_object_set_new(result, "pause_ms", json_integer((g_get_monotonic_time() - began) / 1000));
    }
    return (restore->is_stock || restore_probe(restore, result, error)) && job_keep_changes(job, depth, error);
}

/* The restore that is being undone may still be running. */
static bool restore_when_free(const Restore *restore, const json_t *request, GError **error)
{
    Retry retry = retry_within(cluster_patience(restore->cluster));
    while (!admin_do(restore->cluster, ADMIN_RESTORE_SNAPSHOT, json_incref((json_t *)request), error)) {
        if (strstr((*error)->message, "in progress"))
            (*error)->code = ERROR_BUSY;
        if (!retry_again(&retry, error))
            return false;
    }
    return true;
}

bool master_roll_back(Session *session, const Location *home, Cluster *cluster, const char *table, const char *failsafe,
                      bool was_served, GError **error)
{
    g_auto(Restore) restore = {session, cluster, home->is_live ? home : NULL, failsafe, table};
    /* Until the failsafe stands, nothing is changed. */
    json_auto_t *found = admin_find_snapshot(cluster, failsafe, error);
    if (!found)
        return error_forgive(error, ERROR_NOT_FOUND);
    if (!on_table(&restore, ADMIN_DISABLE_TABLE, error) && !error_forgive(error, ERROR_NOT_FOUND))
        return false;
    g_autoptr(GError) problem = NULL;
    g_autofree char *rejected = snapshot_new_name("rejected", table);
    if (was_served && keep_for_a_day(&restore, rejected, &problem))
        session_notice(session, "Snapshot %s keeps, for a day, what %s held before the rollback.", rejected, table);

    restore.manifest = restore.root ? manifest_read(home->files, failsafe, error) : NULL;
    json_auto_t *request = *error ? NULL : prepare_request(&restore, error);
    if (!request || !restore_when_free(&restore, request, error) || !mend_mob_links(&restore, error)) {
        g_prefix_error(error, "Cannot return %s to its failsafe %s: ", table, failsafe);
        return false;
    }
    session_notice(session, "Table %s is rolled back to its failsafe %s.", table, failsafe);
    if (!references_outlast(session, cluster, table, failsafe, error))
        return false;
    if (restore.root)
        restore_discard_snapshot(session, cluster, json_text(request, "name"));
    return true;
}
