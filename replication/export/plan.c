#include "replication/export/plan.h"

#include "base/parallel.h"
#include "replication/staging.h"

#include <string.h>

PlanFile *plan_add(Plan *plan, const char *key)
{
    PlanFile *file = g_hash_table_lookup(plan->by_key, key);
    if (!file) {
        size_t size = strlen(key) + 1;
        file = g_malloc0(sizeof *file + size);
        memcpy(file->key, key, size);
        g_ptr_array_add(plan->files, file);
        g_hash_table_insert(plan->by_key, file->key, file);
    }
    return file;
}

static void add_entry(void *plan, const ManifestEntry *entry)
{
    PlanFile *file = plan_add(plan, entry->key);
    if (!file->has_size && entry->entry->has_file_size) {
        file->has_size = true;
        file->size = entry->entry->file_size;
    }
}

Plan *plan_new(const Manifest *manifest)
{
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){g_ptr_array_new_with_free_func(g_free), g_hash_table_new(g_str_hash, g_str_equal)};
    if (manifest)
        manifest_visit(manifest, add_entry, plan);
    return plan;
}

void plan_free(Plan *plan)
{
    g_hash_table_unref(plan->by_key);
    g_ptr_array_unref(plan->files);
    g_free(plan);
}

GHashTable *plan_index_by_staging_name(const Plan *plan)
{
    GHashTable *by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < plan->files->len; i++)
        g_hash_table_insert(by_name, staging_file_name(((PlanFile *)plan->files->pdata[i])->key),
                            plan->files->pdata[i]);
    return by_name;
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

guint64 plan_file_bytes_left(const PlanFile *file)
{
    return file->state == PLAN_MISSING ? file->size - file->staged_size : 0;
}

guint64 plan_bytes_left(const GPtrArray *files)
{
    guint64 sum = 0;
    for (guint i = 0; i < files->len; i++)
        sum += plan_file_bytes_left(files->pdata[i]);
    return sum;
}

static int compare_most_left_first(const void *a, const void *b)
{
    guint64 first = plan_file_bytes_left(*(PlanFile *const *)a);
    guint64 second = plan_file_bytes_left(*(PlanFile *const *)b);
    return (first < second) - (first > second);
}

void plan_sort_for_sending(GPtrArray *files)
{
    g_ptr_array_sort(files, compare_most_left_first);
}

static bool run_task(void *context, size_t index, GError **error)
{
    PlanWork *work = context;
    PlanFile *file = work->files->pdata[index];
    if (!work->task(work, file, error))
        return false;
    work->bytes_done += work->counts_bytes ? 0 : file->size;
    work->files_done++;
    return true;
}

static void show(void *context)
{
    const PlanWork *work = context;
    Progress progress = {work->label,         work->bytes_done, work->bytes_total,
                         work->bytes_skipped, work->files_done, work->files->len};
    work->session->console->progress(work->session->console, &progress);
}

bool plan_work_run(PlanWork *work, gint64 patience, GError **error)
{
    bool shown = work->label && work->files->len > 0;
    work->bytes_total = total_of(work->files, NULL).bytes;
    if (shown)
        show(work);
    bool done = parallel_run(
        &(Parallel){work->files->len, work->workers, run_task, shown ? show : NULL, work, patience}, error);
    if (shown) {
        show(work);
        work->session->console->progress(work->session->console, NULL);
    }
    return done;
}
