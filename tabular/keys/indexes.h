/* Learns where a table's bytes lie from its regions' sizes and its HFiles' indexes, and reads no data block. */
#pragma once

#include "files/store.h"
#include "tabular/keys/sample.h"

typedef struct {
    const char *table;
    const json_t *regions; /* with their loads */
    gint64 wanted;         /* the sample is fine enough for this many regions */
    const json_t *files;   /* as regions_list_files gives them */
    FileStore *store;      /* the cluster's root */
} IndexSurvey;

/* The weights are bytes on disk. */
bool indexes_sample(const IndexSurvey *survey, KeySample *sample, GError **error);
