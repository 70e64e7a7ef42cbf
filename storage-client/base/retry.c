#include "base/retry.h"

#include "base/interrupt.h"

Retry retry_within(gint64 seconds)
{
    gint64 now = g_get_monotonic_time();
    return (Retry){now, now + seconds * G_TIME_SPAN_SECOND};
}

bool retry_expired(const Retry *retry)
{
    return g_get_monotonic_time() >= retry->deadline;
}

static bool pause_for_share(const Retry *retry, gint64 divisor, gint64 least, GError **error)
{
    gint64 share = (g_get_monotonic_time() - retry->started) / divisor;
    return interrupt_sleep(CLAMP(share, least, G_TIME_SPAN_SECOND), error);
}

bool retry_again(const Retry *retry, GError **error)
{
    if (!error_traits(*error)->passing || retry_expired(retry))
        return false;
    g_clear_error(error);
    return pause_for_share(retry, 3, 10 * G_TIME_SPAN_MILLISECOND, error);
}

bool retry_pause(const Retry *retry, GError **error)
{
    return pause_for_share(retry, 16, G_TIME_SPAN_MILLISECOND, error);
}
