#include "commands/command.h"
#include "commands/units.h"
#include "tests/unit/support.h"

static json_t *bound(const char *name, const char *typed, GError **error)
{
    const Command *command = command_find(name);
    json_auto_t *values = json_of(typed);
    return params_bind(command->params, command->options, values, error);
}

Test(params, values_take_their_types_from_strings_and_the_other_way_round)
{
    g_autoptr(GError) error = NULL;
    assert_json(
        bound("snapshot",
              "['default:t', 20270102, {'SKIP_FLUSH': 'TRUE', 'ttl': '1 day', 'QUIESCE': 'Disable', 'RETRIES': null}]",
              &error),
        "{'table': 't', 'name': '20270102', 'skip_flush': true, 'ttl': 86400, 'quiesce': 'disable'}");
    assert_json(bound("put", "['t', 'a\\u0000', 'f:q', 1, {'TTL': '5'}]", &error),
                "{'table': 't', 'row': 'a\\\\x00', 'column': 'f:q', 'value': '1', 'ttl': 5}");
    assert_json(bound("get", "['t', 'r', 'f', ['g:a', 'g:b']]", &error),
                "{'table': 't', 'row': 'r', 'column': ['f', 'g:a', 'g:b']}");
    assert_json(bound("list_regions", "['t', {}, ['size']]", &error), "{'table': 't', 'columns': ['SIZE']}");
    cr_assert_null(bound("exists", "['t\\u0000x']", &error));
    assert_error(&error, ERROR_USAGE, "not UTF-8 text");
}

Test(params, every_command_has_help_and_an_example_of_itself)
{
    g_autoptr(GPtrArray) commands = command_list(NULL);
    for (guint i = 0; i < commands->len; i++) {
        const Command *command = commands->pdata[i];
        cr_assert(command->summary && g_str_has_prefix(command->example, command->name) &&
                      command_find(command->name) == command,
                  "%s", command->name);
    }
}

Test(units, a_printed_ttl_reads_back)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(6);
    for (int i = 0; i < 5000; i++) {
        gint64 seconds = i ? g_rand_int(chance) >> g_rand_int_range(chance, 1, 32) : UNITS_FOREVER;
        g_autoptr(GString) text = g_string_new(NULL);
        units_append_duration(text, seconds);
        gint64 again;
        cr_assert(units_parse_duration(text->str, &again) && again == seconds, "%s", text->str);
    }
}

Test(units, sums_are_added_and_nonsense_is_refused)
{
    gint64 value;
    cr_assert(units_parse_duration("1h30m", &value) && value == 5400);
    cr_assert(units_parse_size("65536 B (64KB)", &value) && value == 65536);
    cr_assert(units_parse_size("1 GiB 2m", &value) && value == (1 << 30) + (2 << 20));
    static const char *const bad[] = {"",
                                      "-1",
                                      "1.5h",
                                      "1 2",
                                      "1h 30",
                                      "5 ms",
                                      "1 month",
                                      "60 SECONDS (2 MINUTES)",
                                      "99999999999999999999",
                                      "9999999999999999d"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        cr_assert_not(units_parse_duration(bad[i], &value), "%s", bad[i]);
}
