#include "commands/command.h"
#include "tests/unit/support.h"

#include <math.h>

/* Takes over the entry. */
static char *render_decision(json_t *entry)
{
    json_auto_t *args = json_of("{'log': 'decisions'}");
    json_auto_t *entries = json_pack("[o]", entry);
    GString *text = g_string_new(NULL);
    command_find("get_balancer_decisions")->render(text, args, entries);
    return g_string_free(text, FALSE);
}

Test(logs, numbers_are_written_as_java_writes_them)
{
    g_autofree char *text = render_decision(json_of("{'init_total_cost': 0.00025, 'computed_total_cost': 500.0}"));
    cr_assert(strstr(text, "\"initTotalCost\": 2.5E-4,\n  \"computedTotalCost\": 500.0\n"), "%s", text);
}

Test(logs, any_entry_is_printable_json_that_reads_back_the_same)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(7);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) bytes = random_bytes(chance, 40);
        json_auto_t *plan = json_valid_string(bytes->str);
        double cost = g_rand_double(chance) * pow(10, g_rand_int_range(chance, -8, 12));
        g_autofree char *text = render_decision(json_pack("{sf s[O]}", "init_total_cost", cost, "region_plans", plan));
        for (const char *at = text; *at; at++)
            cr_assert(g_ascii_isprint(*at) || *at == '\n');
        json_auto_t *read = json_loads(strchr(text, '{'), 0, NULL);
        json_auto_t *wanted = json_pack("{sf s[O]}", "initTotalCost", cost, "regionPlans", plan);
        cr_assert(json_equal(read, wanted), "%s", text);
    }
}
