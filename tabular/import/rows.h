/* An import's rows between the sort and the HFiles. */
#pragma once

#include "tabular/import/load.h"
#include "tabular/import/rejects.h"
#include "tabular/import/runs.h"

/* A sorted record's value is this, the row's text if it may yet be rejected, and its cells: see mapping.h. */
typedef struct {
    guint64 line, text_length;
} RowHeader;

/* What to do with rows that have one key and different cells. */
typedef enum { DUPLICATES_ARE_BAD, DUPLICATES_KEEP_FIRST, DUPLICATES_KEEP_LAST } Duplicates;

typedef struct {
    Load *load;
    const Runs *runs;
    Rejects *rejects;
    Duplicates duplicates;
    gint64 timestamp;
} SortedRows;

typedef struct {
    guint64 rows, cells;
    guint64 duplicates; /* the rows that were dropped for another with their key */
} RowCounts;

bool rows_stage(const SortedRows *sorted, RowCounts *counts, GError **error);
