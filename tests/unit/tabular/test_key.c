#include "tabular/keys/key.h"
#include "tabular/keys/values.h"
#include "tests/unit/support.h"

static KeyDesign *parse(const char *description, GError **error)
{
    json_auto_t *typed = json_of(description);
    return key_parse(typed, error);
}

/* Takes the values of the fields, with commas between them, and gives the printed key. */
static char *build(const char *description, const char *record, GError **error)
{
    g_autoptr(KeyDesign) key = parse(description, error);
    g_auto(GStrv) texts = g_strsplit(record, ",", -1);
    Bytes values[MAX_KEY_FIELDS] = {};
    for (size_t i = 0; texts[i]; i++)
        values[i] = bytes_of_string(texts[i]);
    g_autoptr(GString) out = g_string_new("old");
    return key && key_build(key, values, out, error) ? bytes_escape(bytes_of_buffer(out)) : NULL;
}

Test(key, each_part_of_a_description_has_its_effect)
{
    static const char *const cases[][3] = {
        {"['id']", "007", "007"},
        {"['a', 'b']", "x,", "x#"},
        {"['a', 'b']", "x,y#z", "x#y#z"},
        {"['a', {'name': 'b', 'pad': 3}]", "x#y,7", "x#y#007"},
        {"{'FIELDS': ['a', 'b'], 'SEPARATOR': '\\\\x00'}", "x,y", "x\\x00y"},
        {"{'NAME': 'a', 'PAD': '4', 'REVERSE': true}", "12", "2100"},
        {"{'NAME': 'a', 'REVERSE': true}", "a\xC3\xA9z", "z\\xC3\\xA9a"},
        {"{'NAME': 'a', 'REVERSE_TIME': true}", "7", "9223372036854775800"},
        {"{'NAME': 'a', 'REVERSE_TIME': true}", "1970-01-01 01:00:00.0079+01", "9223372036854775800"},
        {"{'NAME': 'a', 'REVERSE_TIME': true}", "9223372036854775806", "0000000000000000001"},
        {"{'NAME': 'a', 'REVERSE_TIME': true}", "1970/01/01", "9223372036854775807"},
        {"{'NAME': 'a', 'TYPE': 'int'}", "-2", "\\xFF\\xFF\\xFF\\xFE"},
        {"{'FIELDS': 'a', 'HASH_PREFIX': 4}", "abc", "9001#abc"},
        {"{'FIELDS': 'a', 'SALT_BUCKETS': 1000, 'HASH': 'java'}", "abc", "354#abc"},
        {"{'FIELDS': ['a', 'b'], 'SALT_BUCKETS': 10, 'HASH': 'java', 'HASH_FIELDS': 'b'}", "x,abc", "4#x#abc"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *key = build(cases[i][0], cases[i][1], &error);
        cr_assert_not_null(key, "%s: %s", cases[i][0], error->message);
        cr_assert_str_eq(key, cases[i][2]);
    }
}

Test(key, a_value_that_does_not_fit_is_refused)
{
    static const char *const cases[][3] = {
        {"{'NAME': 'a', 'PAD': 2}", "123", "field a is '123', which is wider than its PAD of 2"},
        {"{'NAME': 'a', 'PAD': 4}", "-5", "negative"},
        {"{'NAME': 'a', 'PAD': 4}", "", "is empty"},
        {"{'FIELDS': ['a', 'b'], 'SALT_BUCKETS': 4}", ",", "is empty"},
        {"['a', 'b']", "x#y,z", "holds the SEPARATOR"},
        {"{'FIELDS': ['a', 'b'], 'SEPARATOR': '--'}", "x-,z", "holds the SEPARATOR"},
        {"{'NAME': 'a', 'TYPE': 'int'}", "2147483648", "does not fit"},
        {"{'NAME': 'a', 'TYPE': 'long'}", "9223372036854775808", "fits a long"},
        {"{'NAME': 'a', 'REVERSE_TIME': true}", "2027-02-30", "neither"},
        {"{'NAME': 'a', 'REVERSE_TIME': true}", "1969-12-31", "before 1970"},
        {"{'FIELDS': 'a', 'SALT_BUCKETS': 4, 'HASH': 'java'}", "\xC3", "not UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        cr_assert_null(build(cases[i][0], cases[i][1], &error), "%s", cases[i][0]);
        assert_error(&error, ERROR_FAILED, cases[i][2]);
    }
    GError *error = NULL;
    g_autofree char *long_value = g_strnfill(32768, 'x');
    cr_assert_null(build("['a']", long_value, &error));
    assert_error(&error, ERROR_FAILED, "at most 32767");
}

Test(key, a_mistake_in_a_description_is_named)
{
    static const char *const cases[][2] = {
        {"[]", "1 to 32 FIELDS"},
        {"[['a']]", "a column"},
        {"{'FIELDS': 'a', 'SALT_BUCKET': 4}", "SALT_BUCKETS"},
        {"{'NAME': 'a', 'PAD': 0}", "PAD takes a number from 1"},
        {"{'NAME': 'a', 'PAD': 3, 'TYPE': 'long'}", "takes no PAD"},
        {"{'FIELDS': 'a', 'SALT_BUCKETS': 4, 'HASH_PREFIX': 2}", "not both"},
        {"{'FIELDS': 'a', 'HASH': 'java'}", "go with"},
        {"{'FIELDS': ['a', 'b'], 'HASH_PREFIX': 2, 'HASH_FIELDS': ['b', 'a']}", "in their order"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        cr_assert_null(parse(cases[i][0], &error), "%s", cases[i][0]);
        assert_error(&error, ERROR_USAGE, cases[i][1]);
    }
}

Test(key, different_records_never_share_a_key)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(8);
    g_autoptr(GHashTable) records = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) record = g_string_new(NULL);
        for (int field = 0; field < 3; field++) {
            for (int length = g_rand_int_range(chance, 0, 4); length > 0; length--)
                g_string_append_c(record, "ab-"[g_rand_int_range(chance, 0, 3)]);
            g_string_append_c(record, ',');
        }
        g_autoptr(GError) error = NULL;
        char *key = build("{'FIELDS': ['a', 'b', {'NAME': 'c', 'PAD': 3}], 'SEPARATOR': '--'}", record->str, &error);
        const char *earlier = key ? g_hash_table_lookup(records, key) : NULL;
        cr_assert(!earlier || g_str_equal(earlier, record->str));
        if (key)
            g_hash_table_insert(records, key, g_strdup(record->str));
    }
    cr_assert_gt(g_hash_table_size(records), 1000);
}

Test(key, times_read_as_glib_writes_them)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(9);
    for (int round = 0; round < 2000; round++) {
        gint64 seconds = (gint64)g_rand_int(chance) * 3, read = 0;
        g_autoptr(GTimeZone) zone = g_time_zone_new_offset(g_rand_int_range(chance, -48, 48) * 900);
        g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(seconds);
        g_autoptr(GDateTime) local = g_date_time_to_timezone(utc, zone);
        g_autofree char *text = g_date_time_format(local, round % 2 ? "%FT%T.25%:z" : "%F %T.250 %z");
        cr_assert(value_to_time(bytes_of_string(text), &read), "%s", text);
        cr_assert_eq(read, seconds * 1000 + 250, "%s", text);
        g_autofree void *cut = g_memdup2(text, (size_t)round % strlen(text));
        value_to_time((Bytes){(size_t)round % strlen(text), cut}, &read);
    }
}
