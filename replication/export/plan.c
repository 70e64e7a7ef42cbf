#include "replication/export/plan.h"

#include "base/parallel.h"

#include <string.h>

static void add_entry(void *context, const ManifestEntry *entry)
{
    Plan *plan = context;
    PlanFile *file = g_hash_table_lookup(plan->by_key, entry->key);
    if (!file) {
        size_t size = strlen(entry->key) + 1;
        file = g_malloc0(sizeof *file + size);
        memcpy(file->key, entry->key, size);
        g_ptr_array_add(plan->files, file);
        g_hash_table_insert(plan->by_key, file->key, file);
    }
    if (!file->has_size && entry->entry->has_file_size) {
        file->has_size = true;
        file->size = entry->entry->file_size;
    }
}

Plan *plan_new(const Manifest *manifest)
{
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){g_ptr_array_new_with_free_func(g_free), g_hash_table_new(g_str_hash, g_str_equal)};
    manifest_visit(manifest, add_entry, plan);
    return plan;
}

void plan_free(Plan *plan)
{
    g_hash_table_unref(plan->by_key);
    g_ptr_array_unref(plan->files);
    g_free(plan);
}

bool plan_fill_sizes(Plan *plan, const Location *location, GError **error)
{
    for (guint i = 0; i < plan->files->len; i++) {
        PlanFile *file = plan->files->pdata[i];
        if (file->has_size)
            continue;
        FileInfo info;
        g_autofree char *path = location_find_hfile(location, file->key, &info, error);
        if (!path)
            return false;
        file->has_size = true;
        file->size = info.size;
    }
    return true;
}

static PlanTotal total_of(const GPtrArray *files, const PlanState *state)
{
    PlanTotal total = {};
    for (guint i = 0; i < files->len; i++) {
        const PlanFile *file = files->pdata[i];
        if (!state || file->state == *state)
            total = (PlanTotal){total.files + 1, total.bytes + file->size};
    }
    return total;
}

PlanTotal plan_total(const Plan *plan)
{
    return total_of(plan->files, NULL);
}

PlanTotal plan_total_in(const Plan *plan, PlanState state)
{
    return total_of(plan->files, &state);
}

typedef struct {
    PlanWork *work;
    gint64 patience;
} Run;

static bool run_task(void *context, size_t index, GError **error)
{
    const Run *run = context;
    PlanWork *work = run->work;
    PlanFile *file = work->files->pdata[index];
    Retry retry = {};
    for (gint64 began; began = g_get_monotonic_time(), !work->task(work, file, error);) {
        /* The wait starts at the first failure, and again after an attempt that ran well for a long time. */
        if (!retry.deadline || g_get_monotonic_time() - began > run->patience * G_TIME_SPAN_SECOND)
            retry = retry_within(run->patience);
        if (!retry_again(&retry, error))
            return false;
    }
    work->bytes_done += work->counts_bytes ? 0 : file->size;
    work->files_done++;
    return true;
}

static void show(void *context)
{
    const PlanWork *work = ((Run *)context)->work;
    Progress progress = {work->label,         work->bytes_done, work->bytes_total,
                         work->bytes_skipped, work->files_done, work->files->len};
    work->session->console->progress(work->session->console, &progress);
}

bool plan_work_run(PlanWork *work, gint64 patience, GError **error)
{
    Run run = {work, patience};
    bool shown = work->label && work->files->len > 0;
    work->bytes_total = total_of(work->files, NULL).bytes;
    if (shown)
        show(&run);
    bool done = parallel_run(&(Parallel){work->files->len, work->workers, run_task, shown ? show : NULL, &run}, error);
    if (shown) {
        show(&run);
        work->session->console->progress(work->session->console, NULL);
    }
    return done;
}
