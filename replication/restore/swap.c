#include "replication/restore/swap.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "hbase/schema.h"
#include "replication/journal.h"
#include "replication/regions.h"
#include "replication/restore/failsafe.h"
#include "replication/restore/fit.h"
#include "replication/restore/pause.h"
#include "replication/restore/stores.h"
#include "replication/snapshot.h"

#define STATE_FILE "swap.json"

enum { DEFAULT_MAX_PAUSE = 60, MAX_REDOS = 3, MAX_ODD_FAILURES = 10, LOCK_RENEWAL_SECONDS = 5 };

typedef struct {
    const Restore *restore;
    Pause pause;
    json_t *state; /* as it is saved: see docs/formats.md */
    Manifest *plan;
    char *work;
    Retry lock_renewal;
    GError *schema_error;
    gint64 closed_at, opened_at;
} Swap;

static void swap_clear(Swap *swap)
{
    json_decref(swap->state);
    g_clear_pointer(&swap->plan, manifest_free);
    g_free(swap->work);
    g_clear_error(&swap->schema_error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Swap, swap_clear)

gint64 swap_max_pause(const Restore *restore)
{
    return json_int_or(restore->options, "max_pause", DEFAULT_MAX_PAUSE);
}

static bool is_at(const Swap *swap, const char *stage)
{
    return text_equal(json_text(swap->state, "stage"), stage);
}

/* Takes over the changes, which count only once they are saved. */
static bool record(Swap *swap, json_t *changes, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    g_autofree char *path = failsafe_work_path(swap->pause.table, STATE_FILE);
    json_auto_t *next = json_copy(swap->state);
    json_object_update_new(next, changes);
    if (!journal_save(swap->restore->root->files, path, next, error))
        return false;
    json_object_update(swap->state, next);
    return true;
}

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

static Stores stores_of(Swap *swap)
{
    g_autofree char *name = g_strdup_printf("%" G_GINT64_MODIFIER "x", json_int(swap->state, "attempt"));
    g_free(swap->work);
    swap->work = failsafe_work_path(swap->pause.table, name);
    return (Stores){swap->restore->root->files, swap->plan, swap->work, NULL, swap};
}

static bool unlock(Swap *swap, GError **error)
{
    return !json_int(swap->state, "lock") || pause_unlock(&swap->pause, json_int(swap->state, "lock"), error);
}

/* Gives the regions, with the lock held and every chosen one closed. */
static json_t *close_and_lock(Swap *swap, gint64 seconds, GError **error)
{
    if (!unlock(swap, error) || !record(swap, json_pack("{sI}", "lock", operation_new_nonce()), error))
        return NULL;
    Retry deadline = retry_within(seconds);
    swap->closed_at = swap->closed_at ? swap->closed_at : deadline.started;
    bool held;
    /* When going forward, a table that someone has disabled is as closed as need be. */
    if ((!pause_close(&swap->pause, &deadline, error) &&
         !(is_at(swap, "exchanging") && error_forgive(error, ERROR_DISABLED))) ||
        !pause_lock(&swap->pause, json_int(swap->state, "lock"), &deadline, &held, error))
        return NULL;
    swap->lock_renewal = retry_within(LOCK_RENEWAL_SECONDS);
    json_auto_t *regions = regions_list(swap->pause.cluster, swap->pause.table, error);
    g_autofree char *fingerprint = regions ? pause_fingerprint(&swap->pause, regions) : NULL;
    if (regions && !fingerprint)
        return fail_null(error, ERROR_BUSY, "Someone opened a region of %s that had just closed.", swap->pause.table);
    return json_incref(regions);
}

static bool check_fit(const Swap *swap, const json_t *regions, GError **error)
{
    return regions && (fit_matches(swap->plan, regions) ||
                       fail(error, ERROR_BUSY, "A region of %s has split or merged meanwhile.", swap->pause.table));
}

static bool build(Swap *swap, GError **error)
{
    json_auto_t *regions = regions_list(swap->pause.cluster, swap->pause.table, error);
    gint64 highest = json_int(swap->state, "sequence");
    json_each (region, regions)
        highest = MAX(highest, json_int(region, "sequence"));
    json_object_update_new(swap->state, json_pack("{sI sn}", "attempt", operation_new_nonce(), "closed"));
    Stores stores = stores_of(swap);
    if (highest > G_MAXINT64 / 2)
        return fail(error, ERROR_CORRUPT, "A sequence id of %s is out of all range.", swap->pause.table);
    return check_fit(swap, regions, error) && stores_build(&stores, regions, highest + SEQUENCE_GAP, error);
}

/* From serving to the point of no return. */
static bool commit(Swap *swap, const char *failsafe, gint64 seconds, GError **error)
{
    json_auto_t *regions = close_and_lock(swap, seconds, error);
    if (!check_fit(swap, regions, error) || !interrupt_check(error))
        return false;
    g_auto(Shield) shield = shield_raise();
    g_autofree char *fingerprint = pause_fingerprint(&swap->pause, regions);
    return failsafe_take(swap->restore, failsafe, error) &&
           record(swap, json_pack("{ss ss}", "stage", "exchanging", "closed", fingerprint), error);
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
    return unlock(swap, error) && file_remove(swap->restore->root->files, all, error) &&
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
    g_autofree char *path = failsafe_work_path(restore->table, STATE_FILE);
    json_auto_t *saved = journal_load(restore->root->files, path, error);
    if (saved ? !text_equal(json_text(saved, "plan"), json_text(swap->state, "plan")) ||
                    !text_equal(json_text(saved, "stage"), "exchanging")
              : error_is(*error, ERROR_NOT_FOUND))
        return fail(error, ERROR_INTERRUPTED, "Another process has settled the restore of %s.", restore->table);
    g_autofree char *rejected = snapshot_new_name("rejected", restore->table);
    json_auto_t *regions = saved ? regions_list(restore->cluster, restore->table, error) : NULL;
    if (regions && !fit_matches(swap->plan, regions))
        return abandon(swap, "its regions have changed", error);
    if (!regions || !build(swap, error) || !commit(swap, rejected, cluster_patience(restore->cluster), error))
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
    json_auto_t *regions = *stayed && !held ? close_and_lock(swap, cluster_patience(swap->pause.cluster), error) : NULL;
    return regions ? has_stayed_closed(swap, stayed, error) : !*error;
}

static bool exchange(Swap *swap, bool is_locked, GError **error)
{
    bool stayed = true;
    if (!is_locked && !relock(swap, &stayed, error))
        return false;
    for (int redos = 0; stayed || (redos++ < MAX_REDOS && redo(swap, error));) {
        Stores stores = stores_of(swap);
        stores.tick = renew_lock;
        bool done = stores_exchange(&stores, error);
        if ((!done && !error_forgive(error, ERROR_EXISTS)) || !has_stayed_closed(swap, &stayed, error))
            return false;
        if (done && stayed)
            return record(swap, json_pack("{ss}", "stage", "opening"), error);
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
    if ((is_at(swap, "exchanging") && !exchange(swap, is_locked, error)) || !unlock(swap, error))
        return false;
    bool is_new = swap->plan && is_at(swap, "opening");
    if ((is_new && !change_schema(swap, error)) || !pause_open(&swap->pause, error))
        return false;
    swap->opened_at = g_get_monotonic_time();
    Stores stores = stores_of(swap);
    /* A failsafe that was never needed would be the next rollback's aim. */
    const char *unneeded = is_new ? NULL : json_text(swap->state, "failsafe");
    g_autofree char *unneeded_path = unneeded ? layout_snapshot_path(unneeded) : NULL;
    g_autofree char *all = failsafe_work_path(swap->pause.table, NULL);
    return (!is_new || stores_note_links(&stores, error)) && (!unneeded || file_remove(files, unneeded_path, error)) &&
           file_remove(files, all, error);
}

static bool settle(Swap *swap, bool is_locked, GError **error)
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
        !(is_at(swap, "closing") || (plan && (is_at(swap, "exchanging") || is_at(swap, "opening")))))
        return fail(error, ERROR_CORRUPT, "The record of the restore of %s is damaged.", swap->pause.table);
    if (is_at(swap, "closing"))
        return true;
    swap->plan = manifest_read(swap->restore->root->files, plan, error);
    if (error_is(*error, ERROR_NOT_FOUND))
        return abandon(swap, "its plan was deleted", error);
    return swap->plan && (text_equal(name_normal_table(swap->plan->description->table), swap->pause.table) ||
                          fail(error, ERROR_CORRUPT, "Snapshot %s is not one of %s.", plan, swap->pause.table));
}

bool swap_settle(Session *session, const Location *root, Cluster *cluster, const char *table, GError **error)
{
    g_autofree char *path = failsafe_work_path(table, STATE_FILE);
    g_autofree char *all = failsafe_work_path(table, NULL);
    Restore restore = {session, cluster, root, .table = table};
    g_auto(Swap) swap = {&restore, {cluster, table}, journal_load(root->files, path, error)};
    const char *state = swap.state ? admin_table_state(cluster, table, error) : NULL;
    if (!state || text_equal(state, "ABSENT"))
        return (state || (!swap.state && error_forgive(error, ERROR_NOT_FOUND))) &&
               file_remove(root->files, all, error);
    swap.pause.online = json_flag(swap.state, "online");
    /* The dead process's last request may still be on its way to the master, so this gives it time to land. */
    if (!load_plan(&swap, error) || (is_at(&swap, "closing") && !interrupt_sleep(G_TIME_SPAN_SECOND / 2, error)) ||
        !settle(&swap, false, error))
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
    g_autofree char *path = failsafe_work_path(table, STATE_FILE);
    json_auto_t *state = journal_load(root->files, path, &ignored);
    return state != NULL;
}

static Swap swap_new(const Restore *restore, bool online, const json_t *only)
{
    return (Swap){restore,
                  {restore->cluster, restore->table, online, only},
                  json_pack("{si ss sb}", "format", JOURNAL_FORMAT, "stage", "closing", "online", online)};
}

static bool begin(const Restore *restore, const char *step, GError **error)
{
    return job_start_guard(restore->job, MAX(swap_max_pause(restore) / 4, 1), error) &&
           job_step(restore->job, step, undo_settle_swap(restore->cluster, restore->table), error);
}

/* Settles whatever came of the first part, whose error it keeps. What cannot be settled stays with the job. */
static bool end(Swap *swap, size_t depth, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_auto(Shield) shield = shield_raise();
    if (settle(swap, !*error, &problem) && job_keep_changes(swap->restore->job, depth, &problem))
        problem = g_steal_pointer(&swap->schema_error);
    else
        problem->code = ERROR_UNKNOWN;
    if (problem)
        error_set(error, (ErrorKind)problem->code, "%s", problem->message);
    return !*error;
}

bool swap_run(const Restore *restore, const char *failsafe, SwapOutcome *outcome, GError **error)
{
    bool online = json_flag(restore->options, "online");
    g_auto(Swap) swap = swap_new(restore, online, NULL);
    json_auto_t *regions = regions_list(restore->cluster, restore->table, error);
    swap.plan = regions ? fit_manifest(restore->manifest, regions, error) : NULL;
    if (!swap.plan || !failsafe_publish_plan(restore, swap.plan, error))
        return false;
    json_object_update_new(swap.state, json_pack("{ss ss sI}", "plan", swap.plan->description->name, "failsafe",
                                                 failsafe, "sequence", (json_int_t)restore->sequence));
    size_t depth = job_undo_depth(restore->job);
    if (!begin(restore, "swap", error) || !build(&swap, error))
        return false;
    /* Half of the time is left for opening them again. */
    commit(&swap, failsafe, online ? swap_max_pause(restore) / 2 : cluster_patience(restore->cluster), error);
    bool done = end(&swap, depth, error);
    *outcome = (SwapOutcome){!is_at(&swap, "closing"), (swap.opened_at - swap.closed_at) / 1000};
    return done;
}

/* Such a file sets where the ids go on from. Unlike a fence, it hides no logged edit from a replay. */
static bool mark_sequence(const Swap *swap, const json_t *region, gint64 sequence, GError **error)
{
    g_autofree char *directory = layout_region_path(swap->pause.table, json_text(region, "encoded"), "recovered.edits");
    g_autofree char *path = g_strdup_printf("%s/%" G_GINT64_FORMAT ".seqid", directory, sequence);
    return !json_has_string(swap->pause.only, json_text(region, "encoded")) ||
           file_save(swap->restore->root->files, path, (Bytes){}, error);
}

bool swap_reopen(const Restore *restore, const json_t *regions, gint64 sequence, GError **error)
{
    g_auto(Swap) swap = swap_new(restore, true, regions);
    size_t depth = job_undo_depth(restore->job);
    if (!begin(restore, "reopen", error))
        return false;
    json_auto_t *closed = close_and_lock(&swap, swap_max_pause(restore) / 2, error);
    json_each (region, closed) {
        if (sequence && !*error)
            mark_sequence(&swap, region, sequence, error);
    }
    return end(&swap, depth, error);
}
