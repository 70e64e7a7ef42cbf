#include "replication/restore/pause.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "replication/regions.h"
#include "replication/snapshot.h"

static const gint64 POLL_INTERVAL = 20 * G_TIME_SPAN_MILLISECOND;

/* HBase 1 keeps no state in hbase:meta. */
static bool is_open(const json_t *region)
{
    const char *state = json_text(region, "state");
    return text_equal(state, "OPEN") || (text_equal(state, "") && json_text(region, "server"));
}

/* A replica that was never opened has no state. */
static bool is_closed(const json_t *region)
{
    const char *state = json_text(region, "state");
    return text_equal(state, "CLOSED") || text_equal(state, "OFFLINE") || text_equal(state, "");
}

static json_t *choose(const json_t *regions, const json_t *only)
{
    json_auto_t *chosen = regions_select(regions, only);
    return regions_with_replicas(chosen);
}

typedef struct {
    const char *word;
    bool (*has_arrived)(const json_t *region);
    bool (*can_start)(const json_t *region); /* NULL to only watch */
    AdminOperation operation;
} Goal;

static json_t *find_idle(const Goal *goal, const json_t *regions, const json_t *moving, const json_t *locked)
{
    json_t *names = json_array();
    json_each (region, regions) {
        if (goal->can_start && goal->can_start(region) && !json_object_get(moving, json_text(region, "name")) &&
            !json_object_get(locked, json_text(region, "encoded")))
            json_array_append(names, json_object_get(region, "encoded"));
    }
    return names;
}

/* The master refuses a region in transition, so those are asked for again later. A parent in the middle of its split
 * or merge is closed and in no transition, and the master would open it beside its children. Only its lock tells. */
static bool ask_for(const Pause *pause, const Goal *goal, const json_t *regions, const json_t *moving, GError **error)
{
    json_auto_t *candidates = find_idle(goal, regions, moving, NULL);
    bool opens = goal->operation == ADMIN_OPEN_REGIONS && json_array_size(candidates) > 0;
    json_auto_t *locks = opens ? admin_call(pause->cluster, ADMIN_LIST_LOCKS, NULL, error) : NULL;
    json_auto_t *names = find_idle(goal, regions, moving, json_object_get(locks, "regions"));
    return !*error && (json_array_size(names) == 0 ||
                       admin_do(pause->cluster, goal->operation, json_pack("{sO}", "regions", names), error));
}

static const json_t *find_straggler(const Goal *goal, const json_t *regions)
{
    json_each (region, regions) {
        if (!goal->has_arrived(region))
            return region;
    }
    return NULL;
}

/* Meta's states are the judge, and never the master's answers. One look, and a request if `may_ask`. */
static bool step_towards(const Pause *pause, const Goal *goal, const json_t *only, bool may_ask, json_t **straggler,
                         GError **error)
{
    /* Asked first: a region that was at rest then, and has arrived now, has nothing pending. */
    json_auto_t *moving = may_ask ? regions_in_transition(pause->cluster, pause->table, error) : NULL;
    json_auto_t *all = *error ? NULL : regions_list(pause->cluster, pause->table, error);
    if (!all)
        return false;
    json_auto_t *regions = choose(all, only);
    const json_t *late = find_straggler(goal, regions);
    *straggler = json_incref(late ? (json_t *)late : json_object_iter_value(json_object_iter(moving)));
    return !may_ask || ask_for(pause, goal, regions, moving, error);
}

/* Each look scans the table's rows in hbase:meta, which the master needs for the very work that is waited for. So the
 * rest is no shorter than the last look took. */
static bool rest(gint64 began, gint64 looked, GError **error)
{
    gint64 now = g_get_monotonic_time();
    return interrupt_sleep(CLAMP(MAX((now - began) / 32, now - looked), POLL_INTERVAL, G_TIME_SPAN_SECOND), error);
}

static bool reach(const Pause *pause, const Goal *goal, const json_t *only, const Retry *deadline, GError **error)
{
    Retry since = retry_within(0);
    for (Retry next_request = since;;) {
        gint64 looked = g_get_monotonic_time();
        bool may_ask = retry_expired(&next_request);
        const char *state = may_ask ? admin_table_state(pause->cluster, pause->table, error) : "";
        if (text_equal(state, "DISABLED") || text_equal(state, "ABSENT"))
            return fail(error, ERROR_DISABLED, "Someone has disabled table %s.", pause->table);
        json_auto_t *straggler = NULL;
        if (!state || !step_towards(pause, goal, only, may_ask, &straggler, error))
            return false;
        if (!straggler && may_ask)
            return true;
        if (!straggler || may_ask)
            next_request = retry_within(straggler && !goal->has_arrived(straggler));
        if (straggler && retry_expired(deadline))
            return fail(error, ERROR_BUSY, "Region %s is %s, and not %s, after %" G_GINT64_FORMAT " s.",
                        json_text(straggler, "name"), json_text(straggler, "state"), goal->word,
                        (deadline->deadline - deadline->started) / G_TIME_SPAN_SECOND);
        if (straggler && !rest(since.started, looked, error))
            return false;
    }
}

static bool on_table(const Pause *pause, AdminOperation operation, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    return admin_do(pause->cluster, operation, json_pack("{ss}", "table", pause->table), error);
}

bool pause_close(const Pause *pause, const Retry *deadline, GError **error)
{
    static const Goal closed = {"closed", is_closed, is_open, ADMIN_CLOSE_REGIONS};
    return pause->online ? reach(pause, &closed, pause->only, deadline, error)
                         : on_table(pause, ADMIN_DISABLE_TABLE, error);
}

bool pause_open(const Pause *pause, GError **error)
{
    static const Goal open = {"open", is_open, is_closed, ADMIN_OPEN_REGIONS};
    Retry deadline = retry_within(cluster_patience(pause->cluster));
    if (pause->online)
        return reach(pause, &open, NULL, &deadline, error) || error_forgive(error, ERROR_DISABLED);
    const char *state = table_await_settled(pause->cluster, pause->table, cluster_patience(pause->cluster), error);
    return state && (!text_equal(state, "DISABLED") || on_table(pause, ADMIN_ENABLE_TABLE, error));
}

json_t *pause_await_serving(const Pause *pause, GError **error)
{
    static const Goal serving = {"serving", is_open};
    Retry deadline = retry_within(3L * config_timeout(cluster_settings(pause->cluster)));
    return reach(pause, &serving, NULL, &deadline, error) ? regions_list_with_loads(pause->cluster, pause->table, error)
                                                          : NULL;
}

char *pause_fingerprint(const Pause *pause, const json_t *regions)
{
    json_auto_t *chosen = choose(regions, pause->only);
    g_autoptr(GString) text = g_string_new(NULL);
    json_each (region, chosen) {
        if (!is_closed(region))
            return NULL;
        g_string_append_printf(text, "%s %" G_GINT64_FORMAT "\n", json_text(region, "encoded"),
                               json_int(region, "sequence"));
    }
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, text->str, -1);
}

static json_t *find_lock(const Pause *pause, gint64 nonce, bool keep, GError **error)
{
    json_t *lock = admin_call_new(pause->cluster, ADMIN_LOCK_TABLE,
                                  json_pack("{ss sI}", "table", pause->table, "nonce", (json_int_t)nonce), error);
    json_object_set_new(lock, "keep", json_boolean(keep));
    return lock;
}

bool pause_lock(const Pause *pause, gint64 nonce, const Retry *deadline, bool *held, GError **error)
{
    json_auto_t *lock = find_lock(pause, nonce, true, error);
    for (Retry since = retry_within(0); lock;) {
        json_auto_t *reply = admin_call(pause->cluster, ADMIN_RENEW_LOCK, lock, error);
        *held = json_flag(reply, "held");
        if (!reply || *held || !deadline)
            break;
        if (retry_expired(deadline))
            return fail(error, ERROR_BUSY, "The master is busy with %s, and has not given up its lock.", pause->table);
        if (!retry_pause(&since, error))
            break;
    }
    return !*error;
}

bool pause_unlock(const Pause *pause, gint64 nonce, GError **error)
{
    json_t *lock = find_lock(pause, nonce, false, error);
    return lock && admin_do(pause->cluster, ADMIN_RENEW_LOCK, lock, error);
}
