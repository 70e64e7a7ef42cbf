#include "replication/shards/deal.h"

#include "base/parallel.h"
#include "replication/shards/order.h"
#include "replication/staging.h"

enum { MOST_SHARDS_UNASKED = 200 };

/* Enough to make up for the start of a task. */
static const guint64 USUAL_SHARD_BYTES = 8ULL << 30;
/* With less, a worker's connections would idle until the DataNodes drop them. */
static const guint64 LEAST_BYTES_PER_SECOND = 256 << 10;

typedef struct {
    GPtrArray *files;
    guint64 load;
} Pile;

static int compare_piles(const void *a, const void *b, void *)
{
    guint64 first = ((const Pile *)a)->load;
    guint64 second = ((const Pile *)b)->load;
    return (first > second) - (first < second);
}

/* Each file, from the largest down, goes to the shard that has least so far. */
GPtrArray *shards_cut(const GPtrArray *files, unsigned count)
{
    GPtrArray *shards = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GSequence) piles = g_sequence_new(g_free);
    for (unsigned i = 0; i < count; i++) {
        g_ptr_array_add(shards, g_ptr_array_new());
        g_sequence_append(piles, g_memdup2(&(Pile){shards->pdata[i]}, sizeof(Pile)));
    }
    g_autoptr(GPtrArray) sorted = g_ptr_array_copy((GPtrArray *)files, NULL, NULL);
    g_ptr_array_set_free_func(sorted, NULL);
    plan_sort_for_sending(sorted);
    for (guint i = 0; i < sorted->len; i++) {
        GSequenceIter *lightest = g_sequence_get_begin_iter(piles);
        Pile *pile = g_sequence_get(lightest);
        g_ptr_array_add(pile->files, sorted->pdata[i]);
        pile->load += MAX(plan_file_bytes_left(sorted->pdata[i]), 1);
        g_sequence_sort_changed(lightest, compare_piles, NULL);
    }
    return shards;
}

/* One file can outweigh many shards, so most of the cap goes by size. */
guint64 shards_share(guint64 cap, guint64 bytes, guint64 all_bytes, unsigned count)
{
    guint64 even = cap / 4 / count;
    return even + (guint64)((unsigned __int128)(cap - even * count) * bytes / MAX(all_bytes, 1));
}

typedef struct {
    const Export *export;
    const Run *run;
    GPtrArray *shards;
    guint64 bytes_left;
} Deal;

/* What an earlier run began goes along, to be finished. */
static bool move_started(const Export *export, const GPtrArray *files, const char *directory, GError **error)
{
    for (guint i = 0; i < files->len; i++) {
        const PlanFile *file = files->pdata[i];
        if (!file->is_started)
            continue;
        g_autofree char *name = staging_file_name(file->key);
        g_autofree char *from = g_build_filename(export->staging, name, NULL);
        g_autofree char *to = g_build_filename(directory, name, NULL);
        if (!file_rename_strictly(export->to->files, from, to, FILE_REPLACE, error) &&
            !error_forgive(error, ERROR_NOT_FOUND))
            return false;
    }
    return true;
}

static bool make_shard(void *context, size_t index, GError **error)
{
    const Deal *deal = context;
    unsigned shard = (unsigned)index;
    const GPtrArray *files = deal->shards->pdata[shard];
    guint64 share =
        shards_share(deal->export->bytes_per_second, plan_bytes_left(files), deal->bytes_left, deal->shards->len);
    g_autofree char *list = order_format_list(files, share);
    g_autofree char *list_path = run_path(deal->run, shard, SHARD_LIST);
    g_autofree char *directory = run_path(deal->run, shard, SHARD_FILES_PREFIX "0");
    return file_make_directories(deal->run->files, directory, error) &&
           run_save(deal->run, list_path, bytes_of_string(list), error) &&
           move_started(deal->export, files, directory, error) && marker_create(deal->run, &(Marker){shard}, error);
}

json_t *shards_deal(Export *export, const Job *job, const Run *run, GError **error)
{
    g_autoptr(GPtrArray) missing = export_list_missing(export);
    guint64 left = plan_bytes_left(missing);
    gint64 usual = (gint64)MIN(left / USUAL_SHARD_BYTES + 1, MOST_SHARDS_UNASKED);
    unsigned asked = (unsigned)CLAMP(json_int_or(export->options, "shards", usual), 1, MAX_SHARDS);
    unsigned used = MIN(asked, missing->len);
    if (export->bytes_per_second)
        used = (unsigned)MIN(used, export->bytes_per_second / LEAST_BYTES_PER_SECOND);
    g_autoptr(GPtrArray) shards = shards_cut(missing, used);
    if (!parallel_run(&(Parallel){used, export->workers, make_shard, NULL, &(Deal){export, run, shards, left}}, error))
        return NULL;
    export->sent = (PlanTotal){export->sent.files + missing->len, export->sent.bytes + left};
    return order_new(export, job, run, asked, used);
}
