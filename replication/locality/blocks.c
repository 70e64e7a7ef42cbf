#include "replication/locality/blocks.h"

#include "base/parallel.h"
#include "base/text.h"
#include "hbase/hfile_search.h"
#include "replication/regions.h"

enum { WORKERS = 16 };

static void placement_clear(void *placement)
{
    g_array_unref(((Placement *)placement)->shares);
}

/* The first servers get a table's odd regions, so each table has an order of its own. */
Blocks *blocks_new(Cluster *cluster, const char *table, GError **error)
{
    json_auto_t *reply = admin_call(cluster, ADMIN_LIST_SERVERS, NULL, error);
    json_auto_t *ranked = json_array();
    json_each (server, json_object_get(reply, "servers")) {
        g_autofree char *pair = g_strconcat(table, " ", json_string_value(server), NULL);
        g_autofree char *rank = g_compute_checksum_for_string(G_CHECKSUM_MD5, pair, -1);
        json_array_append_new(ranked, json_pack("{ss ss}", "rank", rank, "name", json_string_value(server)));
    }
    if (json_array_size(ranked) == 0)
        return reply ? fail_null(error, ERROR_BUSY, "No region server takes regions.") : NULL;
    json_sort_by(ranked, "rank");
    Blocks *blocks = g_new(Blocks, 1);
    *blocks = (Blocks){json_array(), g_array_new(FALSE, FALSE, sizeof(Placement)),
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    g_array_set_clear_func(blocks->regions, placement_clear);
    json_each (server, ranked)
        json_array_append(blocks->servers, json_object_get(server, "name"));
    return blocks;
}

void blocks_free(Blocks *blocks)
{
    json_decref(blocks->servers);
    g_array_unref(blocks->regions);
    g_ptr_array_unref(blocks->keys);
    g_free(blocks);
}

Placement *blocks_region(const Blocks *blocks, size_t index)
{
    return &g_array_index(blocks->regions, Placement, index);
}

const char *blocks_server(const Blocks *blocks, int index)
{
    return json_string_value(json_array_get(blocks->servers, (size_t)index));
}

void blocks_add_region(Blocks *blocks, const char *server)
{
    Placement region = {0, g_array_new(FALSE, FALSE, sizeof(Share)), NO_SERVER, NO_SERVER};
    json_each (name, blocks->servers) {
        if (text_equal(json_string_value(name), server))
            region.current = (int)name_index;
    }
    g_array_append_val(blocks->regions, region);
    g_ptr_array_add(blocks->keys, g_ptr_array_new_with_free_func(g_free));
}

void blocks_add_file(Blocks *blocks, const char *key)
{
    g_ptr_array_add(blocks->keys->pdata[blocks->keys->len - 1], g_strdup(key));
}

typedef struct {
    const Blocks *blocks;
    FileStore *root;
    GHashTable *servers_by_host; /* to a GArray of their numbers */
    Placement *region;           /* in each task's own copy */
} Measuring;

static void add_share(Placement *region, int server, guint64 bytes)
{
    guint i = 0;
    while (i < region->shares->len && g_array_index(region->shares, Share, i).server != server)
        i++;
    if (i == region->shares->len)
        g_array_append_vals(region->shares, &(Share){server}, 1);
    Share *share = &g_array_index(region->shares, Share, i);
    share->bytes += bytes;
}

static void count_replica(void *context, const char *host, guint64 bytes)
{
    const Measuring *measuring = context;
    const GArray *servers = g_hash_table_lookup(measuring->servers_by_host, host);
    for (guint i = 0; servers && i < servers->len; i++)
        add_share(measuring->region, g_array_index(servers, int, i), bytes);
}

static bool measure_path(void *context, const char *path, GError **error)
{
    Measuring *measuring = context;
    guint64 size = 0;
    bool found = file_locate(measuring->root, path, count_replica, measuring, &size, error);
    measuring->region->bytes += size;
    return found;
}

static bool measure_region(void *context, size_t index, GError **error)
{
    Measuring own = *(Measuring *)context;
    own.region = blocks_region(own.blocks, index);
    const GPtrArray *keys = own.blocks->keys->pdata[index];
    for (guint i = 0; i < keys->len; i++) {
        if (!hfile_search(keys->pdata[i], measure_path, &own, error) && !error_forgive(error, ERROR_NOT_FOUND))
            return false;
    }
    return true;
}

bool blocks_place(Blocks *blocks, FileStore *root, Spread spread, GError **error)
{
    g_autoptr(GHashTable) by_host = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    int servers = (int)json_array_size(blocks->servers);
    for (int i = 0; i < servers; i++) {
        char *host = (char *)server_host(blocks_server(blocks, i));
        if (!g_hash_table_contains(by_host, host))
            g_hash_table_insert(by_host, host, g_array_new(FALSE, FALSE, sizeof(int)));
        g_array_append_val(g_hash_table_lookup(by_host, host), i);
    }
    Measuring measuring = {blocks, root, by_host};
    if (root && !parallel_run(&(Parallel){blocks->regions->len, WORKERS, measure_region, NULL, &measuring}, error))
        return false;
    placement_choose(&g_array_index(blocks->regions, Placement, 0), blocks->regions->len, servers, spread);
    return true;
}
