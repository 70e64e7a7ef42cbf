/* Whether a table can be read. */
#include "admin/find.h"
#include "admin/handlers.h"
#include "base/interrupt.h"
#include "base/parallel.h"
#include "hbase/scanner.h"

enum { REGIONS_PER_CLIENT = 6, MOST_CLIENTS = 16 };

static void ignore_row(void *, Pb__Cell *const *, size_t)
{
}

/* Opening a scanner seeks in every file of the region, so one reply proves enough. */
static bool probe_region(HBase *hbase, const Region *region, void *, GError **error)
{
    pb_auto Pb__Scan *scan = wire_new(&pb__scan__descriptor);
    scan->start_row = wire_own_bytes(region->info->start_key);
    scan->cache_blocks = false;
    scan->max_result_size = 1;
    g_auto(Scanner) scanner = {hbase, region->server, region_specifier(region), scan, ignore_row};
    return scanner_next(&scanner, 1, error);
}

typedef struct {
    const Reach *reach;
    const GPtrArray *regions;
    bool *has_served; /* for each region */
    unsigned shares;
} Probing;

/* The quick way: a client of its own tries each region where it was listed, and stops at the first trouble. */
static bool probe_share(void *context, size_t share, GError **error)
{
    const Probing *probing = context;
    g_autoptr(GError) trouble = NULL;
    HBase *hbase = hbase_new(probing->reach->config, probing->reach->settings, &trouble);
    size_t count = probing->regions->len;
    for (size_t i = count * share / probing->shares; i < count * (share + 1) / probing->shares && !trouble; i++) {
        const Region *region = probing->regions->pdata[i];
        probing->has_served[i] = region_is_placed(region) && probe_region(hbase, region, NULL, &trouble);
    }
    g_clear_pointer(&hbase, hbase_free);
    return interrupt_check(error);
}

static int compare_servers(const void *a, const void *b)
{
    return strcmp((*(Region *const *)a)->server.host, (*(Region *const *)b)->server.host);
}

/* Checks that the regions cover all keys, and that each serves a read. */
json_t *handle_probe_regions(HBase *hbase, const json_t *input, GError **error)
{
    const char *table = json_text(input, "table");
    g_autoptr(GPtrArray) regions = NULL;
    for (Retry retry = retry_within(hbase->timeout_seconds); !regions || !meta_regions_are_whole(regions);) {
        if (regions && retry_expired(&retry))
            return fail_null(error, ERROR_CORRUPT, "The regions of %s have a hole or an overlap.", table);
        if (regions && !retry_pause(&retry, error))
            return NULL;
        g_clear_pointer(&regions, g_ptr_array_unref);
        if (!meta_require_serving(hbase, table, error) || !(regions = meta_list_regions(hbase, table, error)))
            return NULL;
    }
    /* So that each client connects to few servers. */
    g_ptr_array_sort(regions, compare_servers);
    g_autofree bool *has_served = g_new0(bool, regions->len);
    Probing probing = {hbase->reach, regions, has_served, MIN(regions->len / REGIONS_PER_CLIENT, MOST_CLIENTS)};
    if (!parallel_run(&(Parallel){probing.shares, probing.shares, probe_share, NULL, &probing}, error))
        return NULL;
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = regions->pdata[i];
        RowAction action = {table, region->info->start_key, false, EFFECT_READS, probe_region};
        if (!has_served[i] && !meta_with_region(hbase, &action, error)) {
            g_prefix_error(error, "Region %s of %s serves no read: ", region->encoded, table);
            return NULL;
        }
    }
    return json_pack("{si}", "regions", (int)regions->len);
}
