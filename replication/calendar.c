#include "replication/calendar.h"

#include <string.h>

GTimeZone *calendar_find_zone(const char *name, GError **error)
{
    if (!name)
        return g_time_zone_new_local();
    /* GLib would take a mistyped name for a POSIX rule, and a path for a zone file. */
    bool is_plain = g_regex_match_simple("^([+-]\\d\\d:?\\d\\d|[A-Za-z_]+|[A-Za-z_]+(/[\\w+-]+)+)$", name, 0, 0);
    GTimeZone *zone = is_plain ? g_time_zone_new_identifier(name) : NULL;
    return zone ? zone
                : fail_null(error, ERROR_USAGE, "'%.100s' is not a time zone, such as Europe/Berlin, UTC or +02:00.",
                            name);
}

static int seconds_at(const GMatchInfo *match, int first)
{
    int seconds = 0;
    for (int i = first; i < first + 3; i++) {
        g_autofree char *digits = g_match_info_fetch(match, i);
        seconds = seconds * 60 + (digits ? (int)g_ascii_strtoll(digits, NULL, 10) : 0);
    }
    return seconds;
}

bool window_parse(Window *window, const char *text, const char *zone, GError **error)
{
#define CLOCK "(\\d?\\d):([0-5]\\d)(?::([0-5]\\d))?"
    g_autoptr(GRegex) form = g_regex_new("^\\s*" CLOCK "\\s*[-\\x{2013}]\\s*" CLOCK "(?:\\s+(\\S+))?\\s*$", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    *window = (Window){};
    if (text && g_regex_match(form, text, 0, &match))
        *window = (Window){NULL, seconds_at(match, 1), seconds_at(match, 4)};
    if (text && (window->from == window->to || window->from >= DAY_SECONDS || window->to > DAY_SECONDS))
        return fail(error, ERROR_USAGE, "'%.100s' is not a window, such as 01:00-05:00 or 22:30-04:00 Europe/Berlin.",
                    text);
    window->to %= DAY_SECONDS;
    g_autofree char *own = text ? g_match_info_fetch(match, 7) : NULL;
    window->zone = calendar_find_zone(own && *own ? own : zone, error);
    return window->zone != NULL;
}

void window_clear(Window *window)
{
    g_clear_pointer(&window->zone, g_time_zone_unref);
}

static gint64 offset_at(GTimeZone *zone, gint64 time)
{
    return g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, time));
}

/* Counted from 1970, on the wall clock. */
static gint64 day_at(const Window *window, gint64 time)
{
    return (time + offset_at(window->zone, time)) / DAY_SECONDS;
}

/* A wall-clock time that is skipped stands for the moment of the jump. */
static gint64 instant(GTimeZone *zone, gint64 wall, GTimeType type)
{
    int interval = g_time_zone_adjust_time(zone, type, &wall);
    return wall - g_time_zone_get_offset(zone, interval);
}

typedef struct {
    gint64 start, end;
} Opening;

static Opening opening_on(const Window *window, gint64 day)
{
    gint64 length = window->to - window->from + (window->to <= window->from ? DAY_SECONDS : 0);
    gint64 from = day * DAY_SECONDS + window->from;
    GTimeZone *zone = window->zone;
    Opening opening = {
        MIN(instant(zone, from, G_TIME_TYPE_DAYLIGHT), instant(zone, from, G_TIME_TYPE_STANDARD)),
        MAX(instant(zone, from + length, G_TIME_TYPE_DAYLIGHT), instant(zone, from + length, G_TIME_TYPE_STANDARD))};
    opening.end = opening.end > opening.start ? opening.end : opening.start + length;
    return opening;
}

/* The day of the latest opening that is not after the time. */
static gint64 opening_day(const Window *window, gint64 time)
{
    gint64 day = day_at(window, time) + 1;
    while (opening_on(window, day).start > time)
        day--;
    return day;
}

bool window_is_open(const Window *window, gint64 time)
{
    return time < opening_on(window, opening_day(window, time)).end;
}

static int find_weekday(char *text)
{
    static const char *const names[] = {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
    size_t length = strlen(g_strstrip(text));
    for (int i = 0; length >= 3 && i < (int)G_N_ELEMENTS(names); i++) {
        if (g_ascii_strncasecmp(names[i], text, length) == 0)
            return i;
    }
    return -1;
}

bool schedule_parse_weekdays(const char *text, unsigned *weekdays, GError **error)
{
    g_auto(GStrv) items = g_regex_split_simple("\\s*[,;]\\s*|(?<=\\w)\\s+(?=\\w)", text, 0, 0);
    *weekdays = 0;
    for (char **item = items; *item; item++) {
        g_auto(GStrv) ends = g_strsplit(*item, "-", 2);
        if (!ends[0])
            continue;
        int day = find_weekday(ends[0]);
        int last = ends[1] ? find_weekday(ends[1]) : day;
        if (day < 0 || last < 0)
            return fail(error, ERROR_USAGE, "'%.100s' is not a weekday or a range, such as sun or mon-fri.", *item);
        for (*weekdays |= 1U << last; day != last; day = (day + 1) % 7)
            *weekdays |= 1U << day;
    }
    return *weekdays || fail(error, ERROR_USAGE, "it names no weekday.");
}

gint64 schedule_next(const Schedule *schedule, gint64 last, gint64 now)
{
    enum { THURSDAY = 3 }; /* the first day of 1970 */
    const Window *window = &schedule->window;
    gint64 day = opening_day(window, now);
    gint64 earliest = now;
    /* Another host's clock may be ahead. */
    last = MIN(last, now);
    if (last && schedule->every % DAY_SECONDS == 0) {
        day = MAX(day, opening_day(window, last) + schedule->every / DAY_SECONDS);
    } else if (last) {
        earliest = MAX(now, last + schedule->every - (last + offset_at(window->zone, last)) % schedule->every);
        day = opening_day(window, earliest);
    }
    for (;; day++) {
        Opening opening = opening_on(window, day);
        if (schedule->weekdays >> (day + THURSDAY) % 7 & 1 && earliest < opening.end)
            return MAX(earliest, opening.start);
    }
}
