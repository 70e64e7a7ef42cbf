/* Lines of a drawing with one region on each. */
#pragma once

#include "base/json.h"

enum { CHART_BAR_WIDTH = 16 };

/* The width of the column for the regions' "start". */
int chart_key_width(const json_t *regions);
/* With no region, the column's heading. */
void chart_append_key(GString *out, const json_t *region, int width);

/* The greatest number that the regions have under this key. */
double chart_most(const json_t *regions, const char *key);
/* Anything above 0 shows. */
void chart_append_bar(GString *out, double value, double most);
