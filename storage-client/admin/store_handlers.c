/* Operations on regions' memstores, files and cached blocks, which go straight to their servers. */
#include "admin/find.h"
#include "admin/servers.h"
#include "base/text.h"
#include "hbase/regions.pb-c.h"
#include "hbase/sweep.h"

typedef struct {
    const json_t *regions;
    const char *server;
    json_int_t count;
} Chosen;

/* With no start code, which discovery does not give for hbase:meta. */
static char *host_and_port(const Region *region)
{
    return g_strdup_printf("%s,%d", region->server.host, region->server.port);
}

static bool is_chosen(void *context, const Region *region)
{
    const Chosen *chosen = context;
    g_autofree char *place = host_and_port(region);
    return (!chosen->regions || json_has_string(chosen->regions, region->encoded)) &&
           (!chosen->server || servers_name_matches(chosen->server, place));
}

static void count_region(void *context, const Region *, const void *)
{
    ((Chosen *)context)->count++;
}

/* A server would meet an unknown family with a NullPointerException. */
static bool check_family(HBase *hbase, const json_t *input, GError **error)
{
    const char *family = json_text(input, "family");
    if (!family || !json_text(input, "table"))
        return true;
    json_auto_t *schema = handle_get_schema(hbase, input, error);
    return schema &&
           (json_find(json_object_get(schema, "families"), "name", family) ||
            fail(error, ERROR_NOT_FOUND, "Table %s has no column family '%s'.", json_text(input, "table"), family));
}

/* A server may have no regions, or have hbase:meta, which is not among its own rows. */
static bool sweep_server(HBase *hbase, Sweep sweep, GError **error)
{
    if (!sweep_regions(hbase, &sweep, error) && !error_forgive(error, ERROR_NOT_FOUND))
        return false;
    sweep.table = META_TABLE;
    return sweep_regions(hbase, &sweep, error) || error_forgive(error, ERROR_NOT_FOUND);
}

static json_t *sweep_chosen(HBase *hbase, const json_t *input, Sweep sweep, GError **error)
{
    if (!json_object_get(input, "table") && !json_object_get(input, "regions") && !json_object_get(input, "server"))
        return fail_null(error, ERROR_USAGE, "Name a table, regions or a server.");
    json_auto_t *server = json_text(input, "server") ? servers_choose(hbase, "live", input, error) : NULL;
    if (*error || !check_family(hbase, input, error))
        return NULL;
    Chosen chosen = {json_object_get(input, "regions"), json_string_value(json_array_get(server, 0))};
    g_autoptr(GString) row = json_object_get(input, "row") ? json_unescaped(json_object_get(input, "row")) : NULL;
    sweep.row = row;
    sweep.table = json_text(input, "table");
    sweep.wanted = is_chosen;
    sweep.visit = count_region;
    sweep.context = &chosen;
    sweep.timeout_seconds = servers_patience(hbase, input);
    bool whole_server = !sweep.table && !chosen.regions && !json_text(input, "family");
    if (whole_server ? !sweep_server(hbase, sweep, error) : !sweep_regions(hbase, &sweep, error))
        return NULL;
    return json_pack("{sI}", "regions", chosen.count);
}

json_t *handle_flush(HBase *hbase, const json_t *input, GError **error)
{
    g_autoptr(GString) family = json_unescaped(json_object_get(input, "family"));
    Pb__FlushRegionRequest request = PB__FLUSH_REGION_REQUEST__INIT;
    request.has_family = family->len > 0;
    request.family = bytes_of_buffer(family);
    Sweep sweep = {.call = {"FlushRegion", &request, &pb__flush_region_response__descriptor},
                   .specifier = &request.region};
    return sweep_chosen(hbase, input, sweep, error);
}

static json_t *compact(HBase *hbase, const json_t *input, bool major, GError **error)
{
    g_autoptr(GString) family = json_unescaped(json_object_get(input, "family"));
    Pb__CompactRegionRequest request = PB__COMPACT_REGION_REQUEST__INIT;
    request.major = major;
    request.has_family = family->len > 0;
    request.family = bytes_of_buffer(family);
    Sweep sweep = {.call = {"CompactRegion", &request, &pb__compact_region_response__descriptor},
                   .specifier = &request.region};
    return sweep_chosen(hbase, input, sweep, error);
}

json_t *handle_major_compact(HBase *hbase, const json_t *input, GError **error)
{
    return compact(hbase, input, true, error);
}

json_t *handle_minor_compact(HBase *hbase, const json_t *input, GError **error)
{
    return compact(hbase, input, false, error);
}

static bool is_placed(void *, const Region *region)
{
    return region_is_placed(region);
}

/* MINOR and MAJOR are the two bits of MAJOR_AND_MINOR. */
static void add_state(void *state, const Region *, const void *reply)
{
    *(int *)state |= (int)((const Pb__GetRegionInfoResponse *)reply)->compaction_state;
}

json_t *handle_compaction_state(HBase *hbase, const json_t *input, GError **error)
{
    int state = 0;
    Pb__GetRegionInfoRequest request = PB__GET_REGION_INFO_REQUEST__INIT;
    request.compaction_state = true;
    Sweep sweep = {
        .table = json_text(input, "table"),
        .call = {"GetRegionInfo", &request, &pb__get_region_info_response__descriptor},
        .specifier = &request.region,
        .visit = add_state,
        .wanted = is_placed,
        .context = &state,
        .timeout_seconds = hbase->timeout_seconds,
    };
    /* Nothing is being compacted in a table that is disabled, or that has no region open. */
    if (meta_require_serving(hbase, sweep.table, error) && !sweep_regions(hbase, &sweep, error))
        error_forgive(error, ERROR_NOT_FOUND);
    if (*error && !error_forgive(error, ERROR_DISABLED))
        return NULL;
    return json_pack("{ss}", "state",
                     wire_enum_name(&pb__get_region_info_response__compaction_state__descriptor, state));
}

/* Maps each server to the whole names of its regions. */
static json_t *group_by_server(HBase *hbase, const char *table, GError **error)
{
    bool exists = meta_require_serving(hbase, table, error) || error_forgive(error, ERROR_DISABLED);
    g_autoptr(GPtrArray) regions = exists ? find_regions(hbase, table, error) : NULL;
    json_t *groups = regions ? json_object() : NULL;
    for (guint i = 0; regions && i < regions->len; i++) {
        const Region *region = regions->pdata[i];
        g_autofree char *server = host_and_port(region);
        if (region_is_placed(region) && !json_object_get(groups, server))
            json_object_set_new(groups, server, json_array());
        if (region_is_placed(region))
            json_array_append_new(json_object_get(groups, server), json_escaped(bytes_of_buffer(region->name)));
    }
    return groups;
}

json_t *handle_clear_block_cache(HBase *hbase, const json_t *input, GError **error)
{
    json_auto_t *groups = group_by_server(hbase, json_text(input, "table"), error);
    json_auto_t *failed = json_array();
    json_int_t blocks = 0, capacity = 0;
    const char *server;
    json_t *regions;
    json_object_foreach (groups, server, regions) {
        json_auto_t *one = json_pack("{ss}", "server", server);
        JsonCall call = {"ClearRegionBlockCache", &pb__clear_region_block_cache_request__descriptor,
                         &pb__clear_region_block_cache_response__descriptor, json_pack("{sO}", "region", regions)};
        json_auto_t *replies = servers_call(hbase, "live", one, &call, error);
        if (!replies)
            return NULL;
        const json_t *stats = json_object_get(json_array_get(json_object_get(replies, "servers"), 0), "stats");
        blocks += json_int(stats, "evicted_blocks");
        capacity += json_int(stats, "max_cache_size");
        json_each (exception, json_object_get(stats, "exception"))
            json_array_append(failed, json_object_get(exception, "region"));
    }
    return groups ? json_pack("{sI sI sO}", "evicted_blocks", blocks, "max_cache_size", capacity, "failed", failed)
                  : NULL;
}
