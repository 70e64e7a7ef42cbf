/* See scans_outrun. A server shows only how many readers a region's files have, and not since when. */
#include "base/interrupt.h"
#include "replication/regions.h"
#include "replication/restore/online.h"
#include "replication/restore/pause.h"
#include "replication/restore/swap.h"

/* A scan that has been silent for longer has lost its lease, by default. */
enum { SCANNER_LEASE_SECONDS = 60, LEAST_BATCH = 32, BATCHES = 16 };

static const gint64 LOOK_INTERVAL = 100 * G_TIME_SPAN_MILLISECOND;

static json_t *find_read(const Restore *restore, const json_t *among, GError **error)
{
    json_auto_t *regions = regions_list_with_loads(restore->cluster, restore->table, error);
    json_t *read = regions ? json_object() : NULL;
    json_each (region, regions) {
        const char *name = json_text(region, "encoded");
        if (json_int(json_object_get(region, "load"), "store_ref_count") > 0 &&
            (!among || json_object_get(among, name)))
            json_object_set_new(read, name, json_false());
    }
    return read;
}

/* An object with a key for each region that is being scanned. A get is gone by the third look. */
static json_t *find_scanned(const Restore *restore, GError **error)
{
    json_t *read = find_read(restore, NULL, error);
    for (int look = 2; look <= 3 && json_object_size(read) > 0; look++) {
        json_auto_t *before = read;
        read = interrupt_sleep(LOOK_INTERVAL, error) ? find_read(restore, before, error) : NULL;
    }
    return read;
}

/* A scan that was cut off shows again only when its client next calls. So a region is clear once it has been seen
 * with a scan and then without, or when none has come back within a lease. */
static bool await_scans(const Restore *restore, json_t *watched, GError **error)
{
    Retry lease = retry_within(SCANNER_LEASE_SECONDS);
    for (Retry retry = retry_within(cluster_patience(restore->cluster)); json_object_size(watched) > 0;) {
        if (retry_expired(&retry))
            return fail(error, ERROR_BUSY,
                        "Scans of %s that began before the restore may still be running, and would miss rows. "
                        "The table is unchanged: run this again once they have ended.",
                        restore->table);
        json_auto_t *scanned = interrupt_sleep(LOOK_INTERVAL, error) ? find_scanned(restore, error) : NULL;
        if (!scanned)
            return false;
        const char *name;
        json_t *came_back;
        void *next;
        json_object_foreach_safe(watched, next, name, came_back)
        {
            if (json_object_get(scanned, name))
                json_object_set_new(watched, name, json_true());
            else if (json_is_true(came_back) || retry_expired(&lease))
                json_object_del(watched, name);
        }
    }
    return true;
}

static json_t *find_behind(const Restore *restore, GError **error)
{
    json_auto_t *regions = pause_await_serving(&(Pause){restore->cluster, restore->table, true}, error);
    json_t *behind = regions ? json_array() : NULL;
    json_each (region, regions) {
        if (json_int(region, "sequence") < restore->sequence)
            json_array_append(behind, json_object_get(region, "encoded"));
    }
    return behind;
}

/* Raised this far, they stay ahead of the source's on later nights. Gives how long the last batch was closed. */
static bool raise_batch(const Restore *restore, const json_t *behind, size_t size, gint64 *took, GError **error)
{
    json_auto_t *batch = json_array();
    for (size_t i = 0; i < size; i++)
        json_array_append(batch, json_array_get(behind, i));
    gint64 began = g_get_monotonic_time();
    bool raised = swap_reopen(restore, batch, restore->sequence + SEQUENCE_GAP, error);
    *took = g_get_monotonic_time() - began;
    return raised;
}

bool scans_outrun(const Restore *restore, GError **error)
{
    json_auto_t *watched = json_object();
    gint64 took = 0;
    for (size_t size = 0;;) {
        json_auto_t *behind = find_behind(restore, error);
        if (json_array_size(behind) == 0)
            break;
        /* Only files show their readers, and the close would flush anyway. */
        if (!size && !admin_do(restore->cluster, ADMIN_FLUSH, json_pack("{ss}", "table", restore->table), error))
            return false;
        size = size ? size : MAX(json_array_size(behind) / BATCHES, LEAST_BATCH);
        json_auto_t *scanned = find_scanned(restore, error);
        if (!scanned || !raise_batch(restore, behind, size, &took, error))
            return false;
        json_object_update(watched, scanned);
    }
    if (json_object_size(watched) > 0)
        session_notice(restore->session, "Waiting for the scans that are open on %zu regions of %s.",
                       json_object_size(watched), restore->table);
    /* A short scan that the close caught is backing off, for up to about as long again. */
    return !*error && await_scans(restore, watched, error) && interrupt_sleep(took, error);
}
