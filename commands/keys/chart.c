#include "commands/keys/chart.h"

#include <math.h>
#include <string.h>

#define HEADING "START KEY"

enum { WIDEST_KEY = 24 };

int chart_key_width(const json_t *regions)
{
    size_t width = strlen(HEADING);
    json_each (region, regions)
        width = MAX(width, strlen(json_text(region, "start")));
    return (int)MIN(width, WIDEST_KEY);
}

/* Neighbouring keys differ at their ends. */
void chart_append_key(GString *out, const json_t *region, int width)
{
    const char *key = region ? json_text(region, "start") : HEADING;
    int excess = (int)strlen(key) - width;
    if (excess > 0)
        g_string_append_printf(out, "%.*s~%s", width / 2, key, key + excess + width / 2 + 1);
    else
        g_string_append_printf(out, "%-*s", width, *key ? key : "(first)");
}

double chart_most(const json_t *regions, const char *key)
{
    double most = 0;
    json_each (region, regions)
        most = MAX(most, json_number_value(json_object_get(region, key)));
    return most;
}

void chart_append_bar(GString *out, double value, double most)
{
    int length = value > 0 ? (int)MAX(round(value / most * CHART_BAR_WIDTH), 1) : 0;
    for (int i = 0; i < CHART_BAR_WIDTH; i++)
        g_string_append_c(out, i < length ? '#' : ' ');
}
