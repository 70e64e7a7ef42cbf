/* Compares one range of keys in two tables, by a digest of each row. */
#pragma once

#include "commands/dml/ranges.h"

typedef enum {
    VERDICT_SAME,
    VERDICT_CAUGHT_UP, /* it differed, but not at the second look */
    VERDICT_CHANGING,  /* it differed both times, but was written or deleted meanwhile */
    VERDICT_ONLY_HERE,
    VERDICT_ONLY_THERE,
    VERDICT_DIFFERENT,
    VERDICT_COUNT,
} Verdict;

typedef struct {
    const char *other_table;
    gint64 started; /* in milliseconds, as a cell's timestamp */
    gint64 settle;  /* the least microseconds between the two looks at a row */
} Comparison;

/* The `work` of a RangeRun whose context begins with a Comparison. Each line is a digit for the verdict, and then the
 * row's key, or for VERDICT_SAME a number of rows. */
bool compare_range(void *comparison, Cluster *const *clusters, const json_t *input, Range *range, GError **error);
