#include "commands/units.h"

#include <errno.h>
#include <stdckdint.h>
#include <string.h>
#include <time.h>

typedef struct {
    const char *name; /* any prefix of it will do */
    gint64 size;
} Unit;

static const Unit durations[] = {{"DAYS", 86400}, {"HOURS", 3600}, {"MINUTES", 60}, {"SECONDS", 1}, {}};
static const Unit sizes[] = {{"TB", 1L << 40}, {"TIB", 1L << 40}, {"GB", 1 << 30},  {"GIB", 1 << 30}, {"MB", 1 << 20},
                             {"MIB", 1 << 20}, {"KB", 1 << 10},   {"KIB", 1 << 10}, {"BYTES", 1},     {}};

/* Adds up numbers with units, until the text ends or has a bracket. */
static bool parse_sum(const char **text, const Unit *units, gint64 *sum)
{
    const char *at = *text + strspn(*text, " ");
    *sum = 0;
    int terms = 0;
    for (; g_ascii_isdigit(*at); terms++) {
        errno = 0;
        gint64 term = g_ascii_strtoll(at, (char **)&at, 10);
        at += strspn(at, " ");
        size_t length = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z);
        const Unit *unit = units;
        while (unit->name && g_ascii_strncasecmp(unit->name, at, length) != 0)
            unit++;
        bool bare = length == 0;
        if (errno || !unit->name || (bare && (terms > 0 || g_ascii_isdigit(*at))) ||
            ckd_mul(&term, term, bare ? 1 : unit->size) || ckd_add(sum, *sum, term))
            return false;
        at += length + strspn(at + length, " ");
    }
    *text = at;
    return terms > 0;
}

static bool parse(const char *text, const Unit *units, gint64 *value)
{
    if (!parse_sum(&text, units, value))
        return false;
    if (*text != '(')
        return !*text;
    text++;
    gint64 again;
    return parse_sum(&text, units, &again) && again == *value && strcmp(text, ")") == 0;
}

bool units_parse_duration(const char *text, gint64 *seconds)
{
    *seconds = UNITS_FOREVER;
    return g_ascii_strcasecmp(text, "FOREVER") == 0 || parse(text, durations, seconds);
}

bool units_parse_size(const char *text, gint64 *bytes)
{
    return parse(text, sizes, bytes);
}

void units_append_duration(GString *out, gint64 seconds)
{
    if (seconds == UNITS_FOREVER) {
        g_string_append(out, "FOREVER");
        return;
    }
    g_string_append_printf(out, "%" G_GINT64_FORMAT " SECOND%s", seconds, seconds == 1 ? "" : "S");
    if (seconds < 60)
        return;
    const char *before = " (";
    gint64 left = seconds;
    for (const Unit *unit = durations; unit->name; left %= unit->size, unit++) {
        /* HBase chooses "SECOND" or "SECONDS" by the number of minutes. */
        bool singular = (unit->size == 1 ? seconds / 60 % 60 : left / unit->size) == 1;
        if (left < unit->size)
            continue;
        g_string_append_printf(out, "%s%" G_GINT64_FORMAT " %.*s", before, left / unit->size,
                               (int)strlen(unit->name) - singular, unit->name);
        before = " ";
    }
    g_string_append_c(out, ')');
}

static struct tm local_time(gint64 milliseconds)
{
    struct tm parts = {};
    localtime_r(&(time_t){milliseconds / 1000}, &parts);
    return parts;
}

void units_append_time(GString *out, gint64 milliseconds)
{
    char text[64];
    struct tm parts = local_time(milliseconds);
    g_string_append_len(out, text, (gssize)strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S %z", &parts));
}

/* A scan prints a time for every cell, and printf would be the dearest part of that. */
static void append_padded(GString *out, const char *before, int number, size_t width)
{
    char digits[16];
    size_t at = sizeof digits;
    for (unsigned left = (unsigned)ABS(number); left > 0 || sizeof digits - at < width; left /= 10)
        digits[--at] = (char)('0' + left % 10);
    if (*before)
        g_string_append_c(out, *before);
    while (at < sizeof digits)
        g_string_append_c(out, digits[at++]);
}

void units_append_timestamp(GString *out, gint64 milliseconds)
{
    struct tm parts = local_time(milliseconds);
    int year = parts.tm_year + 1900;
    int fraction = (int)(milliseconds % 1000);
    append_padded(out, year > 9999 ? "+" : &"-"[year >= 0], year, 4);
    append_padded(out, "-", parts.tm_mon + 1, 2);
    append_padded(out, "-", parts.tm_mday, 2);
    append_padded(out, "T", parts.tm_hour, 2);
    append_padded(out, ":", parts.tm_min, 2);
    if (parts.tm_sec || fraction)
        append_padded(out, ":", parts.tm_sec, 2);
    if (fraction)
        append_padded(out, ".", fraction, 3);
}

char *units_text_of_real(double number, bool plain)
{
    for (int decimals = 1;; decimals++) {
        g_autofree char *text = g_strdup_printf(plain ? "%.*f" : "%.*e", decimals, number);
        if (g_ascii_strtod(text, NULL) == number)
            return g_steal_pointer(&text);
    }
}
