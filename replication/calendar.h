/* Windows of the day, and when a schedule is due. Times are seconds since 1970, and nothing here reads a clock. */
#pragma once

#include "base/error.h"

enum { DAY_SECONDS = 24 * 60 * 60, EVERY_WEEKDAY = 0x7F };

typedef struct {
    GTimeZone *zone;
    int from, to; /* seconds after midnight on the wall clock; equal for the whole day */
} Window;

/* Takes a name such as Europe/Berlin or an offset such as +02:00, or NULL for this machine's zone. */
GTimeZone *calendar_find_zone(const char *name, GError **error);

/* Takes HH:MM[:SS]-HH:MM[:SS], perhaps followed by a zone that overrides the other one. NULL is the whole day. */
bool window_parse(Window *window, const char *text, const char *zone, GError **error);
void window_clear(Window *window);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Window, window_clear)

/* A window opens once every day. If the clocks repeat an hour, it runs from the first start to the last end. If they
 * skip the whole of it, it opens after the jump, for its usual length. */
bool window_is_open(const Window *window, gint64 time);

typedef struct {
    Window window;
    gint64 every;      /* seconds */
    unsigned weekdays; /* on which the window may open; bit 0 is Monday */
} Schedule;

/* Takes names and ranges, as in "mon-fri, sun". */
bool schedule_parse_weekdays(const char *text, unsigned *weekdays, GError **error);

/* The first time, from `now` on, at which a run is due after one that began at `last`, or 0 for none. Whole days count
 * by the window's openings and shorter periods by the wall clock, so a late run delays no later one. */
gint64 schedule_next(const Schedule *schedule, gint64 last, gint64 now);
