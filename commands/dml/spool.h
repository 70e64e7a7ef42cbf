/* A queue of blocks of text, from one thread to another, that keeps its backlog in a temporary file. The caller sees to
 * locking. A spool of zeros is empty. */
#pragma once

#include "base/bytes.h"

#include <stdio.h>

typedef struct {
    GString *newest; /* what has come since the last spill */
    FILE *file;      /* has no name; each block has its length before it */
    off_t read_at, write_at;
} Spool;

void spool_clear(Spool *spool);
void spool_add(Spool *spool, Bytes text);
/* Whether the part in memory is large enough to spill. */
bool spool_is_full(const Spool *spool);
/* Moves that part to the file. If the disk has no room, it stays where it is. */
bool spool_spill(Spool *spool);

bool spool_is_empty(const Spool *spool);
/* The oldest text. What was added in one piece is never cut. */
GString *spool_take(Spool *spool, GError **error);
