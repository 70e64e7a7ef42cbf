#include "base/interrupt.h"

#include <stdatomic.h>

static atomic_bool raised;
static thread_local int shields;
static thread_local const int *watched;

void interrupt_raise(void)
{
    raised = true;
}

void interrupt_clear(void)
{
    raised = false;
}

bool interrupt_is_raised(void)
{
    return raised;
}

bool interrupt_check(GError **error)
{
    if (shields == 0 && (raised || (watched && g_atomic_int_get(watched))))
        return fail(error, ERROR_INTERRUPTED, "Interrupted.");
    return true;
}

void interrupt_watch(const int *flag)
{
    watched = flag;
}

Shield shield_raise(void)
{
    return shields++;
}

bool shield_is_up(void)
{
    return shields > 0;
}

void shield_lower(const Shield *shield)
{
    shields = *shield;
}

bool interrupt_sleep(gint64 microseconds, GError **error)
{
    gint64 end = g_get_monotonic_time() + microseconds;
    for (gint64 left = microseconds; left > 0; left = end - g_get_monotonic_time()) {
        if (!interrupt_check(error))
            return false;
        g_usleep((gulong)MIN(left, INTERRUPT_POLL_MS * G_TIME_SPAN_MILLISECOND));
    }
    return interrupt_check(error);
}
