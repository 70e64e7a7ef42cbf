#include "replication/restore/online.h"

#include "base/text.h"
#include "replication/compaction/rewrite.h"
#include "replication/regions.h"
#include "replication/restore/fit.h"
#include "replication/restore/swap.h"

/* In milliseconds, from `make bench` on a small machine. A server closes and opens its own regions, a few at a time,
 * while the master and the NameNode work for all. */
enum { FIXED_COST = 1500, MASTER_COST_PER_REGION = 8, NAMENODE_COST_PER_STORE = 2, SERVER_COST_PER_FILE = 15 };

/* How many times its proper size a region may be while it waits to be split: after a merge, and with no merge. */
enum { MERGED_EXCESS = 2, UNSPLIT_EXCESS = 8 };

static gint64 count_files(const ManifestRegion *part)
{
    size_t files = 0;
    for (size_t i = 0; i < part->n_family_files; i++)
        files += part->family_files[i]->n_store_files;
    return (gint64)files;
}

gint64 online_estimate_pause(const Restore *restore)
{
    g_autoptr(GArray) spans = fit_find_spans(restore->manifest, restore->regions);
    g_autoptr(GPtrArray) parts = manifest_serving_regions(restore->manifest);
    gint64 families = (gint64)json_array_size(json_object_get(restore->schema, "families"));
    json_auto_t *files_by_server = json_object();
    gint64 shared = 0;
    gint64 most_files = 0;
    for (guint i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        const json_t *region = json_array_get(restore->regions, span->first);
        const char *server = json_text(region, "server") ? json_text(region, "server") : "";
        gint64 replicas = 1 + (gint64)json_array_size(json_object_get(region, "replicas"));
        gint64 files = families;
        for (guint part = span->first_part; part < span->first_part + span->parts; part++)
            files += count_files(parts->pdata[part]);
        files = files * replicas + json_int(files_by_server, server);
        json_object_set_new(files_by_server, server, json_integer(files));
        most_files = MAX(most_files, files);
        shared += replicas * MASTER_COST_PER_REGION + families * NAMENODE_COST_PER_STORE;
    }
    return FIXED_COST + shared + most_files * SERVER_COST_PER_FILE;
}

static bool check_size(const Restore *restore, const Span *span, bool can_split, GError **error)
{
    guint64 bytes = 0;
    for (guint i = span->first; span->count > 1 && i < span->first + span->count; i++)
        bytes += region_bytes(json_array_get(restore->regions, i));
    bytes = MAX(bytes, span->bytes);
    guint64 proper = MAX(regions_size_limit(restore->cluster, restore->schema), span->most_bytes);
    if (bytes / (span->count > 1 || !can_split ? MERGED_EXCESS : UNSPLIT_EXCESS) <= proper)
        return true;
    g_autofree char *size = text_of_size(bytes);
    return fail(error, ERROR_FAILED,
                "Its regions are too unlike the snapshot's: the %u from key '%s' would have to be one, of %s.",
                MAX(span->count, span->parts), json_text(json_array_get(restore->regions, span->first), "start"), size);
}

/* A region that holds references will not merge until it has been compacted. */
static bool check_mergeable(const Restore *restore, const json_t *merging, GError **error)
{
    json_auto_t *blocked =
        reshape_check_allowed(restore, restore->old_schema, "merge", error)
            ? compaction_find(restore->cluster, restore->table, merging, compaction_is_reference, error)
            : NULL;
    if (blocked &&
        (json_object_size(blocked) == 0 || compaction_check_enabled(restore->old_schema, restore->table, error)))
        return true;
    if (error_is(*error, ERROR_FAILED))
        g_prefix_error(error, "%zu of its regions must first be merged to fit the snapshot's. ",
                       json_array_size(merging));
    return false;
}

static bool check_regions(const Restore *restore, GError **error)
{
    g_autoptr(GArray) spans = fit_find_spans(restore->manifest, restore->regions);
    g_autoptr(GError) no_splits = NULL;
    reshape_check_allowed(restore, restore->schema, "split", &no_splits);
    json_auto_t *merging = json_array();
    for (guint i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        if (!check_size(restore, span, !no_splits, error))
            return false;
        for (guint j = span->first; span->count > 1 && j < span->first + span->count; j++)
            json_array_append(merging, json_object_get(json_array_get(restore->regions, j), "encoded"));
    }
    return json_array_size(merging) == 0 || check_mergeable(restore, merging, error);
}

static bool check_all(const Restore *restore, GError **error)
{
    if (cluster_is_before(restore->cluster, SWAP_FIRST_RELEASE, error))
        return fail(error, ERROR_FAILED, "It needs HBase " SWAP_FIRST_RELEASE " or later.");
    if (!text_equal(restore->state, "ENABLED"))
        return fail(error, ERROR_FAILED, "It is not enabled.");
    if (restore_has_mob(restore))
        return fail(error, ERROR_FAILED, "It has a MOB family, whose values lie outside its regions.");
    gint64 estimate = online_estimate_pause(restore);
    if (estimate > swap_max_pause(restore) * 1000)
        return fail(error, ERROR_FAILED,
                    "Its clients would wait about %.1f s, and MAX_PAUSE is %" G_GINT64_FORMAT " s.",
                    (double)estimate / 1000, swap_max_pause(restore));
    return check_regions(restore, error);
}

bool online_check(const Restore *restore, GError **error)
{
    if (check_all(restore, error))
        return true;
    if (error_is(*error, ERROR_FAILED))
        error_set(error, ERROR_FAILED, "Table %s cannot be restored ONLINE, and is unchanged. %s", restore->table,
                  (*error)->message);
    return false;
}
