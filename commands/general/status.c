/* The stock shell's text for the cluster's status. */
#include "base/text.h"
#include "commands/general/general.h"

typedef struct {
    const char *label, *key;
} Figure;

static const Figure server_figures[] = {
    {"numberOfStores", "stores"},
    {"numberOfStorefiles", "storefiles"},
    {"storefileUncompressedSizeMB", "store_uncompressed_size_mb"},
    {"storefileSizeMB", "storefile_size_mb"},
    {"memstoreSizeMB", "mem_store_size_mb"},
    {"storefileIndexSizeKB", "storefile_index_size_kb"},
    {"readRequestsCount", "read_requests_count"},
    {"filteredReadRequestsCount", "filtered_read_requests_count"},
    {"writeRequestsCount", "write_requests_count"},
    {},
};

static const Figure region_figures[] = {
    {"numberOfStores", "stores"},
    {"numberOfStorefiles", "storefiles"},
    {"storeRefCount", "store_ref_count"},
    {"storefileUncompressedSizeMB", "store_uncompressed_size_mb"},
    {"lastMajorCompactionTimestamp", "last_major_compaction_ts"},
    {"storefileSizeMB", "storefile_size_mb"},
    {"memstoreSizeMB", "mem_store_size_mb"},
    {"readRequestsCount", "read_requests_count"},
    {"writeRequestsCount", "write_requests_count"},
    {},
};

static const Figure shared_figures[] = {
    {"rootIndexSizeKB", "root_index_size_kb"},
    {"totalStaticIndexSizeKB", "total_static_index_size_kb"},
    {"totalStaticBloomSizeKB", "total_static_bloom_size_kb"},
    {"totalCompactingKVs", "total_compacting_kvs"},
    {"currentCompactedKVs", "current_compacted_kvs"},
    {},
};

static gint64 sum_of(const json_t *regions, const char *key)
{
    gint64 sum = 0;
    json_each (region, regions)
        sum += json_int(region, key);
    return sum;
}

/* HBase's own REST gateway tells only some of the figures. */
static bool is_told(const json_t *regions, const char *key)
{
    return json_array_size(regions) == 0 || json_object_get(json_array_get(regions, 0), key);
}

static void append_figures(GString *out, const Figure *figures, const json_t *regions)
{
    gint64 uncompressed = sum_of(regions, "store_uncompressed_size_mb");
    for (const Figure *figure = figures; figure->label; figure++) {
        gint64 sum = sum_of(regions, figure->key);
        if (is_told(regions, figure->key))
            g_string_append_printf(out, "%s=%" G_GINT64_FORMAT ", ", figure->label, sum);
        if (text_equal(figure->key, "storefile_size_mb") && uncompressed)
            g_string_append_printf(out, "compressionRatio=%.4f, ", (double)sum / (double)uncompressed);
    }
}

static void append_load(GString *out, const Figure *figures, const json_t *regions)
{
    append_figures(out, figures, regions);
    append_figures(out, shared_figures, regions);
    gint64 total = sum_of(regions, "total_compacting_kvs");
    g_autofree char *progress =
        total ? text_of_float((float)sum_of(regions, "current_compacted_kvs") / (float)total) : NULL;
    g_string_append_printf(out, "compactionProgressPct=%s, ", progress ? progress : "NaN");
}

static void append_list(GString *out, const json_t *names)
{
    g_string_append_c(out, '[');
    json_each (name, names)
        g_string_append_printf(out, "%s%s", name_index ? ", " : "", json_string_value(name));
    g_string_append(out, "]\n");
}

void status_append_server(GString *out, const char *before, const json_t *name)
{
    g_auto(GStrv) parts = g_strsplit(json_is_string(name) ? json_string_value(name) : "", ",", 3);
    if (g_strv_length(parts) == 3)
        g_string_append_printf(out, "%s%s:%s %s\n", before, parts[0], parts[1], parts[2]);
}

/* In place of the last comma. */
static void end_line(GString *out)
{
    g_string_append_c(g_string_truncate(out, out->len - strlen(", ")), '\n');
}

static void append_region(GString *out, json_t *region)
{
    json_auto_t *alone = json_pack("[O]", region);
    g_autofree char *quoted = g_strescape(json_text(region, "name"), NULL);
    g_autofree char *locality = text_of_float((float)json_number_value(json_object_get(region, "data_locality")));
    g_string_append_printf(out, "        \"%s\"\n            ", quoted);
    append_load(out, region_figures, alone);
    if (is_told(alone, "data_locality"))
        g_string_append_printf(out, "completeSequenceId=%" G_GINT64_FORMAT ", dataLocality=%s, ",
                               json_int(region, "complete_sequence_id"), locality);
    end_line(out);
}

static void append_live_server(GString *out, const json_t *server, bool detailed)
{
    const json_t *regions = json_object_get(server, "regions");
    status_append_server(out, "    ", json_object_get(server, "name"));
    g_string_append(out, "        ");
    if (json_object_get(server, "requests_per_second"))
        g_string_append_printf(out, "requestsPerSecond=%" G_GINT64_FORMAT ".0, ",
                               json_int(server, "requests_per_second"));
    g_string_append_printf(
        out, "numberOfOnlineRegions=%zu, usedHeapMB=%" G_GINT64_FORMAT ", maxHeapMB=%" G_GINT64_FORMAT ", ",
        json_array_size(regions), json_int(server, "used_heap_mb"), json_int(server, "max_heap_mb"));
    append_load(out, server_figures, regions);
    if (json_object_get(server, "coprocessors"))
        append_list(g_string_append(out, "coprocessors="), json_object_get(server, "coprocessors"));
    else
        end_line(out);
    json_each (region, detailed ? regions : NULL)
        append_region(out, region);
}

static void append_masters(GString *out, const json_t *result, bool detailed)
{
    const json_t *backups = json_object_get(result, "backup_masters");
    const json_t *moving = json_object_get(result, "in_transition");
    if (detailed)
        g_string_append_printf(out, "%zu regionsInTransition\n", json_array_size(moving));
    json_each (region, detailed ? moving : NULL)
        g_string_append_printf(out, "    %s state=%s\n", json_text(region, "name"), json_text(region, "state"));
    status_append_server(out, "active master:  ", json_object_get(result, "master"));
    g_string_append_printf(out, "%zu backup masters\n", json_array_size(backups));
    json_each (backup, backups)
        status_append_server(out, "    ", backup);
    if (detailed)
        append_list(g_string_append(out, "master coprocessors: "), json_object_get(result, "master_coprocessors"));
}

static bool shows_loads(const json_t *args)
{
    return text_equal(json_text(args, "format"), "simple") || text_equal(json_text(args, "format"), "detailed");
}

static void render_servers(GString *out, const json_t *args, const json_t *result)
{
    const json_t *servers = json_object_get(result, "servers");
    const json_t *backups = json_object_get(result, "backup_masters");
    const json_t *dead = json_object_get(result, "dead_servers");
    size_t regions = 0;
    json_each (server, servers)
        regions += json_array_size(json_object_get(server, "regions"));
    bool detailed = text_equal(json_text(args, "format"), "detailed");
    if (!shows_loads(args)) {
        if (backups)
            g_string_append_printf(out, "1 active master, %zu backup masters, ", json_array_size(backups));
        g_string_append_printf(out, "%zu servers, %zu dead, %.4f average load\n", json_array_size(servers),
                               json_array_size(dead), (double)regions / (double)MAX(json_array_size(servers), 1));
        return;
    }
    if (detailed)
        g_string_append_printf(out, "version %s\n", json_text(result, "version"));
    if (backups)
        append_masters(out, result, detailed);
    g_string_append_printf(out, "%zu live servers\n", json_array_size(servers));
    json_each (server, servers)
        append_live_server(out, server, detailed);
    g_string_append_printf(out, "%zu dead servers\n", json_array_size(dead));
    json_each (name, dead)
        g_string_append_printf(out, "    %s\n", json_string_value(name));
    if (!detailed && backups)
        g_string_append_printf(out, "Aggregate load: %" G_GINT64_FORMAT ", regions: %zu\n",
                               sum_of(servers, "requests_per_second"), regions);
}

static json_t *status(Session *session, const json_t *args, GError **error)
{
    if (text_equal(json_text(args, "format"), "tasks"))
        return admin_call(session_cluster(session), ADMIN_LIST_TASKS, NULL, error);
    /* A gateway, which has no identity, would show no replication at all. */
    if (text_equal(json_text(args, "format"), "replication") && !cluster_identity(session_cluster(session), error))
        return NULL;
    return admin_call_new(session_cluster(session), ADMIN_STATUS, json_pack("{sb}", "brief", !shows_loads(args)),
                          error);
}

static void render_status(GString *out, const json_t *args, const json_t *result)
{
    if (text_equal(json_text(args, "format"), "tasks"))
        status_render_tasks(out, args, result);
    else if (text_equal(json_text(args, "format"), "replication"))
        status_render_replication(out, args, result);
    else
        render_servers(out, args, result);
}

const Command status_commands[] = {
    {
        .name = "status",
        .summary = "Show the cluster's servers, and their load, replication or tasks",
        .details = "The format is summary, simple, detailed, replication or tasks. The side of replication is source, "
                   "sink or both.",
        .params =
            PARAMS({"format", PARAM_STRING, .choices = "summary|simple|detailed|replication|tasks", .optional = true},
                   {"side", PARAM_STRING, .choices = "source|sink|both", .optional = true}),
        .example = "status\nstatus 'detailed'\nstatus 'replication', 'source'",
        .run = status,
        .render = render_status,
    },
    {},
};
