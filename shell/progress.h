/* A job's progress, on standard error. */
#pragma once

#include "replication/session.h"

typedef struct {
    gint64 started, last_logged; /* 0 while nothing is shown */
    bool is_drawn;
} ProgressDisplay;

/* Draws a bar on a terminal. Anywhere else, prints a plain line now and then. */
void progress_show(ProgressDisplay *display, const Progress *progress);
void progress_end(ProgressDisplay *display);

/* Bytes, files, rate and time left. */
char *progress_describe(const Progress *progress, gint64 elapsed_microseconds);
