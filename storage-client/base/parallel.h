/* Runs numbered tasks on a few threads. */
#pragma once

#include "base/error.h"

typedef struct {
    size_t count;
    unsigned workers;
    bool (*task)(void *context, size_t index, GError **error);
    void (*tick)(void *context); /* optional; called on the caller's thread a few times a second */
    void *context;
    gint64 patience; /* if set, a task is repeated after a passing error, for this many seconds */
} Parallel;

/* Starts the tasks in order and waits for them. The first to fail interrupts the others, and gives the error.
 * If the caller has its shield up, so have the tasks. */
bool parallel_run(const Parallel *work, GError **error);

/* Starts a thread that leaves signals to the main thread. */
GThread *parallel_spawn(GThreadFunc function, void *data);
