#include "hbase/splits.h"
#include "tabular/keys/balance.h"
#include "tabular/keys/sample.h"
#include "tests/unit/support.h"

Test(key_planners, the_splits_of_any_sample_are_valid_and_as_even_as_its_repeats_allow)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(10);
    for (int round = 0; round < 200; round++) {
        g_auto(KeySample) sample = sample_new();
        for (int rows = g_rand_int_range(chance, 1, 300); rows > 0; rows--) {
            g_autoptr(GString) key = g_string_prepend_c(random_bytes(chance, 4), 'k');
            sample_offer(&sample, bytes_of_buffer(key));
        }
        sample_sort(&sample);
        size_t different = 1, longest_run = 1, regions = (size_t)g_rand_int_range(chance, 2, 40);
        for (size_t i = 1, run = 1; i < sample.keys->len; i++) {
            run = bytes_compare(sample_at(&sample, i - 1)->key, sample_at(&sample, i)->key) == 0 ? run + 1 : 1;
            different += run == 1;
            longest_run = MAX(longest_run, run);
        }
        json_auto_t *splits = sample_splits(&sample, (gint64)regions, round % 2);
        g_autoptr(GError) error = NULL;
        json_auto_t *checked = splits_from_list(splits, &error);
        cr_assert(json_equal(splits, checked));
        cr_assert_eq(json_array_size(splits) + 1, MIN(regions, different));
        g_autofree guint32 *places = sample_place(&sample, splits);
        size_t counts[40] = {};
        for (size_t i = 0; i < sample.keys->len; i++)
            counts[places[i]]++;
        for (size_t i = 0; i <= json_array_size(splits); i++)
            cr_assert(counts[i] > 0 && counts[i] <= sample.keys->len / regions + 1 + longest_run);
    }
}

Test(key_planners, sorted_input_beyond_the_sample_is_sampled_from_end_to_end)
{
    g_auto(KeySample) sample = sample_new();
    for (guint32 i = 0; i < 1250000; i++)
        sample_offer(&sample, (Bytes){1, &(guint8){(guint8)(i / 250000)}});
    size_t counts[5] = {};
    for (size_t i = 0; i < sample.keys->len; i++)
        counts[sample_at(&sample, i)->key.data[0]]++;
    for (size_t i = 0; i < 5; i++)
        cr_assert(counts[i] > 198000 && counts[i] < 202000);
}

Test(key_planners, a_prefix_is_shared_out)
{
    GError *error = NULL;
    assert_json(prefix_splits(prefix_of_salt(10), 4, &error), "['2', '5', '7']");
    assert_json(prefix_splits(prefix_of_salt(11), 2, &error), "['05']");
    assert_json(prefix_splits((KeyPrefix){32}, 4, &error), "['40000000', '80000000', 'c0000000']");
    cr_assert_null(prefix_splits((KeyPrefix){1}, 17, &error));
    assert_error(&error, ERROR_USAGE, "16 values");
}

/* Each region is MB/REQUESTS, or - if it is closed. They are named a, b, c... */
static void assert_advice(const char *description, const char *expected)
{
    json_auto_t *regions = json_array();
    g_auto(GStrv) words = g_strsplit(description, " ", -1);
    for (char **word = words; *word; word++) {
        char name[] = {(char)('a' + (word - words)), 0}, *rest;
        json_t *region = json_pack("{ss ss}", "encoded", name, "start", name);
        gint64 size = g_ascii_strtoll(*word, &rest, 10);
        if (*rest == '/')
            json_object_update_new(region,
                                   json_pack("{sI sf}", "size_mb", size, "requests", g_ascii_strtod(rest + 1, NULL)));
        json_array_append_new(regions, region);
    }
    json_auto_t *all = balance_advise(regions, (BalanceLimits){10240, 100});
    g_autoptr(GString) commands = g_string_new(NULL);
    json_each (advice, all)
        g_string_append_printf(commands, "%s;", json_text(advice, "command"));
    cr_assert_str_eq(commands->str, expected, "%s: %s", description, commands->str);
}

Test(key_planners, regions_that_stand_out_are_split_or_merged)
{
    assert_advice("900/500 1000/400 1100/600", "");
    assert_advice("0/0 0/0 1/50 0/0", "");
    assert_advice("900/10 900/2000 900/10", "split 'b';");
    assert_advice("20000/0 20000/0", "split 'a';split 'b';");
    assert_advice("5000/0 10/0 10/0 10/0 900/0", "split 'a';merge_region 'b', 'c', 'd';");
    assert_advice("900/50 10/0 10/60 10/0 900/50 900/50", "");
    assert_advice("900/0 10/0 - 10/0 900/0 900/0", "");
}
