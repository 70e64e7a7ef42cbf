/* Works through a scan's regions side by side, and hands on what each gives in the order of their keys. */
#pragma once

#include "commands/command.h"

enum { DEFAULT_RANGE_WORKERS = 8 };

// clang-format off
#define RANGE_WORKERS_OPTION \
    {"workers", PARAM_INT, "How many regions to read at once. The default is 8.", .min = 1, .max = 64}
// clang-format on

typedef struct Range Range;

typedef struct {
    /* The first holds the table whose regions give the ranges. The second may be NULL. */
    Cluster *clusters[2];
    /* For ADMIN_SCAN. A scan in reverse or with a limit is one range. */
    const json_t *input;
    unsigned workers;
    /* Runs on a thread, with connections of its own to the clusters, and the input narrowed to one range. */
    bool (*work)(void *context, Cluster *const *clusters, const json_t *input, Range *range, GError **error);
    /* Runs on the caller's thread for each line, less its end. To stop early, it returns false and sets no error. */
    bool (*take)(void *context, const char *line, GError **error);
    /* In place of `take`, for any bytes: what `work` handed on in one piece is never cut. */
    bool (*take_block)(void *context, Bytes block, GError **error);
    void *context;
    const char *label; /* if set, progress is shown */
} RangeRun;

bool ranges_run(const Session *session, const RangeRun *run, GError **error);

/* For `work`: hands on whole lines, or any bytes for `take_block`. It may wait for earlier ranges. */
void range_add_lines(Range *range, Bytes lines);
