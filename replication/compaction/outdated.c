/* Altering a family rewrites no file, and no server tells how a file was written. So this reads the end of each. */
#include "base/parallel.h"
#include "replication/compaction/need.h"
#include "replication/compaction/run.h"
#include "replication/regions.h"

enum { WORKERS = 16 };

typedef struct {
    FileStore *root;
    const char *table;
    Need need;
    const json_t *doubtful;
    bool *outdated; /* for each of those */
} Search;

/* A file that has gone has been compacted meanwhile, and a damaged one is no matter for a compaction. */
static bool look_at_region(void *context, size_t index, GError **error)
{
    const Search *search = context;
    const json_t *item = json_array_get(search->doubtful, index);
    const char *region = json_text(json_object_get(item, "region"), "encoded");
    json_each (file, json_object_get(item, "files")) {
        g_autofree char *key = region_file_key(search->table, region, json_string_value(file));
        g_autoptr(HFileInfo) info = key ? hfile_read_info(search->root, key, error) : NULL;
        if (*error && !error_forgive(error, ERROR_NOT_FOUND) && !error_forgive(error, ERROR_CORRUPT))
            return false;
        search->outdated[index] |= info && need_is_outdated(&search->need, file, info);
    }
    return true;
}

bool run_find_outdated(Run *run, const char *table, json_t *doubtful, GError **error)
{
    size_t count = json_array_size(doubtful);
    if (count == 0 || run->lacks_files)
        return true;
    const Location *root = location_of_cluster(run->session, run->cluster, error);
    g_autofree bool *outdated = g_new0(bool, count);
    Search search = {root ? root->files : NULL, table, {json_object_get(run->schemas, table)}, doubtful, outdated};
    if (root)
        parallel_run(&(Parallel){count, WORKERS, look_at_region, NULL, &search}, error);
    json_each (item, doubtful)
        json_object_set_new(item, "outdated", json_boolean(outdated[item_index]));
    if (!*error || error_is(*error, ERROR_INTERRUPTED))
        return !*error;
    session_notice(run->session, "Skipping regions with one file in each store, whatever its codec or encoding. %s",
                   (*error)->message);
    g_clear_error(error);
    run->lacks_files = true;
    return true;
}
