/* Bringing a swap to its end, whether this process began it or another did. */
#include "base/interrupt.h"
#include "base/text.h"
#include "hbase/schema.h"
#include "replication/journal.h"
#include "replication/regions.h"
#include "replication/restore/failsafe.h"
#include "replication/restore/fit.h"
#include "replication/restore/swap_steps.h"
#include "replication/snapshot.h"

enum { MAX_REDOS = 3, MAX_ODD_FAILURES = 10 };

static void renew_lock(void *context)
{
    Swap *swap = context;
    g_autoptr(GError) ignored = NULL;
    bool held;
    if (!retry_expired(&swap->lock_renewal))
        return;
    pause_lock(&swap->pause, json_int(swap->state, "lock"), NULL, &held, &ignored);
    swap->lock_renewal = retry_within(LOCK_RENEWAL_SECONDS);
}

static bool has_stayed_closed(Swap *swap, bool *stayed, GError **error)
{
    json_auto_t *regions = regions_list(swap->pause.cluster, swap->pause.table, error);
    g_autofree char *fingerprint = regions ? pause_fingerprint(&swap->pause, regions) : NULL;
    *stayed = fingerprint && text_equal(fingerprint, json_text(swap->state, "closed"));
    return regions != NULL;
}

/* The record goes, or it would stand in the way of the restore that is now needed. Nothing is opened. */
static bool abandon(Swap *swap, const char *reason, GError **error)
{
    g_autofree char *all = failsafe_work_path(swap->pause.table, NULL);
    g_clear_error(error);
    return swap_unlock(swap, error) && file_remove(swap->restore->root->files, all, error) &&
           fail(
               error, ERROR_CORRUPT,
               "The restore of %s cannot be finished, since %s. It may hold a mix of old and new rows: disable it, and "
               "restore it again. Its old contents are in snapshot %s.",
               swap->pause.table, reason, json_text(swap->state, "failsafe"));
}

/* Someone has opened regions, which may have taken writes or compacted half-exchanged stores. So start again. */
static bool redo(Swap *swap, GError **error)
{
    const Restore *restore = swap->restore;
    g_autofree char *path = failsafe_work_path(restore->table, SWAP_STATE_FILE);
    json_auto_t *saved = journal_load(restore->root->files, path, error);
    if (saved ? !text_equal(json_text(saved, "plan"), json_text(swap->state, "plan")) ||
                    !text_equal(json_text(saved, "stage"), "exchanging")
              : error_is(*error, ERROR_NOT_FOUND))
        return fail(error, ERROR_INTERRUPTED, "Another process has settled the restore of %s.", restore->table);
    g_autofree char *rejected = snapshot_new_name("rejected", restore->table);
    json_auto_t *regions = saved ? regions_list(restore->cluster, restore->table, error) : NULL;
    if (regions && !fit_matches(swap->plan, regions))
        return abandon(swap, "its regions have changed", error);
    if (!regions || !swap_build(swap, error) || !swap_commit(swap, rejected, cluster_patience(restore->cluster), error))
        return false;
    session_notice(restore->session,
                   "Someone opened %s during its restore. Snapshot %s keeps, for a day, what it held.", restore->table,
                   rejected);
    return true;
}

/* The lock may have lapsed while no process was alive to keep it. */
static bool relock(Swap *swap, bool *stayed, GError **error)
{
    bool held;
    if (!pause_lock(&swap->pause, json_int(swap->state, "lock"), NULL, &held, error) ||
        !has_stayed_closed(swap, stayed, error))
        return false;
    json_auto_t *regions =
        *stayed && !held ? swap_close_and_lock(swap, cluster_patience(swap->pause.cluster), error) : NULL;
    return regions ? has_stayed_closed(swap, stayed, error) : !*error;
}

static bool exchange(Swap *swap, bool is_locked, GError **error)
{
    bool stayed = true;
    if (!is_locked && !relock(swap, &stayed, error))
        return false;
    for (int redos = 0; stayed || (redos++ < MAX_REDOS && redo(swap, error));) {
        Stores stores = swap_stores(swap);
        stores.tick = renew_lock;
        bool done = stores_exchange(&stores, error);
        if ((!done && !error_forgive(error, ERROR_EXISTS)) || !has_stayed_closed(swap, &stayed, error))
            return false;
        if (done && stayed)
            return swap_record(swap, json_pack("{ss}", "stage", "opening"), error);
        stayed = false;
    }
    if (!*error)
        error_set(error, ERROR_FAILED, "Something keeps opening the regions of %s.", swap->pause.table);
    return false;
}

/* The master deletes a dropped family's files, and takes the table's lock, so this follows the failsafe and the
 * unlocking. A schema that is refused must not keep the regions closed. */
static bool change_schema(Swap *swap, GError **error)
{
    Cluster *cluster = swap->pause.cluster;
    json_auto_t *input =
        json_pack("{ss so}", "table", swap->pause.table, "schema", schema_to_json(swap->plan->data->table_schema));
    json_auto_t *current = admin_table_schema(cluster, swap->pause.table, error);
    if (current && !json_equal(current, json_object_get(input, "schema")))
        admin_do(cluster, ADMIN_MODIFY_TABLE, json_incref(input), error);
    if (*error && (error_traits(*error)->passing || error_is(*error, ERROR_UNKNOWN)))
        return false;
    g_clear_error(&swap->schema_error);
    swap->schema_error = g_steal_pointer(error);
    return true;
}

static bool settle_once(Swap *swap, bool is_locked, GError **error)
{
    FileStore *files = swap->restore->root->files;
    if ((swap_is_at(swap, "exchanging") && !exchange(swap, is_locked, error)) || !swap_unlock(swap, error))
        return false;
    bool is_new = swap->plan && swap_is_at(swap, "opening");
    if ((is_new && !change_schema(swap, error)) || !pause_open(&swap->pause, error))
        return false;
    swap->opened_at = g_get_monotonic_time();
    Stores stores = swap_stores(swap);
    /* A failsafe that was never needed would be the next rollback's aim. */
    const char *unneeded = is_new ? NULL : json_text(swap->state, "failsafe");
    g_autofree char *unneeded_path = unneeded ? layout_snapshot_path(unneeded) : NULL;
    g_autofree char *all = failsafe_work_path(swap->pause.table, NULL);
    return (!is_new || stores_note_links(&stores, error)) && (!unneeded || file_remove(files, unneeded_path, error)) &&
           file_remove(files, all, error);
}

bool swap_conclude(Swap *swap, bool is_locked, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    Retry retry = retry_within(cluster_patience(swap->pause.cluster));
    for (int failures = 0; !settle_once(swap, is_locked, error); is_locked = false) {
        /* Every step is safe to repeat, and a server that is stopping can fail a call with any exception. */
        if (error_is(*error, ERROR_UNKNOWN) || (error_is(*error, ERROR_FAILED) && ++failures < MAX_ODD_FAILURES))
            (*error)->code = ERROR_BUSY;
        if (!retry_again(&retry, error))
            return false;
    }
    return true;
}

static bool load_plan(Swap *swap, GError **error)
{
    const char *plan = json_text(swap->state, "plan");
    const char *failsafe = json_text(swap->state, "failsafe");
    if ((plan && !name_check_snapshot(plan, error)) || (failsafe && !name_check_snapshot(failsafe, error)) ||
        !(swap_is_at(swap, "closing") || (plan && (swap_is_at(swap, "exchanging") || swap_is_at(swap, "opening")))))
        return fail(error, ERROR_CORRUPT, "The record of the restore of %s is damaged.", swap->pause.table);
    if (swap_is_at(swap, "closing"))
        return true;
    swap->plan = manifest_read(swap->restore->root->files, plan, error);
    if (error_is(*error, ERROR_NOT_FOUND))
        return abandon(swap, "its plan was deleted", error);
    return swap->plan && (text_equal(name_normal_table(swap->plan->description->table), swap->pause.table) ||
                          fail(error, ERROR_CORRUPT, "Snapshot %s is not one of %s.", plan, swap->pause.table));
}

bool swap_settle(Session *session, const Location *root, Cluster *cluster, const char *table, GError **error)
{
    g_autofree char *path = failsafe_work_path(table, SWAP_STATE_FILE);
    g_autofree char *all = failsafe_work_path(table, NULL);
    Restore restore = {session, cluster, root, .table = table};
    g_auto(Swap) swap = {&restore, {cluster, table}, journal_load(root->files, path, error)};
    const char *state = swap.state ? admin_table_state(cluster, table, error) : NULL;
    if (!state || text_equal(state, "ABSENT"))
        return (state || (!swap.state && error_forgive(error, ERROR_NOT_FOUND))) &&
               file_remove(root->files, all, error);
    swap.pause.online = json_flag(swap.state, "online");
    /* The dead process's last request may still be on its way to the master, so this gives it time to land. */
    if (!load_plan(&swap, error) || (swap_is_at(&swap, "closing") && !interrupt_sleep(G_TIME_SPAN_SECOND / 2, error)) ||
        !swap_conclude(&swap, false, error))
        return false;
    if (swap.plan)
        session_notice(session, "Table %s has its new contents. Its old ones are in snapshot %s.", table,
                       json_text(swap.state, "failsafe"));
    *error = g_steal_pointer(&swap.schema_error);
    return !*error;
}

bool swap_is_under_way(const Location *root, const char *table)
{
    g_autoptr(GError) ignored = NULL;
    g_autofree char *path = failsafe_work_path(table, SWAP_STATE_FILE);
    json_auto_t *state = journal_load(root->files, path, &ignored);
    return state != NULL;
}
