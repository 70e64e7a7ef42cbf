#include "admin/gateway/filters.h"
#include "admin/gateway/handlers.h"
#include "admin/gateway/span.h"
#include "tests/unit/support.h"

/* Short keys of a few awkward bytes meet each other often. */
static GString *random_key(GRand *chance, int shortest)
{
    static const char bytes[] = "\x00\x01"
                                "ab\x7F\x80\xC3\xA9\xFF";
    GString *key = g_string_new(NULL);
    for (int left = g_rand_int_range(chance, shortest, 4); left > 0; left--)
        g_string_append_c(key, bytes[g_rand_int_range(chance, 0, sizeof bytes - 1)]);
    return key;
}

/* Whether HBase would give the key. */
static bool is_scanned(const GString *key, const GString *start, const GString *stop, const json_t *flags)
{
    int sign = json_flag(flags, "reversed") ? -1 : 1;
    int from_start = sign * bytes_compare(bytes_of_buffer(key), bytes_of_buffer(start));
    int to_stop = sign * bytes_compare(bytes_of_buffer(stop), bytes_of_buffer(key));
    return (start->len == 0 || from_start > 0 || (from_start == 0 && !json_flag(flags, "skip_start"))) &&
           (stop->len == 0 || to_stop > 0 || (to_stop == 0 && json_flag(flags, "include_stop")));
}

Test(gateway, a_span_holds_the_keys_of_its_scan_and_its_text_bounds_lose_none)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) start = random_key(chance, 0);
        g_autoptr(GString) stop = random_key(chance, 0);
        g_autoptr(GString) key = random_key(chance, 1);
        json_auto_t *input = json_pack("{so so sb sb sb}", "start", json_escaped(bytes_of_buffer(start)), "stop",
                                       json_escaped(bytes_of_buffer(stop)), "reversed", g_rand_boolean(chance),
                                       "skip_start", g_rand_boolean(chance), "include_stop", g_rand_boolean(chance));
        bool wanted = is_scanned(key, start, stop, input);
        g_auto(Span) first = span_of_scan(input);
        json_object_update_new(input, span_to_scan(&first, json_flag(input, "reversed")));
        g_auto(Span) span = span_of_scan(input);
        cr_assert_eq(span_place(&span, bytes_of_buffer(key)) == 0, wanted);
        cr_assert(!wanted || !span_is_empty(&span));

        json_auto_t *way = json_pack("{sb}", "reversed", g_rand_boolean(chance));
        g_autoptr(GString) text_start = span_text_start(&span, json_flag(way, "reversed"));
        g_autoptr(GString) text_stop = span_text_stop(&span, json_flag(way, "reversed"));
        cr_assert(gateway_is_text(bytes_of_buffer(text_start)) && gateway_is_text(bytes_of_buffer(text_stop)));
        cr_assert(!wanted || is_scanned(key, text_start, text_stop, way));
    }
}

static GatewayFilter translate(const char *text)
{
    g_autoptr(GError) error = NULL;
    pb_auto Pb__Filter *filter = filter_parse(bytes_of_string(text), &error);
    return gateway_translate_filter(filter);
}

Test(gateway, a_filter_is_translated_whole_or_not_at_all)
{
    assert_json(
        translate("SKIP PrefixFilter('a') OR ValueFilter(=, 'regexstringnocase:x')").model,
        "{'type': 'FilterList', 'op': 'MUST_PASS_ONE', 'filters': ["
        "{'type': 'SkipFilter', 'filters': [{'type': 'PrefixFilter', 'value': 'YQ=='}]},"
        "{'type': 'ValueFilter', 'op': 'EQUAL', 'comparator': {'type': 'RegexStringComparator', 'value': '(?i)x'}}]}");
    cr_assert_null(translate("PrefixFilter('a') AND KeyOnlyFilter(true)").model);
    cr_assert_null(translate("ColumnRangeFilter('', true, 'z', true)").model);
    GatewayFilter paged = translate("PrefixFilter('a') AND PageFilter(2)");
    json_decref(paged.model);
    cr_assert_str_eq(paged.sequential, "PageFilter");
}
