/* Waiting with back-off, within a deadline:
 *
 *     Retry retry = retry_within(seconds);
 *     while (!attempt(error))
 *         if (!retry_again(&retry, error))
 *             return false;
 */
#pragma once

#include "base/error.h"

typedef struct {
    gint64 started, deadline; /* monotonic microseconds */
} Retry;

Retry retry_within(gint64 seconds);
bool retry_expired(const Retry *retry);

/* If the error is a passing one and time remains, clears it, pauses and returns true. */
bool retry_again(const Retry *retry, GError **error);

/* Pauses between two polls, for a small share of the time waited so far. Fails only when interrupted. */
bool retry_pause(const Retry *retry, GError **error);
