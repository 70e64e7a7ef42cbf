#include "tabular/import/sorter.h"
#include "tests/unit/support.h"

TestSuite(sorter, .fini = scratch_remove);

static void free_string(void *string)
{
    g_string_free(string, TRUE);
}

static GString *random_key(GRand *chance, const char *start)
{
    GString *key = g_string_new(start);
    for (int left = g_rand_int_range(chance, 0, 12); left > 0; left--)
        g_string_append_c(key, "\0\0\0a\xFF"[g_rand_int_range(chance, 0, 5)]);
    return key;
}

static int compare_keys(const void *a, const void *b)
{
    return bytes_compare(bytes_of_buffer(*(GString *const *)a), bytes_of_buffer(*(GString *const *)b));
}

/* Each value starts with the address of its key, which tells equal keys apart. */
static void add_keys(Runs *runs, const GPtrArray *keys, size_t memory, GRand *chance)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Sorter) sorter = sorter_new(runs, memory, &error);
    g_autofree guint8 *value = g_malloc0(memory);
    for (guint i = 0; i < keys->len; i++) {
        memcpy(value, &keys->pdata[i], sizeof(void *));
        size_t padding = i % 50 ? 0 : g_rand_int(chance) % (memory / 3);
        SortRecord record = {bytes_of_buffer(keys->pdata[i]), {sizeof(void *) + padding, value}};
        cr_assert(sorter_add(sorter, &record, &error));
    }
    cr_assert(sorter_flush(sorter, &error));
}

static void assert_merged(const Runs *runs, const GPtrArray *bounds, const GPtrArray *sorted)
{
    g_autoptr(GError) error = NULL;
    guint next = 0;
    for (size_t part = 0; part < runs_count_parts(runs); part++) {
        g_autoptr(Merge) merge = merge_open(runs, part, &error);
        for (SortRecord record; merge_next(merge, &record, &error); next++) {
            cr_assert(next < sorted->len && memcmp(record.value.data, &sorted->pdata[next], sizeof(void *)) == 0 &&
                      bytes_compare(record.key, bytes_of_buffer(sorted->pdata[next])) == 0 &&
                      (part == 0 || bytes_compare(record.key, bytes_of_buffer(bounds->pdata[part - 1])) >= 0) &&
                      (part == bounds->len || bytes_compare(record.key, bytes_of_buffer(bounds->pdata[part])) < 0));
        }
    }
    cr_assert(!error && next == sorted->len);
}

Test(sorter, parts_come_in_order_and_equal_keys_as_they_were_added)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (guint round = 0; round < 30; round++) {
        const char *start = round % 2 ? "a long common start" : "";
        g_autoptr(GPtrArray) bounds = g_ptr_array_new_with_free_func(free_string);
        g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(free_string);
        while (bounds->len < round % 7)
            g_ptr_array_add(bounds, random_key(chance, start));
        while (keys->len < round * round)
            g_ptr_array_add(keys, random_key(chance, start));
        g_ptr_array_sort(bounds, compare_keys);
        g_autoptr(GError) error = NULL;
        g_autoptr(Runs) runs = runs_new(scratch(), bounds, &error);
        add_keys(runs, keys, round % 3 ? 2000 : 400000, chance);
        g_ptr_array_sort(keys, compare_keys);
        assert_merged(runs, bounds, keys);
        cr_assert(runs_reduce(runs, 2 + round % 4, &error));
        assert_merged(runs, bounds, keys);
    }
}
