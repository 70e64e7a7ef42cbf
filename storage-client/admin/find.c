#include "admin/find.h"

#include "base/text.h"

void region_clear(Region **region)
{
    g_clear_pointer(region, region_free);
}

GPtrArray *find_regions(HBase *hbase, const char *table, GError **error)
{
    g_autoptr(GPtrArray) primaries = meta_list_regions(hbase, table, error);
    if (!primaries)
        return NULL;
    g_ptr_array_set_free_func(primaries, NULL);
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)region_free);
    for (guint i = 0; i < primaries->len; i++) {
        Region *region = primaries->pdata[i];
        g_ptr_array_add(all, region);
        if (region->replicas)
            g_ptr_array_extend_and_steal(all, g_steal_pointer(&region->replicas));
    }
    return all;
}

Region *find_region(HBase *hbase, const json_t *input, GError **error)
{
    const char *encoded = json_text(input, "region");
    const char *table = text_equal(encoded, META_ENCODED_NAME) ? META_TABLE : json_text(input, "table");
    g_autoptr(GPtrArray) regions = find_regions(hbase, table, error);
    for (guint i = 0; regions && i < regions->len; i++) {
        if (text_equal(((Region *)regions->pdata[i])->encoded, encoded))
            return g_ptr_array_steal_index(regions, i);
    }
    return regions ? fail_null(error, ERROR_NOT_FOUND, "Unknown region %.100s!", encoded) : NULL;
}

bool region_is_placed(const Region *region)
{
    return region->server.port && !text_equal(region->state, "CLOSED") && !text_equal(region->state, "OFFLINE");
}
