#include "tabular/keys/trial.h"

enum { MOST_STRETCHES = 32, FEWEST_ROWS_IN_STRETCH = 8 };

static int compare_lines(const void *a, const void *b, void *sample)
{
    gint64 first = sample_at(sample, *(const guint32 *)a)->line;
    gint64 second = sample_at(sample, *(const guint32 *)b)->line;
    return (first > second) - (first < second);
}

static double pairs(double rows)
{
    return rows * (rows - 1);
}

/* The chance that two rows meet in a region is one over the number in use. Unlike the busiest region's share, that
 * does not grow as the rows get fewer. */
static json_t *regions_in_use(double meeting_pairs, double all_pairs, size_t regions)
{
    return json_real(meeting_pairs > 0 ? MIN(all_pairs / meeting_pairs, (double)regions) : (double)regions);
}

json_t *spread_measure(const KeySample *sample, const json_t *splits)
{
    size_t rows = sample->keys->len, regions = json_array_size(splits) + 1;
    size_t stretches = CLAMP(rows / FEWEST_ROWS_IN_STRETCH, 1, MOST_STRETCHES);
    g_autofree guint32 *places = sample_place(sample, splits);
    g_autofree guint32 *arrivals = g_new(guint32, rows);
    for (guint32 i = 0; i < rows; i++)
        arrivals[i] = i;
    g_qsort_with_data(arrivals, (int)rows, sizeof *arrivals, compare_lines, (void *)sample);
    g_autofree guint32 *counts = g_new0(guint32, regions * stretches);
    size_t lengths[MOST_STRETCHES] = {};
    for (size_t i = 0; i < rows; i++) {
        counts[places[arrivals[i]] * stretches + i * stretches / rows]++;
        lengths[i * stretches / rows]++;
    }

    double meeting = 0, meeting_at_once = 0, at_once = 0;
    json_t *list = json_array();
    for (size_t region = 0; region < regions; region++) {
        json_t *arrival = json_array();
        json_int_t total = 0;
        for (size_t i = region * stretches; i < (region + 1) * stretches; i++) {
            json_array_append_new(arrival, json_integer(counts[i]));
            meeting_at_once += pairs(counts[i]);
            total += counts[i];
        }
        meeting += pairs((double)total);
        const char *start = region ? json_string_value(json_array_get(splits, region - 1)) : "";
        json_array_append_new(list, json_pack("{ss sI so}", "start", start, "rows", total, "arrival", arrival));
    }
    for (size_t i = 0; i < stretches; i++)
        at_once += pairs((double)lengths[i]);
    return json_pack("{so so so}", "regions", list, "regions_in_use",
                     regions_in_use(meeting, pairs((double)rows), regions), "regions_at_once",
                     regions_in_use(meeting_at_once, at_once, regions));
}
