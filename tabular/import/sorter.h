/* Sorts as many records as fit its memory, and writes them as a run. Equal keys keep their order. */
#pragma once

#include "tabular/import/runs.h"

typedef struct Sorter Sorter;

/* The runs must outlive the sorter. */
Sorter *sorter_new(Runs *runs, size_t memory, GError **error);
void sorter_free(Sorter *sorter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sorter, sorter_free)

/* A record must be smaller than half the memory. */
bool sorter_add(Sorter *sorter, const SortRecord *record, GError **error);
/* Writes out what it holds. */
bool sorter_flush(Sorter *sorter, GError **error);
