/* What starting a swap and settling one share. See swap.h. */
#pragma once

#include "replication/restore/pause.h"
#include "replication/restore/stores.h"
#include "replication/restore/swap.h"

#define SWAP_STATE_FILE "swap.json"

enum { LOCK_RENEWAL_SECONDS = 5 };

typedef struct {
    const Restore *restore;
    Pause pause;
    json_t *state; /* as it is saved: see docs/formats.md */
    Manifest *plan;
    char *work;
    Retry lock_renewal;
    GError *schema_error;
    gint64 closed_at, opened_at;
} Swap;

void swap_clear(Swap *swap);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Swap, swap_clear)

/* swap_steps.c */

/* The stages are "closing", "exchanging" and "opening". */
bool swap_is_at(const Swap *swap, const char *stage);
/* Takes over the changes to the state, which count only once they are saved. */
bool swap_record(Swap *swap, json_t *changes, GError **error);
/* Those of the current attempt. They last until the next call. */
Stores swap_stores(Swap *swap);
/* Gives the regions, with the lock held and every chosen one closed. */
json_t *swap_close_and_lock(Swap *swap, gint64 seconds, GError **error);
bool swap_unlock(Swap *swap, GError **error);
/* Begins an attempt, and builds its stores aside. */
bool swap_build(Swap *swap, GError **error);
/* From serving to the point of no return. */
bool swap_commit(Swap *swap, const char *failsafe, gint64 seconds, GError **error);

/* swap_settle.c */

/* From any stage to regions that serve, whatever interrupts it. */
bool swap_conclude(Swap *swap, bool is_locked, GError **error);
