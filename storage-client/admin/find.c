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

bool table_matches(const GRegex *pattern, const char *table)
{
    g_autofree char *whole = g_strconcat(strchr(table, ':') ? "" : "default:", table, NULL);
    return g_regex_match(pattern, table, 0, NULL) || g_regex_match(pattern, whole, 0, NULL);
}

FileStore *find_root(const HBase *hbase, GError **error)
{
    g_autofree char *url = hbase_root_url(hbase);
    if (!url)
        return fail_null(error, ERROR_USAGE, "The cluster's files cannot be found: set root in hbsh.conf.");
    return file_store_open(url, &(FileStoreOptions){hbase->reach->config, hbase->reach->settings}, error);
}
