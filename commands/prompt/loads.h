/* The figures that `top` shows: samples of every region's load, and the rates between two of them. */
#pragma once

#include "commands/command.h"

typedef enum { FIGURE_TEXT, FIGURE_COUNT, FIGURE_RATE, FIGURE_MEGABYTES, FIGURE_FRACTION } FigureKind;

typedef struct {
    const char *key; /* in a row, and for SORT */
    const char *heading;
    FigureKind kind;
    bool worst_is_least; /* so it sorts upward */
} Figure;

extern const Figure loads_figures[]; /* ends in {} */
#define LOADS_FIGURE_KEYS "name|requests|reads|writes|size_mb|memstore_mb|files|locality|compacting|regions|server"

/* {"time_us", "servers": {server: {region: load}}} */
json_t *loads_sample(Cluster *cluster, GError **error);

typedef struct {
    const char *mode; /* servers, tables or regions */
    const Figure *sort;
    bool reverse;
    const GRegex *tables; /* optional: only these count */
} LoadsView;

const Figure *loads_find_figure(const char *key);
/* Whether the rows of this mode have the figure. */
bool loads_has_figure(const char *mode, const Figure *figure);

/* {"mode", "sort", "total": row, "rows": [row...]}. With no earlier sample, the rates are null. */
json_t *loads_frame(const json_t *earlier, const json_t *sample, const LoadsView *view);

/* A line of totals, a line of headings, and a line for each row. Names are cut to fit a width other than 0. */
void loads_render(GString *out, const json_t *frame, size_t width);
