/* A bipartite matching of regions to the servers on which they are local, under a rising cap. The regions that are
 * left then fill the gaps. */
#include "replication/locality/placement.h"

typedef struct {
    Placement *regions;
    guint count;
    int servers;
    GPtrArray **held; /* for each server, the regions that have chosen it */
    guint least;      /* what every server should have */
    guint extras;     /* how many more servers may have one above that */
    guint cap;
    Placement **via; /* for each server that a search has reached, the region that would move there */
} Planner;

double placement_locality(const Placement *region, int server)
{
    for (guint i = 0; region->bytes > 0 && i < region->shares->len; i++) {
        const Share *share = &g_array_index(region->shares, Share, i);
        if (share->server == server)
            return (double)share->bytes / (double)region->bytes;
    }
    return region->bytes == 0;
}

static bool has_room(const Planner *planner, int server)
{
    guint load = server == NO_SERVER ? G_MAXUINT : planner->held[server]->len;
    return load < planner->cap && (load < planner->least || planner->extras > 0);
}

static void move(Planner *planner, Placement *region, int server)
{
    if (region->chosen != NO_SERVER)
        g_ptr_array_remove_fast(planner->held[region->chosen], region);
    g_ptr_array_add(planner->held[server], region);
    region->chosen = server;
}

static void add_to(Planner *planner, Placement *region, int server)
{
    planner->extras -= planner->extras > 0 && planner->held[server]->len >= planner->least;
    /* Each region on the way to this server makes room for the one before it. */
    for (int freed = region->chosen; move(planner, region, server), freed != NO_SERVER; freed = region->chosen) {
        server = freed;
        region = planner->via[server];
    }
}

/* Queues the servers that the region could move to, and stops at one with room. */
static bool reach_out(Planner *planner, Placement *region, GArray *queue)
{
    for (guint i = 0; i < region->shares->len; i++) {
        const Share *share = &g_array_index(region->shares, Share, i);
        if (planner->via[share->server] || (double)share->bytes < GOOD_LOCALITY * (double)region->bytes)
            continue;
        planner->via[share->server] = region;
        g_array_append_val(queue, share->server);
        if (has_room(planner, share->server)) {
            add_to(planner, region, share->server);
            return true;
        }
    }
    return false;
}

/* The servers that a failed search has reached lead nowhere, and stay marked under this cap. */
static void find_room(Planner *planner, Placement *region)
{
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(int));
    bool found = reach_out(planner, region, queue);
    for (guint next = 0; !found && next < queue->len; next++) {
        const GPtrArray *held = planner->held[g_array_index(queue, int, next)];
        for (guint i = 0; !found && i < held->len; i++)
            found = reach_out(planner, held->pdata[i], queue);
    }
    for (guint i = 0; found && i < queue->len; i++)
        planner->via[g_array_index(queue, int, i)] = NULL;
}

static void match_under(Planner *planner, guint cap)
{
    planner->cap = cap;
    for (int i = 0; i < planner->servers; i++)
        planner->via[i] = NULL;
    for (int searching = 0; searching <= 1; searching++) {
        for (Placement *region = planner->regions; region < planner->regions + planner->count; region++) {
            if (region->chosen != NO_SERVER || region->bytes == 0)
                continue;
            if (searching)
                find_room(planner, region);
            else if (has_room(planner, region->current) && placement_locality(region, region->current) >= GOOD_LOCALITY)
                add_to(planner, region, region->current);
        }
    }
}

/* A move must gain something that a reader would notice. */
static int best_with_room(const Planner *planner, const Placement *region)
{
    int best = has_room(planner, region->current) ? region->current : NO_SERVER;
    double to_beat = best == NO_SERVER ? 0 : placement_locality(region, best) + 0.1;
    for (guint i = 0; i < region->shares->len; i++) {
        int server = g_array_index(region->shares, Share, i).server;
        if (has_room(planner, server) && placement_locality(region, server) > to_beat) {
            best = server;
            to_beat = placement_locality(region, server);
        }
    }
    return best;
}

static void place_the_rest(Planner *planner)
{
    planner->cap = planner->least + 1;
    Placement *end = planner->regions + planner->count;
    for (Placement *region = planner->regions; region < end; region++) {
        int best = region->chosen == NO_SERVER ? best_with_room(planner, region) : NO_SERVER;
        if (best != NO_SERVER)
            add_to(planner, region, best);
    }
    for (Placement *region = planner->regions; region < end; region++) {
        int emptiest = 0;
        for (int i = 1; region->chosen == NO_SERVER && i < planner->servers; i++)
            emptiest = planner->held[i]->len < planner->held[emptiest]->len ? i : emptiest;
        if (region->chosen == NO_SERVER)
            add_to(planner, region, emptiest);
    }
}

/* A table that is local and even stays as it is, whichever servers have the odd regions. */
static bool is_settled(const Placement *regions, guint count, int servers)
{
    g_autofree guint *loads = g_new0(guint, (gsize)servers);
    for (guint i = 0; i < count; i++) {
        if (regions[i].current == NO_SERVER || placement_locality(&regions[i], regions[i].current) < GOOD_LOCALITY)
            return false;
        loads[regions[i].current]++;
    }
    for (int i = 0; i < servers; i++) {
        if (loads[i] < count / (guint)servers || loads[i] > count / (guint)servers + 1)
            return false;
    }
    return true;
}

void placement_choose(Placement *regions, guint count, int servers, Spread spread)
{
    if (spread == SPREAD_CHEAPLY) {
        placement_even_out(regions, count, servers);
        return;
    }
    bool stays = is_settled(regions, count, servers);
    for (guint i = 0; i < count; i++)
        regions[i].chosen = stays ? regions[i].current : NO_SERVER;
    if (stays)
        return;
    g_autofree GPtrArray **held = g_new(GPtrArray *, (gsize)servers);
    g_autofree Placement **via = g_new(Placement *, (gsize)servers);
    for (int i = 0; i < servers; i++)
        held[i] = g_ptr_array_new();
    Planner planner = {regions, count, servers, held, count / (guint)servers, count % (guint)servers, .via = via};
    match_under(&planner, planner.least);
    match_under(&planner, planner.least + 1);
    for (guint cap = planner.least + 1; spread == SPREAD_LOOSELY && cap <= count * 6 / 5 / (guint)servers; cap++) {
        guint extras = planner.extras;
        planner.extras = G_MAXUINT;
        match_under(&planner, cap);
        planner.extras = extras - MIN(extras, G_MAXUINT - planner.extras);
    }
    place_the_rest(&planner);
    for (int i = 0; i < servers; i++)
        g_ptr_array_unref(held[i]);
}
