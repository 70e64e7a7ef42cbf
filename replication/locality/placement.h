/* Choosing a server for each region, so that it is by its blocks and the regions are spread evenly. */
#pragma once

#include "base/error.h"

/* A region with this share of its bytes on its server's host counts as local. */
#define GOOD_LOCALITY 0.99

enum { NO_SERVER = -1 };

typedef struct {
    int server;
    guint64 bytes;
} Share;

typedef struct {
    guint64 bytes;
    GArray *shares; /* of Share: the servers whose hosts have some of those bytes */
    int current;    /* or NO_SERVER */
    int chosen;
} Placement;

/* From 0 to 1. A region with no bytes is local anywhere. */
double placement_locality(const Placement *region, int server);

typedef enum {
    SPREAD_EXACTLY, /* the servers' counts differ by one at most */
    SPREAD_CHEAPLY, /* the same, with the fewest moves */
    SPREAD_LOOSELY, /* a server may have a fifth more than the mean, where that keeps a region local */
} Spread;

/* Sets `chosen` in each. As many as can be are local, and a region stays where it is unless moving helps. */
void placement_choose(Placement *regions, guint count, int servers, Spread spread);

/* The same for SPREAD_CHEAPLY. Of the regions that could move, it takes those that
 * gain the most local bytes, or lose the fewest. */
void placement_even_out(Placement *regions, guint count, int servers);
