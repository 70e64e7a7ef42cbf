#include "base/text.h"
#include "hbase/filter.h"
#include "tests/unit/support.h"

// NOLINTBEGIN(misc-no-recursion): the depth is that of the test's own filters

static void append_quoted(GString *out, Bytes bytes)
{
    g_string_append_c(out, '\'');
    for (size_t i = 0; i < bytes.len; i++)
        g_string_append_len(out, (char[]){(char)bytes.data[i], '\''}, bytes.data[i] == '\'' ? 2 : 1);
    g_string_append_c(out, '\'');
}

/* Writes a filter of prefixes back, with every list in parentheses. */
static void spell(GString *out, const Pb__Filter *filter)
{
    const char *name = strrchr(filter->name, '.') + 1;
    if (text_equal(name, "PrefixFilter")) {
        pb_auto Pb__PrefixFilter *prefix = wire_unpack(&pb__prefix_filter__descriptor, filter->serialized_filter);
        append_quoted(out, prefix->prefix);
    } else if (text_equal(name, "FilterList")) {
        pb_auto Pb__FilterList *list = wire_unpack(&pb__filter_list__descriptor, filter->serialized_filter);
        const char *joint = list->operator_ == PB__FILTER_LIST__OPERATOR__MUST_PASS_ALL ? " AND " : " OR ";
        for (size_t i = 0; i < list->n_filters; i++)
            spell(g_string_append(out, i ? joint : "("), list->filters[i]);
        g_string_append_c(out, ')');
    } else {
        pb_auto Pb__SkipFilter *wrapper = wire_unpack(&pb__skip_filter__descriptor, filter->serialized_filter);
        spell(g_string_append(out, text_equal(name, "SkipFilter") ? "SKIP " : "WHILE "), wrapper->filter);
    }
}

/* Level 0 may be any filter, 1 is an operand of OR, and 2 one of AND. The text has only the parentheses that it needs.
 */
static void invent(GRand *chance, int depth, guint level, GString *text, GString *spelled)
{
    static const char *const words[] = {" OR ", " AND ", "SKIP ", "WHILE "};
    guint kind = depth > 0 ? g_rand_int(chance) % 5 : 4;
    g_string_append(text, &" \n\t"[g_rand_int_range(chance, 0, 4)]);
    if (kind == 4) {
        g_autoptr(GString) prefix = random_bytes(chance, 4);
        g_string_append(prefix, &"') OR '"[g_rand_int_range(chance, 0, 8)]);
        append_quoted(g_string_append(text, "PrefixFilter("), bytes_of_buffer(prefix));
        g_string_append_c(text, ')');
        append_quoted(spelled, bytes_of_buffer(prefix));
    } else if (kind >= 2) {
        invent(chance, depth - 1, 2, g_string_append(text, words[kind]), g_string_append(spelled, words[kind]));
    } else {
        g_string_append(text, kind < level ? "(" : "");
        for (int i = 0, count = g_rand_int_range(chance, 2, 4); i < count; i++)
            invent(chance, depth - 1, kind + 1, g_string_append(text, i ? words[kind] : ""),
                   g_string_append(spelled, i ? words[kind] : "("));
        g_string_append(text, kind < level ? ")" : "");
        g_string_append_c(spelled, ')');
    }
}

// NOLINTEND(misc-no-recursion)

Test(filter, precedence_and_quoting_survive_parsing)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int i = 0; i < 300; i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(GString) expected = g_string_new(NULL);
        g_autoptr(GString) actual = g_string_new(NULL);
        invent(chance, 4, 0, text, expected);
        pb_auto Pb__Filter *filter = filter_parse(bytes_of_buffer(text), &error);
        cr_assert_not_null(filter, "%s", error ? error->message : "");
        spell(actual, filter);
        cr_assert(g_string_equal(actual, expected), "round %d", i);
    }
}

Test(filter, damaged_text_is_parsed_or_refused_in_printable_words)
{
    static const char whole[] = "SKIP (DependentColumnFilter('f', 'q', true, !=, 'regexstring:a''') OR "
                                "TimestampsFilter(1, 2)) AND ColumnRangeFilter('', true, 'z', false)";
    g_autoptr(GRand) chance = g_rand_new_with_seed(2);
    for (int i = 0; i < 3000; i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GString) text = g_string_new(whole);
        g_autoptr(GString) noise = random_bytes(chance, 2);
        int at = g_rand_int_range(chance, 0, (int)text->len);
        g_string_erase(text, at, g_rand_boolean(chance) ? 1 : g_rand_int_range(chance, 0, (int)text->len - at + 1));
        g_string_insert_len(text, at, noise->str, (gssize)noise->len);
        pb_auto Pb__Filter *filter = filter_parse(bytes_of_buffer(text), &error);
        cr_assert(filter ? !error : error_is(error, ERROR_USAGE) && g_str_is_ascii(error->message));
    }
}

Test(filter, an_error_names_its_place_and_its_cause)
{
    static const char *const cases[][2] = {
        {"", "at its end: expected one of the names"},
        {"PrefixFiltr('a')", "Did you mean PrefixFilter?"},
        {"PrefixFilter(a)", "character 14 (a)): expected text in single quotes. The form is PrefixFilter('PREFIX')."},
        {"PrefixFilter('a)", "character 14 ('a)): this quote is never closed"},
        {"PrefixFilter('a', 'b')", "character 19 ('b')): there are too many"},
        {"PrefixFilter('a'", "at its end: expected )"},
        {"SingleColumnValueFilter('f', 'q', =, 'binary:', true)", "too few"},
        {"RowFilter(==, 'binary:a')", "expected <, <="},
        {"RowFilter(=, 'a')", "a comparator begins with"},
        {"RowFilter(<, 'substring:a')", "goes only with = and !="},
        {"RowFilter(=, 'substring:\xFF')", "takes UTF-8"},
        {"ColumnCountGetFilter(2147483648)", "from 0 to 2147483647"},
        {"KeyOnlyFilter(yes)", "true or false"},
        {"KeyOnlyFilter())", "character 16 ()): expected AND or OR"},
        {"KeyOnlyFilter() AND", "at its end"},
    };
    g_autoptr(GError) error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        cr_assert_null(filter_parse(bytes_of_string(cases[i][0]), &error), "%s", cases[i][0]);
        assert_error(&error, ERROR_USAGE, cases[i][1]);
    }
}

Test(filter, nesting_has_a_limit)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) text = g_string_new("KeyOnlyFilter()");
    for (int depth = 0; depth < MAX_FILTER_DEPTH; depth++)
        g_string_prepend(text, depth % 2 ? "(" : "SKIP ");
    pb_auto Pb__Filter *deepest = filter_parse(bytes_of_buffer(text), &error);
    cr_assert_not_null(deepest);
    cr_assert_null(filter_parse(bytes_of_buffer(g_string_prepend(text, "(")), &error));
    assert_error(&error, ERROR_USAGE, "nested more than 50 deep");
}
