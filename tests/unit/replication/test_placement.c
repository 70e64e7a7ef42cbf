#include "replication/locality/placement.h"
#include "tests/unit/support.h"

enum { MOST_REGIONS = 60, MOST_SERVERS = 9, SIZE = 1000 };

typedef struct {
    Placement regions[MOST_REGIONS];
    guint count;
    int servers;
} Table;

static void table_clear(Table *table)
{
    for (guint i = 0; i < table->count; i++)
        g_array_unref(table->regions[i].shares);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

/* With `homes`, there is an even spread in which every region is local, hidden among other replicas. */
static Table random_table(GRand *chance, bool homes)
{
    Table table = {.count = (guint)g_rand_int_range(chance, 1, MOST_REGIONS),
                   g_rand_int_range(chance, 1, MOST_SERVERS)};
    int first = g_rand_int_range(chance, 0, table.servers);
    for (guint i = 0; i < table.count; i++) {
        Placement *region = &table.regions[i];
        *region = (Placement){g_rand_int(chance) % 8 ? SIZE : 0, g_array_new(FALSE, FALSE, sizeof(Share)),
                              g_rand_int_range(chance, NO_SERVER, table.servers)};
        for (int server = 0; region->bytes && server < table.servers; server++) {
            bool is_whole =
                (homes && server == (first + (int)i) % table.servers) || g_rand_int_range(chance, 0, server + 2) == 0;
            Share share = {server, is_whole ? SIZE : g_rand_int(chance) % 900};
            g_array_append_val(region->shares, share);
        }
    }
    return table;
}

static guint count_on(const Table *table, int server)
{
    guint count = 0;
    for (guint i = 0; i < table->count; i++)
        count += table->regions[i].chosen == server;
    return count;
}

Test(placement, the_spread_is_even_and_all_are_local_when_that_can_be)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(7);
    for (int round = 0; round < 3000; round++) {
        g_auto(Table) table = random_table(chance, round % 2);
        placement_choose(table.regions, table.count, table.servers, SPREAD_EXACTLY);
        cr_assert_eq(count_on(&table, NO_SERVER), 0);
        for (int server = 0; server < table.servers; server++)
            cr_assert_leq(count_on(&table, server) - table.count / (guint)table.servers, 1, "round %d", round);
        for (guint i = 0; round % 2 && i < table.count; i++)
            cr_assert_eq(placement_locality(&table.regions[i], table.regions[i].chosen), 1, "round %d", round);
    }
}

Test(placement, a_second_look_moves_nothing_that_is_local)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(8);
    for (int round = 0; round < 1000; round++) {
        g_auto(Table) table = random_table(chance, true);
        placement_choose(table.regions, table.count, table.servers, SPREAD_LOOSELY);
        for (guint i = 0; i < table.count; i++)
            table.regions[i].current = table.regions[i].chosen;
        placement_choose(table.regions, table.count, table.servers, SPREAD_LOOSELY);
        for (guint i = 0; i < table.count; i++)
            cr_assert_eq(table.regions[i].chosen, table.regions[i].current, "round %d", round);
    }
}

Test(placement, a_host_with_every_block_gets_a_fifth_more_at_most)
{
    g_auto(Table) table = {.count = 40, 4};
    for (guint i = 0; i < table.count; i++)
        table.regions[i] =
            (Placement){SIZE, g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Share)), &(Share){2, SIZE}, 1), 2};
    placement_choose(table.regions, table.count, table.servers, SPREAD_LOOSELY);
    cr_assert_eq(count_on(&table, 2), 12);
    cr_assert_geq(MIN(count_on(&table, 0), count_on(&table, 3)), 9);
}

Test(placement, evening_out_makes_no_move_that_could_be_spared)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(13);
    for (int round = 0; round < 2000; round++) {
        g_auto(Table) table = random_table(chance, false);
        guint share = table.count / (guint)table.servers;
        guint before[MOST_SERVERS] = {};
        for (guint i = 0; i < table.count; i++) {
            if (table.regions[i].current != NO_SERVER)
                before[table.regions[i].current]++;
        }
        placement_choose(table.regions, table.count, table.servers, SPREAD_CHEAPLY);
        guint could_stay = 0;
        guint above = 0;
        for (int server = 0; server < table.servers; server++) {
            cr_assert_leq(count_on(&table, server) - share, 1, "round %d", round);
            could_stay += MIN(before[server], share);
            above += before[server] > share;
        }
        could_stay += MIN(above, table.count % (guint)table.servers);
        for (guint i = 0; i < table.count; i++)
            could_stay -= table.regions[i].chosen == table.regions[i].current;
        cr_assert(could_stay == 0 && count_on(&table, NO_SERVER) == 0, "round %d", round);
    }
}

Test(placement, evening_out_moves_the_region_whose_blocks_are_there)
{
    g_auto(Table) table = {.count = 2, 2};
    for (int i = 0; i < 2; i++)
        table.regions[i] =
            (Placement){SIZE, g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Share)), &(Share){i, SIZE}, 1), 0};
    placement_choose(table.regions, table.count, table.servers, SPREAD_CHEAPLY);
    cr_assert(table.regions[0].chosen == 0 && table.regions[1].chosen == 1);
}
