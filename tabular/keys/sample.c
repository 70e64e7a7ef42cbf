#include "tabular/keys/sample.h"

#include "base/wire.h"

#include <math.h>

enum { MOST_OFFERED_KEYS = 1000000, LONGEST_OFFERED_KEY = 256 };

static void clear_key(void *key)
{
    g_free(((SampledKey *)key)->key.data);
}

KeySample sample_new(void)
{
    KeySample sample = {g_array_new(FALSE, FALSE, sizeof(SampledKey)), 0, g_rand_new_with_seed(0)};
    g_array_set_clear_func(sample.keys, clear_key);
    return sample;
}

void sample_clear(KeySample *sample)
{
    g_array_unref(sample->keys);
    g_rand_free(sample->chance);
}

void sample_add(KeySample *sample, Bytes key, double weight, gint64 line)
{
    g_array_append_vals(sample->keys, &(SampledKey){wire_own_bytes(key), weight, line}, 1);
}

void sample_offer(KeySample *sample, Bytes key)
{
    if (++sample->offered > MOST_OFFERED_KEYS) {
        double place = g_rand_double(sample->chance) * (double)sample->offered;
        if (place >= MOST_OFFERED_KEYS)
            return;
        g_array_remove_index_fast(sample->keys, (guint)place);
    }
    sample_add(sample, (Bytes){MIN(key.len, LONGEST_OFFERED_KEY), key.data}, 1, 0);
}

static int compare_keys(const void *a, const void *b)
{
    return bytes_compare(((const SampledKey *)a)->key, ((const SampledKey *)b)->key);
}

/* GLib's sort is stable. */
void sample_sort(KeySample *sample)
{
    g_array_sort(sample->keys, compare_keys);
}

/* Where the run of equal keys that begins here ends. Adds up its weight. */
static size_t skip_run(const KeySample *sample, size_t start, double *weight)
{
    size_t end = start;
    while (end < sample->keys->len && compare_keys(sample_at(sample, start), sample_at(sample, end)) == 0)
        *weight += sample_at(sample, end++)->weight;
    return end;
}

static Bytes shortest_above(Bytes below, Bytes key)
{
    size_t shared = 0;
    while (shared < below.len && below.data[shared] == key.data[shared])
        shared++;
    return (Bytes){shared + 1, key.data};
}

/* Each region aims at an equal part of what is left, so that one heavy key does not starve those after it. */
json_t *sample_splits(const KeySample *sample, gint64 regions, bool shorten)
{
    double left = 0, held = 0;
    gint64 runs = 0;
    for (size_t i = 0; i < sample->keys->len; runs++)
        i = skip_run(sample, i, &left);
    json_t *splits = json_array();
    for (size_t i = 0, next; i < sample->keys->len && regions > 1; i = next, runs--) {
        double weight = 0;
        next = skip_run(sample, i, &weight);
        if (i > 0 && (held + weight / 2 > left / (double)regions || runs < regions)) {
            Bytes key = sample_at(sample, i)->key;
            json_array_append_new(splits,
                                  json_escaped(shorten ? shortest_above(sample_at(sample, i - 1)->key, key) : key));
            left -= held;
            held = 0;
            regions--;
        }
        held += weight;
    }
    return splits;
}

guint32 *sample_place(const KeySample *sample, const json_t *splits)
{
    guint32 *places = g_new(guint32, sample->keys->len);
    for (guint32 i = 0, region = 0; i < sample->keys->len; region++) {
        g_autoptr(GString) end = json_unescaped(json_array_get(splits, region));
        while (i < sample->keys->len &&
               (end->len == 0 || bytes_compare(sample_at(sample, i)->key, bytes_of_buffer(end)) < 0))
            places[i++] = region;
    }
    return places;
}

static bool is_even(const KeySample *sample, const json_t *splits)
{
    g_autofree guint32 *places = sample_place(sample, splits);
    size_t most = 0;
    for (size_t i = 0, first = 0; i < sample->keys->len; i++) {
        first = places[i] == places[first] ? first : i;
        most = MAX(most, i - first + 1);
    }
    double mean = (double)sample->keys->len / (double)(json_array_size(splits) + 1);
    /* The second term allows for chance. */
    return (double)most <= 1.1 * mean + 4 * sqrt(mean);
}

json_t *sample_splits_of_rows(const KeySample *sample, KeyPrefix prefix, gint64 regions)
{
    g_autoptr(GError) too_few = NULL;
    json_auto_t *between = prefix_splits(prefix, regions, &too_few);
    return between && is_even(sample, between) ? json_incref(between) : sample_splits(sample, regions, true);
}
