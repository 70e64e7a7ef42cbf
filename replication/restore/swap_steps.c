#include "replication/restore/swap_steps.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "replication/journal.h"
#include "replication/regions.h"
#include "replication/restore/failsafe.h"
#include "replication/restore/fit.h"

void swap_clear(Swap *swap)
{
    json_decref(swap->state);
    g_clear_pointer(&swap->plan, manifest_free);
    g_free(swap->work);
    g_clear_error(&swap->schema_error);
}

bool swap_is_at(const Swap *swap, const char *stage)
{
    return text_equal(json_text(swap->state, "stage"), stage);
}

bool swap_record(Swap *swap, json_t *changes, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    g_autofree char *path = failsafe_work_path(swap->pause.table, SWAP_STATE_FILE);
    json_auto_t *next = json_copy(swap->state);
    json_object_update_new(next, changes);
    if (!journal_save(swap->restore->root->files, path, next, error))
        return false;
    json_object_update(swap->state, next);
    return true;
}

Stores swap_stores(Swap *swap)
{
    g_autofree char *name = g_strdup_printf("%" G_GINT64_MODIFIER "x", json_int(swap->state, "attempt"));
    g_free(swap->work);
    swap->work = failsafe_work_path(swap->pause.table, name);
    return (Stores){swap->restore->root->files, swap->plan, swap->work, NULL, swap};
}

bool swap_unlock(Swap *swap, GError **error)
{
    return !json_int(swap->state, "lock") || pause_unlock(&swap->pause, json_int(swap->state, "lock"), error);
}

json_t *swap_close_and_lock(Swap *swap, gint64 seconds, GError **error)
{
    if (!swap_unlock(swap, error) || !swap_record(swap, json_pack("{sI}", "lock", operation_new_nonce()), error))
        return NULL;
    Retry deadline = retry_within(seconds);
    swap->closed_at = swap->closed_at ? swap->closed_at : deadline.started;
    bool held;
    /* When going forward, a table that someone has disabled is as closed as need be. */
    if ((!pause_close(&swap->pause, &deadline, error) &&
         !(swap_is_at(swap, "exchanging") && error_forgive(error, ERROR_DISABLED))) ||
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

bool swap_build(Swap *swap, GError **error)
{
    json_auto_t *regions = regions_list(swap->pause.cluster, swap->pause.table, error);
    gint64 highest = json_int(swap->state, "sequence");
    json_each (region, regions)
        highest = MAX(highest, json_int(region, "sequence"));
    json_object_update_new(swap->state, json_pack("{sI sn}", "attempt", operation_new_nonce(), "closed"));
    Stores stores = swap_stores(swap);
    if (highest > G_MAXINT64 / 2)
        return fail(error, ERROR_CORRUPT, "A sequence id of %s is out of all range.", swap->pause.table);
    return check_fit(swap, regions, error) && stores_build(&stores, regions, highest + SEQUENCE_GAP, error);
}

bool swap_commit(Swap *swap, const char *failsafe, gint64 seconds, GError **error)
{
    json_auto_t *regions = swap_close_and_lock(swap, seconds, error);
    if (!check_fit(swap, regions, error) || !interrupt_check(error))
        return false;
    g_auto(Shield) shield = shield_raise();
    g_autofree char *fingerprint = pause_fingerprint(&swap->pause, regions);
    return failsafe_take(swap->restore, failsafe, error) &&
           swap_record(swap, json_pack("{ss ss}", "stage", "exchanging", "closed", fingerprint), error);
}
