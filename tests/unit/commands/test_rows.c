#include "commands/dml/formats.h"
#include "commands/dml/spool.h"
#include "tests/unit/support.h"

static char *formatted(const char *format, Bytes bytes)
{
    g_autoptr(GError) error = NULL;
    GString *text = g_string_new(NULL);
    return g_string_free(text, !formats_append(text, format, bytes, &error));
}

Test(formats, numbers_read_as_in_java)
{
    static const char *const cases[][3] = {
        {"toShort", "\\xFF\\xFE\\x01", "-2"},
        {"toLong", "\\x80\\x00\\x00\\x00\\x00\\x00\\x00\\x00", "-9223372036854775808"},
        {"toFloat", "\\xFF\\x80\\x00\\x00", "-Infinity"},
        {"toBigDecimal", "\\x00\\x00\\x00\\x03\\x05", "0.005"},
        {"toBigDecimal", "\\x00\\x00\\x00\\x00\\xFF\\x00", "-256"},
        {"toBigDecimal", "\\x00\\x00\\x00\\x09\\x7B", "1.23E-7"},
        {"toBigDecimal", "\\xFF\\xFF\\xFF\\xFE\\x01", "1E+2"},
        {"toBigDecimal", "\\x00\\x00\\x00\\x01\\x01\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x00", "1844674407370955161.6"},
        {"toInt", "abc", NULL},
        {"toBoolean", "ab", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GString) bytes = bytes_unescape(bytes_of_string(cases[i][1]), &error);
        g_autofree char *text = formatted(cases[i][0], bytes_of_buffer(bytes));
        cr_assert_eq(g_strcmp0(text, cases[i][2]), 0, "%s gave %s", cases[i][1], text);
    }
}

Test(formats, a_double_reads_back_and_text_holds_no_control_character)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int i = 0; i < 2000; i++) {
        union {
            double value;
            guint64 bits;
        } number = {g_rand_double_range(chance, -1, 1) * (double)(1ULL << i % 64) / (1 << i % 23)};
        guint64 big = GUINT64_TO_BE(number.bits);
        g_autofree char *digits = formatted("toDouble", (Bytes){sizeof big, (guint8 *)&big});
        cr_assert(g_ascii_strtod(digits, NULL) == number.value && strchr(digits, '.'), "%s", digits);

        g_autoptr(GString) bytes = random_bytes(chance, 12);
        g_autofree char *text = formatted("toString", bytes_of_buffer(bytes));
        cr_assert(g_utf8_validate(text, -1, NULL));
        for (const char *at = text; *at; at = g_utf8_next_char(at))
            cr_assert_not(g_unichar_iscntrl(g_utf8_get_char(at)));
    }
}

Test(spool, text_comes_out_in_order_whether_or_not_it_went_to_disk)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autoptr(GString) given = g_string_new(NULL);
    g_autoptr(GString) taken = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    Spool spool = {};
    for (int i = 0; i < 2000 || !spool_is_empty(&spool); i++) {
        int step = i < 2000 ? g_rand_int_range(chance, 0, 6) : 0;
        g_autoptr(GString) text = step == 0 ? spool_take(&spool, &error) : random_bytes(chance, 50);
        if (text)
            g_string_append_len(step == 0 ? taken : given, text->str, (gssize)text->len);
        if (step > 0)
            spool_add(&spool, bytes_of_buffer(text));
        if (step > 3 && spool.newest)
            cr_assert(spool_spill(&spool));
    }
    cr_assert(!error && g_string_equal(given, taken));
    spool_clear(&spool);
}
