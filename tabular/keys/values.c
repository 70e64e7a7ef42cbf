#include "tabular/keys/values.h"

#include <stdckdint.h>
#include <string.h>

/* GLib counts days from the year 1. */
enum { DAY_OF_EPOCH = 719163 };

static bool take(Bytes *rest, const char *text)
{
    size_t length = strlen(text);
    if (rest->len < length || memcmp(rest->data, text, length) != 0)
        return false;
    *rest = (Bytes){rest->len - length, rest->data + length};
    return true;
}

static bool take_digits(Bytes *rest, size_t count, int max, int *number)
{
    int value = 0;
    for (size_t i = 0; i < count; i++) {
        if (i >= rest->len || !g_ascii_isdigit(rest->data[i]))
            return false;
        value = value * 10 + rest->data[i] - '0';
    }
    *rest = (Bytes){rest->len - count, rest->data + count};
    *number = value;
    return value <= max;
}

bool value_to_long(Bytes text, gint64 *number)
{
    int sign = take(&text, "-") ? -1 : 1;
    if (sign > 0)
        take(&text, "+");
    *number = 0;
    do {
        int digit;
        if (!take_digits(&text, 1, 9, &digit) || ckd_mul(number, *number, 10) || ckd_add(number, *number, sign * digit))
            return false;
    } while (text.len > 0);
    return true;
}

static bool take_date(Bytes *rest, gint64 *days)
{
    int year, month, day;
    const char *mark = rest->len > 4 && rest->data[4] == '/' ? "/" : "-";
    if (!take_digits(rest, 4, 9999, &year) || !take(rest, mark) || !take_digits(rest, 2, 12, &month) ||
        !take(rest, mark) || !take_digits(rest, 2, 31, &day) ||
        !g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year))
        return false;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
    *days = (gint64)g_date_get_julian(&date) - DAY_OF_EPOCH;
    return true;
}

static bool take_clock(Bytes *rest, int *milliseconds)
{
    int hour, minute, second = 0;
    if (!take_digits(rest, 2, 23, &hour) || !take(rest, ":") || !take_digits(rest, 2, 59, &minute) ||
        (take(rest, ":") && !take_digits(rest, 2, 59, &second)))
        return false;
    *milliseconds = ((hour * 60 + minute) * 60 + second) * 1000;
    bool has_fraction = take(rest, ".");
    for (int scale = 100, digit; has_fraction && take_digits(rest, 1, 9, &digit); scale /= 10)
        *milliseconds += digit * scale;
    return true;
}

static bool take_zone(Bytes *rest, int *minutes)
{
    take(rest, " ");
    if (rest->len == 0 || take(rest, "Z") || take(rest, "UTC"))
        return true;
    int sign = take(rest, "-") ? -1 : 1;
    int hour, minute = 0;
    if ((sign > 0 && !take(rest, "+")) || !take_digits(rest, 2, 18, &hour) ||
        ((take(rest, ":") || rest->len > 0) && !take_digits(rest, 2, 59, &minute)))
        return false;
    *minutes = sign * (hour * 60 + minute);
    return true;
}

bool value_to_time(Bytes text, gint64 *milliseconds)
{
    gint64 days;
    int clock = 0, offset = 0;
    if (!take_date(&text, &days) ||
        ((take(&text, " ") || take(&text, "T")) && !(take_clock(&text, &clock) && take_zone(&text, &offset))))
        return false;
    *milliseconds = (days * 24 * 60 - offset) * 60 * 1000 + clock;
    return text.len == 0;
}
