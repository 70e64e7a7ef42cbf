#include "commands/quotas/quotas.h"
#include "tests/unit/support.h"

static json_t *parse(const char *type, const char *limit, GError **error)
{
    json_auto_t *options = json_pack("{ss ss ss ss*}", "type", type, "table", "t", "limit", limit, "policy",
                                     text_equal(type, "SPACE") ? "DISABLE" : NULL);
    return quota_from_options(options, error);
}

Test(quotas, a_limit_is_printed_as_it_was_typed)
{
    static const char *const units[] = {"req", "CU", "ms", "B", "K", "M", "G", "T", "P"};
    static const char *const periods[] = {"sec", "min", "hour", "day"};
    g_autoptr(GRand) chance = g_rand_new_with_seed(7);
    for (int i = 0; i < 2000; i++) {
        g_autoptr(GError) error = NULL;
        int count = g_rand_int_range(chance, 1, 1024);
        const char *unit = units[g_rand_int_range(chance, 0, G_N_ELEMENTS(units))];
        const char *period = periods[g_rand_int_range(chance, 0, G_N_ELEMENTS(periods))];
        g_autofree char *typed = g_strdup_printf("%d%s/%s", count, unit, period);
        g_autofree char *lower = g_ascii_strdown(typed, -1);
        json_auto_t *quota = parse("THROTTLE", i % 2 ? typed : lower, &error);
        cr_assert_null(error, "%s", typed);
        g_autoptr(GString) text = g_string_new(NULL);
        quota_append_settings(text, quota);
        g_autofree char *printed = g_strdup_printf("LIMIT => %d%s%s/%s,", count, unit[1] ? "" : ".00", unit, period);
        cr_assert(strstr(text->str, printed), "%s", text->str);
    }
}

Test(quotas, nonsense_limits_are_refused)
{
    static const char *const rates[] = {"",
                                        "10",
                                        "10req",
                                        "0req/sec",
                                        "-1req/sec",
                                        "1.5M/sec",
                                        "10/sec",
                                        "10MB/sec",
                                        "10req/week",
                                        "8192P/sec",
                                        "99999999999999999999req/sec"};
    static const char *const sizes[] = {"", "G", "0", "-5", "50%", "1G/sec", "8192P"};
    g_autoptr(GError) error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        cr_assert_null(parse("THROTTLE", rates[i], &error), "%s", rates[i]);
        assert_error(&error, ERROR_USAGE, "Invalid throttle limit");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        cr_assert_null(parse("SPACE", sizes[i], &error), "%s", sizes[i]);
        assert_error(&error, ERROR_USAGE, "Invalid space limit");
    }
}

Test(quotas, options_that_do_not_belong_together_are_refused)
{
    static const char *const cases[][2] = {
        {"{'type': 'SPACE', 'table': 't', 'user': 'u', 'limit': 'NONE'}", "takes no USER"},
        {"{'type': 'THROTTLE', 'user': 'u', 'regionserver': 'all', 'limit': 'NONE'}", "takes no REGIONSERVER"},
        {"{'type': 'THROTTLE', 'table': 't', 'namespace': 'n', 'limit': 'NONE'}", "Only one of"},
        {"{'type': 'THROTTLE', 'table': 't', 'throttle_type': 'READ', 'limit': 'NONE'}", "as list_quotas shows it"},
        {"{'type': 'THROTTLE', 'table': 't', 'throttle_type': 'READ_SIZE', 'limit': '1req/sec'}", "No THROTTLE_TYPE"},
        {"{'global_bypass': true, 'user': 'u', 'table': 't'}", "takes no TABLE"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        json_auto_t *options = json_of(cases[i][0]);
        cr_assert_null(quota_from_options(options, &error));
        assert_error(&error, ERROR_USAGE, cases[i][1]);
    }
}
