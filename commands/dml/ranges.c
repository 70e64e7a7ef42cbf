#include "commands/dml/ranges.h"

#include "base/interrupt.h"
#include "base/parallel.h"
#include "commands/dml/query.h"
#include "commands/dml/spool.h"

/* How many ranges for each worker may be begun and not yet taken. That bounds the spools. */
enum { RANGES_AHEAD = 2 };

typedef struct {
    const RangeRun *run;
    const Config *config;
    json_t *edges; /* those within the scan */
    Range *ranges;
    size_t count;

    GMutex lock;
    GCond changed;
    size_t head, next; /* the range that is being taken, and the first that is not begun */
    int stop;
} Pool;

struct Range {
    Pool *pool;
    Spool spool;
    bool done;
    GError *error;
};

/* The head's lines are being taken, so its worker waits for that and needs no disk. */
void range_add_lines(Range *range, Bytes lines)
{
    Pool *pool = range->pool;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->lock);
    if (spool_is_full(&range->spool) && range != &pool->ranges[pool->head])
        spool_spill(&range->spool);
    while (spool_is_full(&range->spool) && !pool->stop)
        g_cond_wait(&pool->changed, &pool->lock);
    spool_add(&range->spool, lines);
    g_cond_broadcast(&pool->changed);
}

static json_t *input_of(const Pool *pool, size_t index)
{
    json_t *input = json_deep_copy(pool->run->input);
    if (index > 0)
        json_object_update_new(input,
                               json_pack("{ss sb}", "start", json_string_value(json_array_get(pool->edges, index - 1)),
                                         "skip_start", false));
    if (index + 1 < pool->count)
        json_object_update_new(
            input,
            json_pack("{ss sb}", "stop", json_string_value(json_array_get(pool->edges, index)), "include_stop", false));
    return input;
}

static void *run_worker(void *data)
{
    Pool *pool = data;
    const RangeRun *run = pool->run;
    interrupt_watch(&pool->stop);
    Cluster *clusters[G_N_ELEMENTS(run->clusters)] = {};
    for (size_t i = 0; i < G_N_ELEMENTS(clusters) && run->clusters[i]; i++)
        clusters[i] = cluster_new(pool->config, (json_t *)cluster_settings(run->clusters[i]));
    g_mutex_lock(&pool->lock);
    while (!pool->stop && pool->next < pool->count) {
        if (pool->next >= pool->head + RANGES_AHEAD * run->workers) {
            g_cond_wait(&pool->changed, &pool->lock);
            continue;
        }
        json_auto_t *input = input_of(pool, pool->next);
        Range *range = &pool->ranges[pool->next++];
        g_mutex_unlock(&pool->lock);
        run->work(run->context, clusters, input, range, &range->error);
        g_mutex_lock(&pool->lock);
        range->done = true;
        g_cond_broadcast(&pool->changed);
    }
    g_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < G_N_ELEMENTS(clusters); i++)
        g_clear_pointer(&clusters[i], cluster_free);
    return NULL;
}

/* NULL with no error means the end. An interrupt comes as the error of the head's worker, or of `take`. */
static GString *next_block(Pool *pool, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pool->lock);
    while (pool->head < pool->count) {
        Range *range = &pool->ranges[pool->head];
        if (spool_is_empty(&range->spool) && !range->done) {
            g_cond_wait(&pool->changed, &pool->lock);
            continue;
        }
        g_cond_broadcast(&pool->changed);
        if (!spool_is_empty(&range->spool))
            return spool_take(&range->spool, error);
        if (range->error) {
            g_propagate_error(error, g_steal_pointer(&range->error));
            break;
        }
        spool_clear(&range->spool);
        pool->head++;
    }
    return NULL;
}

static bool take_lines(const RangeRun *run, GString *block, GError **error)
{
    for (char *line = block->str, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        if (!run->take(run->context, line, error))
            return false;
    }
    return true;
}

static void take_all(Pool *pool, Console *console, GError **error)
{
    const RangeRun *run = pool->run;
    while (interrupt_check(error)) {
        g_autoptr(GString) block = next_block(pool, error);
        if (run->label)
            console->progress(console, &(Progress){run->label, .files_done = pool->head, pool->count, "regions"});
        if (!block ||
            !(run->take ? take_lines(run, block, error) : run->take_block(run->context, bytes_of_buffer(block), error)))
            break;
    }
    if (run->label)
        console->progress(console, NULL);
}

static json_t *list_edges(const RangeRun *run, GError **error)
{
    json_auto_t *result = admin_call_new(run->clusters[0], ADMIN_REGION_EDGES,
                                         json_pack("{ss}", "table", json_text(run->input, "table")), error);
    json_t *within = result ? json_array() : NULL;
    const json_t *stop = json_object_get(run->input, "stop");
    bool whole = json_flag(run->input, "reversed") || json_object_get(run->input, "limit");
    json_each (edge, whole ? NULL : json_object_get(result, "edges")) {
        if (query_compare_keys(edge, json_object_get(run->input, "start")) > 0 &&
            (json_string_length(stop) == 0 || query_compare_keys(edge, stop) < 0))
            json_array_append(within, edge);
    }
    return within;
}

bool ranges_run(const Session *session, const RangeRun *run, GError **error)
{
    json_auto_t *edges = list_edges(run, error);
    if (!edges)
        return false;
    size_t count = json_array_size(edges) + 1;
    g_autofree Range *ranges = g_new0(Range, count);
    Pool pool = {run, session->config, edges, ranges, count};
    g_mutex_init(&pool.lock);
    g_cond_init(&pool.changed);
    for (size_t i = 0; i < count; i++)
        ranges[i].pool = &pool;
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    while (threads->len < MIN(run->workers, count))
        g_ptr_array_add(threads, parallel_spawn(run_worker, &pool));

    take_all(&pool, session->console, error);

    g_mutex_lock(&pool.lock);
    g_atomic_int_set(&pool.stop, 1);
    g_cond_broadcast(&pool.changed);
    g_mutex_unlock(&pool.lock);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    for (size_t i = 0; i < count; i++) {
        spool_clear(&ranges[i].spool);
        g_clear_error(&ranges[i].error);
    }
    g_cond_clear(&pool.changed);
    g_mutex_clear(&pool.lock);
    return !*error;
}
