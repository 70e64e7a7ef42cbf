/* Split keys from what a table holds. A small one has its keys scanned. Of a large one only region sizes and a few
 * index blocks are read, so the work depends on the number of regions and not on their size. */
#include "base/interrupt.h"
#include "commands/dml/pager.h"
#include "commands/keys/internal.h"
#include "replication/location.h"
#include "replication/regions.h"
#include "tabular/keys/indexes.h"

enum { LARGEST_SCANNED_MB = 64 };

static bool scan_keys(const Session *session, const char *table, KeySample *sample, GError **error)
{
    g_auto(Pager) pager = {session_cluster(session),
                           json_pack("{ss sb sb}", "table", table, "keys_only", true, "cache_blocks", false), true};
    while (!pager.done && interrupt_check(error)) {
        json_auto_t *page = pager_next(&pager, error);
        for (const char *line = json_text(page, "keys"), *end; line && (end = strchr(line, '\n')); line = end + 1) {
            g_autoptr(GString) key = bytes_unescape((Bytes){(size_t)(end - line), (guint8 *)line}, error);
            if (!key)
                return false;
            sample_offer(sample, bytes_of_buffer(key));
        }
    }
    return !*error;
}

static bool read_indexes(Session *session, IndexSurvey *survey, KeySample *sample, GError **error)
{
    json_auto_t *files = regions_list_files(session_cluster(session), survey->table, error);
    const Location *root = files ? location_find(session, NULL, error) : NULL;
    survey->files = files;
    survey->store = root ? root->files : NULL;
    if (root && indexes_sample(survey, sample, error))
        return true;
    if (!error_is(*error, ERROR_INTERRUPTED))
        error_append(error, "METHOD => 'scan' needs no files, but has the servers read the whole table.");
    return false;
}

json_t *existing_splits(Session *session, const char *table, const json_t *args, gint64 *wanted, GError **error)
{
    json_auto_t *regions = regions_list_with_loads(session_cluster(session), table, error);
    if (!regions)
        return NULL;
    gint64 total_mb = 0, memstore_mb = 0;
    json_each (region, regions) {
        if (!json_object_get(region, "load"))
            return fail_null(error, ERROR_FAILED, "Region %s of %s is not open, so its size is not known.",
                             json_text(region, "encoded"), table);
        total_mb += region_megabytes(region);
        memstore_mb += json_int(json_object_get(region, "load"), "mem_store_size_mb");
    }
    if (!json_object_get(args, "numregions") && json_array_size(regions) > 1)
        *wanted = (gint64)json_array_size(regions);
    const char *method = json_text(args, "method");
    bool scans = method ? text_equal(method, "scan") : total_mb <= LARGEST_SCANNED_MB;
    if (!scans && memstore_mb * 10 > total_mb)
        session_notice(session, "Rows that are still in memory do not count. To count them, flush '%s' first.", table);
    g_auto(KeySample) sample = sample_new();
    if (scans ? !scan_keys(session, table, &sample, error)
              : !read_indexes(session, &(IndexSurvey){table, regions, *wanted}, &sample, error))
        return NULL;
    if (sample.keys->len == 0)
        return fail_null(error, ERROR_FAILED, "Table %s has no %s to go by. Give a sample file, or a salt.", table,
                         scans ? "rows" : "files");
    sample_sort(&sample);
    return sample_splits(&sample, *wanted, scans);
}
