/* Where an export puts its files: by those that the target holds of the same region, or else where that region is
 * served now, as far as an even spread allows. */
#include "base/text.h"
#include "replication/locality/blocks.h"
#include "replication/locality/locality.h"
#include "replication/regions.h"

typedef struct {
    Plan *plan;
    Blocks *blocks;
    const char *host;
} Choice;

static void add_if_held(void *context, const ManifestEntry *entry)
{
    const Choice *choice = context;
    if (((PlanFile *)g_hash_table_lookup(choice->plan->by_key, entry->key))->state == PLAN_HELD)
        blocks_add_file(choice->blocks, entry->key);
}

static void set_host(void *context, const ManifestEntry *entry)
{
    const Choice *choice = context;
    ((PlanFile *)g_hash_table_lookup(choice->plan->by_key, entry->key))->host = choice->host;
}

bool locality_choose_hosts(const Location *to, const Manifest *manifest, Plan *plan, GError **error)
{
    const char *table = name_normal_table(manifest->description->table);
    g_autoptr(Blocks) blocks = blocks_new(to->cluster, table, error);
    json_auto_t *regions = blocks ? regions_list(to->cluster, table, error) : NULL;
    if (!blocks || (!regions && !error_forgive(error, ERROR_NOT_FOUND)))
        return false;
    g_autoptr(GPtrArray) parts = manifest_serving_regions(manifest);
    Choice choice = {plan, blocks};
    for (guint i = 0; i < parts->len; i++) {
        const ManifestRegion *part = parts->pdata[i];
        blocks_add_region(blocks, json_text(regions_find(regions, part->region_info->start_key), "server"));
        manifest_visit_region(manifest, part, add_if_held, &choice);
    }
    if (!blocks_place(blocks, to->files, SPREAD_LOOSELY, error))
        return false;
    for (guint i = 0; i < parts->len; i++) {
        choice.host = server_host(blocks_server(blocks, blocks_region(blocks, i)->chosen));
        manifest_visit_region(manifest, parts->pdata[i], set_host, &choice);
    }
    return true;
}
