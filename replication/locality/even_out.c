#include "replication/locality/placement.h"

/* How many regions each server has above its share, or with a minus, below it. The fullest keep the odd ones. */
static int *find_excesses(const Placement *regions, guint count, int servers)
{
    int *excess = g_new0(int, (gsize)servers);
    for (guint i = 0; i < count; i++) {
        if (regions[i].current != NO_SERVER)
            excess[regions[i].current]++;
    }
    g_autofree bool *has_odd = g_new0(bool, (gsize)servers);
    for (guint odd = count % (guint)servers; odd > 0; odd--) {
        int fullest = 0;
        for (int i = 1; i < servers; i++)
            fullest = !has_odd[i] && (has_odd[fullest] || excess[i] > excess[fullest]) ? i : fullest;
        has_odd[fullest] = true; // NOLINT(clang-analyzer-security.ArrayBound): there is a server
    }
    for (int i = 0; i < servers; i++)
        excess[i] -= (int)(count / (guint)servers) + has_odd[i];
    return excess;
}

typedef struct {
    Placement *region;
    int server; /* NO_SERVER for any that has none of its blocks */
    double gain;
} Move;

static void add_move(GArray *moves, Placement *region, int server)
{
    double gain =
        (double)region->bytes * (placement_locality(region, server) - placement_locality(region, region->current));
    g_array_append_vals(moves, &(Move){region, server, gain}, 1);
}

static int compare_best_first(const void *a, const void *b)
{
    return (((const Move *)a)->gain < ((const Move *)b)->gain) - (((const Move *)a)->gain > ((const Move *)b)->gain);
}

void placement_even_out(Placement *regions, guint count, int servers)
{
    g_autofree int *excess = find_excesses(regions, count, servers);
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(Move));
    for (Placement *region = regions; region < regions + count; region++) {
        region->chosen = region->current;
        for (guint i = 0; i < region->shares->len; i++)
            add_move(moves, region, g_array_index(region->shares, Share, i).server);
        add_move(moves, region, NO_SERVER);
    }
    g_array_sort(moves, compare_best_first);
    int emptier = 0;
    for (guint i = 0; i < moves->len; i++) {
        const Move *move = &g_array_index(moves, Move, i);
        int from = move->region->current;
        while (emptier < servers - 1 && excess[emptier] >= 0)
            emptier++;
        int to = move->server == NO_SERVER ? emptier : move->server;
        if (move->region->chosen != from || excess[to] >= 0 || (from != NO_SERVER && excess[from] <= 0))
            continue;
        move->region->chosen = to;
        excess[to]++;
        if (from != NO_SERVER)
            excess[from]--;
    }
}
