#include "replication/restore/swap.h"

#include "base/interrupt.h"
#include "base/parallel.h"
#include "replication/journal.h"
#include "replication/regions.h"
#include "replication/restore/failsafe.h"
#include "replication/restore/fit.h"
#include "replication/restore/swap_steps.h"

enum { DEFAULT_MAX_PAUSE = 60, WORKERS = 16 };

gint64 swap_max_pause(const Restore *restore)
{
    return json_int_or(restore->options, "max_pause", DEFAULT_MAX_PAUSE);
}

static Swap swap_new(const Restore *restore, bool online, const json_t *only)
{
    return (Swap){restore,
                  {restore->cluster, restore->table, online, only},
                  json_pack("{si ss sb}", "format", JOURNAL_FORMAT, "stage", "closing", "online", online)};
}

static bool begin(const Restore *restore, const char *step, GError **error)
{
    return job_start_guard(restore->job, MAX(swap_max_pause(restore) / 4, 1), error) &&
           job_step(restore->job, step, undo_settle_swap(restore->cluster, restore->table), error);
}

/* Settles whatever came of the first part, whose error it keeps. What cannot be settled stays with the job. */
static bool end(Swap *swap, size_t depth, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_auto(Shield) shield = shield_raise();
    if (swap_conclude(swap, !*error, &problem) && job_keep_changes(swap->restore->job, depth, &problem))
        problem = g_steal_pointer(&swap->schema_error);
    else
        problem->code = ERROR_UNKNOWN;
    if (problem)
        error_set(error, (ErrorKind)problem->code, "%s", problem->message);
    return !*error;
}

bool swap_run(const Restore *restore, const char *failsafe, SwapOutcome *outcome, GError **error)
{
    bool online = json_flag(restore->options, "online");
    g_auto(Swap) swap = swap_new(restore, online, NULL);
    json_auto_t *regions = regions_list(restore->cluster, restore->table, error);
    swap.plan = regions ? fit_manifest(restore->manifest, regions, error) : NULL;
    if (!swap.plan || !failsafe_publish_plan(restore, swap.plan, error))
        return false;
    json_object_update_new(swap.state, json_pack("{ss ss sI}", "plan", swap.plan->description->name, "failsafe",
                                                 failsafe, "sequence", (json_int_t)restore->sequence));
    size_t depth = job_undo_depth(restore->job);
    if (!begin(restore, "swap", error) || !swap_build(&swap, error))
        return false;
    /* Half of the time is left for opening them again. */
    swap_commit(&swap, failsafe, online ? swap_max_pause(restore) / 2 : cluster_patience(restore->cluster), error);
    bool done = end(&swap, depth, error);
    *outcome = (SwapOutcome){!swap_is_at(&swap, "closing"), (swap.opened_at - swap.closed_at) / 1000};
    return done;
}

typedef struct {
    const Restore *restore;
    const json_t *regions;
    gint64 sequence;
} Marking;

/* Such a file sets where the ids go on from. Unlike a fence, it hides no logged edit from a replay. */
static bool mark_sequence(void *context, size_t index, GError **error)
{
    const Marking *marking = context;
    const char *region = json_text(json_array_get(marking->regions, index), "encoded");
    g_autofree char *directory = layout_region_path(marking->restore->table, region, "recovered.edits");
    g_autofree char *path = g_strdup_printf("%s/%" G_GINT64_FORMAT ".seqid", directory, marking->sequence);
    return file_save(marking->restore->root->files, path, (Bytes){}, error);
}

bool swap_reopen(const Restore *restore, const json_t *regions, gint64 sequence, GError **error)
{
    g_auto(Swap) swap = swap_new(restore, true, regions);
    size_t depth = job_undo_depth(restore->job);
    if (!begin(restore, "reopen", error))
        return false;
    json_auto_t *all = swap_close_and_lock(&swap, swap_max_pause(restore) / 2, error);
    json_auto_t *closed = regions_select(all, regions);
    Marking marking = {restore, closed, sequence};
    if (all && sequence)
        parallel_run(&(Parallel){json_array_size(closed), WORKERS, mark_sequence, NULL, &marking}, error);
    return end(&swap, depth, error);
}
