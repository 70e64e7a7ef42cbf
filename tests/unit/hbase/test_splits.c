#include "hbase/splits.h"
#include "tests/unit/support.h"

Test(splits, the_algorithms_give_the_stock_keys)
{
    g_autoptr(GError) error = NULL;
    assert_json(splits_generate("HexStringSplit", 3, &error), "['55555555', 'aaaaaaaa']");
    assert_json(splits_generate("decimalstringsplit", 3, &error), "['33333333', '66666666']");
    assert_json(splits_generate("UniformSplit", 2, &error),
                "['\\\\x80\\\\x00\\\\x00\\\\x00\\\\x00\\\\x00\\\\x00\\\\x00']");
    cr_assert_null(splits_generate("UniformSplit", MAX_REGIONS + 1, &error));
    assert_error(&error, ERROR_USAGE, "at most");
}

Test(splits, a_file_of_any_keys_comes_back_sorted)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(4);
    for (int round = 0; round < 200; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = 0; i < 20; i++) {
            g_autoptr(GString) key = random_bytes(chance, 4);
            g_autofree char *printed = bytes_escape(bytes_of_buffer(key));
            g_string_append_printf(text, "k%s#%d%s", printed, i, g_rand_boolean(chance) ? "\n" : " \r\n\r\n");
        }
        g_autoptr(GError) error = NULL;
        json_auto_t *keys = splits_from_text(text->str, &error);
        cr_assert_eq(json_array_size(keys), 20);
        for (size_t i = 1; i < 20; i++) {
            g_autoptr(GString) low = json_unescaped(json_array_get(keys, i - 1));
            g_autoptr(GString) high = json_unescaped(json_array_get(keys, i));
            cr_assert_lt(bytes_compare(bytes_of_buffer(low), bytes_of_buffer(high)), 0);
        }
    }
}

Test(splits, a_files_mistakes_name_their_lines)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(splits_from_text("a\r\n\r\nb\r\na\r\n", &error));
    assert_error(&error, ERROR_USAGE, "line 4: 'a' is given twice, first as number 1");
    cr_assert_null(splits_from_text("a\n\\x4\n", &error));
    assert_error(&error, ERROR_USAGE, "line 2: ");
    cr_assert_null(splits_from_text("\n \n", &error));
    assert_error(&error, ERROR_USAGE, "no keys");
}
