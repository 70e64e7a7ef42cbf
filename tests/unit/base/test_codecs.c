#include "base/crc32c.h"
#include "base/exception.h"
#include "base/text.h"
#include "hbase/names.h"
#include "tests/unit/support.h"

Test(bytes, any_bytes_survive_their_printed_form)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int i = 0; i < 5000; i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GString) bytes = random_bytes(chance, 20);
        g_autofree char *printed = bytes_escape(bytes_of_buffer(bytes));
        g_autoptr(GString) again = bytes_unescape(bytes_of_string(printed), &error);
        cr_assert(g_str_is_ascii(printed) && again && g_string_equal(bytes, again), "%s", printed);
    }
}

Test(bytes, escapes_are_read_in_either_case_and_a_broken_one_is_refused)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) bytes = bytes_unescape(bytes_of_string("\\xea\\xEA\\n\\"), &error);
    cr_assert_str_eq(bytes->str, "\xEA\xEA\\n\\");
    static const char *const broken[] = {"\\x", "a\\x1", "\\xg0"};
    for (size_t i = 0; i < G_N_ELEMENTS(broken); i++) {
        cr_assert_null(bytes_unescape(bytes_of_string(broken[i]), &error));
        assert_error(&error, ERROR_USAGE, "two hex digits");
    }
}

Test(crc32c, gives_the_standard_check_value)
{
    cr_assert_eq(crc32c_extend(0, bytes_of_string("123456789")), 0xE3069283);
}

Test(crc32c, joining_and_extending_equal_one_pass)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(2);
    for (int i = 0; i < 500; i++) {
        g_autoptr(GString) first = random_bytes(chance, 3000);
        g_autoptr(GString) second = random_bytes(chance, 3000);
        guint32 start = crc32c_extend(0, bytes_of_buffer(first));
        guint32 whole = crc32c_extend(0, bytes_of_buffer(g_string_append_len(first, second->str, (gssize)second->len)));
        cr_assert_eq(crc32c_extend(start, bytes_of_buffer(second)), whole);
        cr_assert_eq(crc32c_join(start, crc32c_extend(0, bytes_of_buffer(second)), second->len), whole);
    }
}

Test(wire, a_delimited_message_reads_back_and_every_shorter_prefix_fails)
{
    g_autofree char *long_name = g_strnfill(300, 't');
    Pb__TableName name = name_split_table(long_name);
    g_autoptr(GByteArray) out = g_byte_array_new();
    wire_put_delimited(out, &name);
    for (size_t length = 0; length <= out->len; length++) {
        g_autofree guint8 *exact = g_memdup2(out->data, length);
        pb_auto Pb__TableName *back =
            wire_get_delimited(&(WireReader){.rest = {length, exact}}, &pb__table_name__descriptor);
        cr_assert_eq(back && back->qualifier.len == 300, length == out->len);
    }
}

Test(wire, a_reader_stays_failed_and_refuses_an_endless_varint)
{
    WireReader reader = {.rest = bytes_of_string("\x01\x02\x03")};
    cr_assert(wire_get_u32(&reader) == 0 && wire_get_bytes(&reader, 1).len == 0 && reader.failed);
    reader = (WireReader){.rest = bytes_of_string("\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01")};
    cr_assert(wire_get_varint(&reader) == 0 && reader.failed);
}

Test(errors, an_exception_loses_its_stack_and_keeps_its_cause)
{
    static const ExceptionRule rules[] = {{"KnownException", ERROR_EXISTS, "Has ", "!"}, {}};
    g_autoptr(GError) error = NULL;
    error_set_exception(&error, rules, "org.x.KnownException", "org.x.Remote: org.x.KnownException: ns:t\n\tat a.b");
    cr_assert_str_eq(error->message, "Has ns:t!");
    error_set_exception(&error, rules, "org.x.Other",
                        "org.x.Other: outer\n\tat a\nCaused by: java.io.IOException: inner\n\tat b");
    assert_error(&error, ERROR_FAILED, "outer (Other). The cause: inner");
}

Test(text, a_pattern_matches_whole_names_and_cannot_escape_its_anchors)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GRegex) pattern = text_compile_pattern("a|bc", &error);
    cr_assert(g_regex_match(pattern, "bc", 0, NULL) && !g_regex_match(pattern, "ab", 0, NULL));
    cr_assert_null(text_compile_pattern("a)|(?:.*", &error));
    assert_error(&error, ERROR_USAGE, "regular expression");
}
