/* One flag, raised by a signal or a cancelled job, that every wait looks at. */
#pragma once

#include "base/error.h"

/* Safe in a signal handler. */
void interrupt_raise(void);
void interrupt_clear(void);
bool interrupt_is_raised(void);

/* Fails with ERROR_INTERRUPTED if this thread should stop. */
bool interrupt_check(GError **error);

/* Makes this thread stop as well once *flag is set. The flag must outlive the thread. */
void interrupt_watch(const int *flag);

/* While `g_auto(Shield) shield = shield_raise();` is in scope, this thread is not interrupted. */
typedef int Shield;
Shield shield_raise(void);
bool shield_is_up(void);
void shield_lower(const Shield *shield);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shield, shield_lower)

/* The longest that any wait goes without looking at the flag. */
enum { INTERRUPT_POLL_MS = 100 };

bool interrupt_sleep(gint64 microseconds, GError **error);
