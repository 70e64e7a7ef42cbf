/* Sorted runs of records in a nameless temporary file, and their merging. Bounds cut each run into the same parts,
 * so that threads can merge one part each. */
#pragma once

#include "base/bytes.h"

typedef struct {
    Bytes key, value;
} SortRecord;

/* A record is stored as this, and then its key and its value. */
typedef struct {
    guint32 key_length, value_length;
} SortHeader;

SortRecord sort_record_at(guint8 *stored);
/* Gives the end of what it stored. */
guint8 *sort_record_store(guint8 *to, const SortRecord *record);

typedef struct Runs Runs;
typedef struct Merge Merge;

/* What a merge reads of each run at once, unless a record is larger. */
enum { RUN_BUFFER_SIZE = 64 << 10 };

/* The bounds are GString items in order, each the first key of a part but the first. */
Runs *runs_new(const char *directory, GPtrArray *bounds, GError **error);
void runs_free(Runs *runs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runs, runs_free)

/* A run takes its records in order. */
bool runs_add(Runs *runs, const SortRecord *record, GError **error);
bool runs_end_run(Runs *runs, GError **error);
/* Merges neighbouring runs, at most `most` at once, until there are no more than that. It must be at least 2. */
bool runs_reduce(Runs *runs, size_t most, GError **error);

size_t runs_count_parts(const Runs *runs);
/* Equal keys come in the order in which they were added. */
Merge *merge_open(const Runs *runs, size_t part, GError **error);
/* The record lasts until the next call. Returns false with no error at the end. */
bool merge_next(Merge *merge, SortRecord *record, GError **error);
void merge_close(Merge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merge, merge_close)
