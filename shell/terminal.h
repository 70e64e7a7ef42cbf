/* Notices, questions and progress, on standard error. */
#pragma once

#include "replication/session.h"

/* Prints a line, with control characters made harmless: the text may come from a server. */
void terminal_say(const char *prefix, const char *text);

/* Returns the answer, or NULL if there is no terminal. */
char *terminal_ask(const char *question);
/* A line from the terminal. It is empty after Ctrl-C or Ctrl-D. */
char *terminal_read_answer(void);

typedef struct {
    gint64 started, last_logged; /* 0 while nothing is shown */
    bool is_drawn;
} ProgressDisplay;

/* Draws a bar on a terminal. Anywhere else, prints a plain line now and then. */
void terminal_show_progress(ProgressDisplay *display, const Progress *progress);
void terminal_end_progress(ProgressDisplay *display);

/* Bytes, files, rate and time left. */
char *terminal_describe_progress(const Progress *progress, gint64 elapsed_microseconds);
