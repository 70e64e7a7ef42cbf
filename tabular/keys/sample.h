/* A bounded sample of row keys, and the split keys that cut it evenly. */
#pragma once

#include "tabular/keys/prefix.h"

typedef struct {
    Bytes key;
    double weight; /* how much of the data lies from here to the next key */
    gint64 line;   /* where it came from a file */
} SampledKey;

typedef struct {
    GArray *keys; /* of SampledKey, which own their bytes */
    guint64 offered;
    GRand *chance;
} KeySample;

KeySample sample_new(void);
void sample_clear(KeySample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KeySample, sample_clear)

static inline SampledKey *sample_at(const KeySample *sample, size_t index)
{
    return &g_array_index(sample->keys, SampledKey, index);
}

void sample_add(KeySample *sample, Bytes key, double weight, gint64 line);
/* Keeps the beginnings of a million keys at most, each as likely as any other. The same input gives the same choice. */
void sample_offer(KeySample *sample, Bytes key);
/* Equal keys stay in their order. */
void sample_sort(KeySample *sample);

/* Split keys, as in hbase/splits.h, for a sorted sample. There are fewer if it has too few different keys. Each is one
 * of the sample's, or with `shorten`, as little of it as parts it from the one before. */
json_t *sample_splits(const KeySample *sample, gint64 regions, bool shorten);
/* The same for a sample of rows, but between the values of their prefix where that is about as even. */
json_t *sample_splits_of_rows(const KeySample *sample, KeyPrefix prefix, gint64 regions);
/* For each key of a sorted sample, the index of its region. The caller frees the array. */
guint32 *sample_place(const KeySample *sample, const json_t *splits);
