/* Has each region take its staged files, in rounds, for as long as regions split or move. */
#include "admin/loading.h"
#include "tabular/import/cutter.h"

typedef struct {
    Load *load;
    GPtrArray *files;  /* those to cut again */
    GPtrArray *groups; /* for each region that has files, an array of them */
    GAsyncQueue *idle; /* a Cluster for each worker, since a client serves one thread */
    GError *last_refusal;
} Round;

static GPtrArray *new_files(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)staged_file_free);
}

static bool cut_again(void *context, size_t index, GError **error)
{
    const Round *round = context;
    const StagedFile *file = round->files->pdata[index];
    g_autofree char *path = file->origin ? g_strdup(file->name) : loading_path(round->load->table, file->name);
    FileStore *store = file->origin ? file->origin : round->load->root->files;
    return cutter_cut_file(round->load, file->family, store, path, &(guint64){}, error);
}

static bool fit_to_regions(Round *round, GError **error)
{
    Load *load = round->load;
    g_autoptr(GPtrArray) spanning = round->files = new_files();
    for (guint i = load->staged->len; i-- > 0;) {
        const StagedFile *file = load->staged->pdata[i];
        if (!load_is_one_region(load, bytes_of_buffer(file->first_row), bytes_of_buffer(file->last_row)))
            g_ptr_array_add(spanning, g_ptr_array_steal_index_fast(load->staged, i));
    }
    if (spanning->len > 0)
        session_notice(load->session, "Regions have split, so %u file(s) are cut again.", spanning->len);
    return load_run_tasks(load, &(LoadTasks){"Cutting", spanning->len, cut_again, round}, error);
}

static int compare_files(const void *a, const void *b)
{
    return bytes_compare(bytes_of_buffer((*(StagedFile *const *)a)->first_row),
                         bytes_of_buffer((*(StagedFile *const *)b)->first_row));
}

/* Takes all the load's files. */
static GPtrArray *group_by_region(Load *load)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_sort(load->staged, compare_files);
    for (const json_t *previous = NULL; load->staged->len > 0;) {
        StagedFile *file = g_ptr_array_steal_index(load->staged, load->staged->len - 1);
        const json_t *region = regions_find(load->regions, bytes_of_buffer(file->first_row));
        if (region != previous)
            g_ptr_array_add(groups, new_files());
        g_ptr_array_add(groups->pdata[groups->len - 1], file);
        previous = region;
    }
    return groups;
}

static json_t *offer(const Round *round, const GPtrArray *group, GError **error)
{
    json_t *files = json_object();
    for (guint i = 0; i < group->len; i++) {
        const StagedFile *file = group->pdata[i];
        g_autofree char *name = bytes_escape(bytes_of_string(file->name));
        json_object_set_new(files, name, json_string(file->family->name));
    }
    Cluster *cluster = g_async_queue_pop(round->idle);
    Bytes row = bytes_of_buffer(((StagedFile *)group->pdata[0])->first_row);
    json_t *input = json_pack("{ss so so sI}", "table", round->load->table, "row", json_escaped(row), "files", files,
                              "timeout", (json_int_t)cluster_patience(cluster));
    json_t *reply = admin_call_new(cluster, ADMIN_LOAD_FILES, input, error);
    g_async_queue_push_front(round->idle, cluster);
    return reply;
}

/* Files that are refused go back among the load's. */
static bool load_group(void *context, size_t index, GError **error)
{
    Round *round = context;
    Load *load = round->load;
    GPtrArray *group = round->groups->pdata[index];
    json_auto_t *reply = offer(round, group, error);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&load->lock);
    load->may_have_loaded |= json_flag(reply, "loaded") || error_is(*error, ERROR_UNKNOWN);
    if (!reply && !error_traits(*error)->passing)
        return false;
    if (json_flag(reply, "loaded")) {
        load->files_loaded += group->len;
        for (guint i = 0; i < group->len; i++)
            load->bytes_loaded += ((StagedFile *)group->pdata[i])->size;
        return true;
    }
    g_clear_error(&round->last_refusal);
    round->last_refusal = g_steal_pointer(error);
    while (group->len > 0)
        g_ptr_array_add(load->staged, g_ptr_array_steal_index_fast(group, 0));
    return true;
}

static bool run_rounds(Round *round, GError **error)
{
    Load *load = round->load;
    gint64 patience = cluster_patience(load->session->cluster);
    for (Retry retry = retry_within(patience); load->staged->len > 0;) {
        guint64 before = load->files_loaded;
        if (!load_find_regions(load, error) && retry_again(&retry, error))
            continue;
        if (*error || !fit_to_regions(round, error))
            return false;
        g_autoptr(GPtrArray) groups = round->groups = group_by_region(load);
        if (!load_run_tasks(load, &(LoadTasks){"Loading", groups->len, load_group, round}, error))
            return false;
        if (load->files_loaded > before)
            retry = retry_within(patience);
        else if (retry_expired(&retry))
            return fail(error, ERROR_BUSY, "The regions of %s do not take their files. %s", load->table,
                        round->last_refusal ? round->last_refusal->message : "They are not as hbase:meta has them.");
        else if (!retry_pause(&retry, error))
            return false;
    }
    return true;
}

/* A server that cannot expand a block says no more than that the file is corrupt. */
static void explain_zstd(const Load *load, GError **error)
{
    for (guint i = 0; i < load->family_count && strstr((*error)->message, "Problem reading"); i++) {
        if (load->families[i].is_used && load->families[i].style.packing.codec == CODEC_ZSTD) {
            error_append(error, "For ZSTD, hbase.io.compress.zstd.codec must be in hbsh's site files as it is in the "
                                "servers'.");
            return;
        }
    }
}

bool load_commit(Load *load, GError **error)
{
    if (!job_step(load->job, "load", NULL, error))
        return false;
    g_autoptr(GAsyncQueue) idle = g_async_queue_new_full((GDestroyNotify)cluster_free);
    for (unsigned i = 0; i < load->workers; i++)
        g_async_queue_push(idle,
                           cluster_new(load->session->config, (json_t *)cluster_settings(load->session->cluster)));
    Round round = {load, .idle = idle};
    if (!run_rounds(&round, error))
        explain_zstd(load, error);
    g_clear_error(&round.last_refusal);
    return !*error;
}
