#include "base/parallel.h"

#include "base/interrupt.h"
#include "base/retry.h"

#include <signal.h>

typedef struct {
    const Parallel *work;
    GMutex lock;
    GCond finished;
    size_t next;
    unsigned running;
    int stop;
    bool is_shielded;
    GError *error;
} Pool;

GThread *parallel_spawn(GThreadFunc function, void *data)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    GThread *thread = g_thread_new("hbsh", function, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return thread;
}

/* The wait starts at the first failure, and again after an attempt that ran well for a long time. */
static bool run_task(const Parallel *work, size_t index, GError **error)
{
    Retry retry = {};
    for (;;) {
        Retry attempt = retry_within(work->patience);
        if (work->task(work->context, index, error))
            return true;
        if (!retry.deadline || retry_expired(&attempt))
            retry = retry_within(work->patience);
        if (!retry_again(&retry, error))
            return false;
    }
}

static void *run_worker(void *data)
{
    Pool *pool = data;
    interrupt_watch(&pool->stop);
    if (pool->is_shielded)
        shield_raise();
    g_mutex_lock(&pool->lock);
    while (!pool->error && pool->next < pool->work->count) {
        size_t index = pool->next++;
        g_autoptr(GError) error = NULL;
        g_mutex_unlock(&pool->lock);
        bool done = interrupt_check(&error) && run_task(pool->work, index, &error);
        g_mutex_lock(&pool->lock);
        if (!done && !pool->error) {
            pool->error = g_steal_pointer(&error);
            g_atomic_int_set(&pool->stop, 1);
        }
    }
    pool->running--;
    g_cond_signal(&pool->finished);
    g_mutex_unlock(&pool->lock);
    return NULL;
}

bool parallel_run(const Parallel *work, GError **error)
{
    unsigned workers = (unsigned)MIN(work->workers, work->count);
    Pool pool = {.work = work, .running = workers, .is_shielded = shield_is_up()};
    g_mutex_init(&pool.lock);
    g_cond_init(&pool.finished);
    g_autofree GThread **threads = g_new(GThread *, workers);
    for (unsigned i = 0; i < workers; i++)
        threads[i] = parallel_spawn(run_worker, &pool);

    g_mutex_lock(&pool.lock);
    while (pool.running > 0) {
        gint64 next_tick = g_get_monotonic_time() + 200 * G_TIME_SPAN_MILLISECOND;
        if (!g_cond_wait_until(&pool.finished, &pool.lock, next_tick) && work->tick) {
            g_mutex_unlock(&pool.lock);
            work->tick(work->context);
            g_mutex_lock(&pool.lock);
        }
    }
    g_mutex_unlock(&pool.lock);

    for (unsigned i = 0; i < workers; i++)
        g_thread_join(threads[i]);
    g_cond_clear(&pool.finished);
    g_mutex_clear(&pool.lock);
    if (pool.error)
        g_propagate_error(error, pool.error);
    return !pool.error;
}
