#include "commands/prompt/loads.h"

#include "replication/regions.h"

const Figure loads_figures[] = {
    {"name", "NAME", FIGURE_TEXT, true},     {"requests", "REQ/S", FIGURE_RATE},
    {"reads", "READ/S", FIGURE_RATE},        {"writes", "WRITE/S", FIGURE_RATE},
    {"size_mb", "SIZE", FIGURE_MEGABYTES},   {"memstore_mb", "MEMSTORE", FIGURE_MEGABYTES},
    {"files", "FILES", FIGURE_COUNT},        {"locality", "LOCAL", FIGURE_FRACTION, true},
    {"compacting", "COMPACT", FIGURE_COUNT}, {"regions", "REGIONS", FIGURE_COUNT},
    {"server", "SERVER", FIGURE_TEXT, true}, {},
};

const Figure *loads_find_figure(const char *key)
{
    const Figure *figure = loads_figures;
    while (figure->key && !text_equal(figure->key, key))
        figure++;
    return figure->key ? figure : NULL;
}

bool loads_has_figure(const char *mode, const Figure *figure)
{
    return !text_equal(figure->key, text_equal(mode, "regions") ? "regions" : "server");
}

json_t *loads_sample(Cluster *cluster, GError **error)
{
    json_t *servers = regions_fetch_loads(cluster, NULL, error);
    return servers ? json_pack("{sI so}", "time_us", (json_int_t)g_get_monotonic_time(), "servers", servers) : NULL;
}

typedef struct {
    gint64 regions, reads, writes, size_mb, memstore_mb, files, compacting;
    double weight, local_weight;
    const char *server;
} Sum;

/* A region's counters start again when it opens, so one that is new to its server has no rate yet. */
static gint64 growth(const json_t *earlier, const json_t *load, const char *key)
{
    return earlier ? MAX(json_int(load, key) - json_int(earlier, key), 0) : 0;
}

static void add_region(Sum *sum, const char *server, const json_t *earlier, const json_t *load)
{
    sum->server = server;
    sum->regions++;
    sum->reads += growth(earlier, load, "read_requests_count");
    sum->writes += growth(earlier, load, "write_requests_count");
    sum->size_mb += json_int(load, "storefile_size_mb");
    sum->memstore_mb += json_int(load, "mem_store_size_mb");
    sum->files += json_int(load, "storefiles");
    sum->compacting += json_int(load, "compaction_state") != 0;
    /* Sizes are rounded down, and a region with no files has no locality. */
    double weight = json_int(load, "storefiles") ? (double)MAX(json_int(load, "storefile_size_mb"), 1) : 0;
    sum->weight += weight;
    sum->local_weight += weight * json_number_value(json_object_get(load, "data_locality"));
}

static json_t *ratio(double part, double whole)
{
    return whole > 0 ? json_real(part / whole) : json_null();
}

/* host:port, from host,port,start code. */
static json_t *short_server_name(const char *server)
{
    const char *last = strrchr(server, ',');
    g_autofree char *name = g_strndup(server, last ? (gsize)(last - server) : strlen(server));
    return json_string(g_strdelimit(name, ",", ':'));
}

static json_t *row_of(json_t *name, const Sum *sum, double seconds)
{
    return json_pack("{so so so so sI sI sI so sI sI}", "name", name, "requests",
                     ratio((double)(sum->reads + sum->writes), seconds), "reads", ratio((double)sum->reads, seconds),
                     "writes", ratio((double)sum->writes, seconds), "size_mb", (json_int_t)sum->size_mb, "memstore_mb",
                     (json_int_t)sum->memstore_mb, "files", (json_int_t)sum->files, "locality",
                     ratio(sum->local_weight, sum->weight), "compacting", (json_int_t)sum->compacting, "regions",
                     (json_int_t)sum->regions);
}

static Sum *sum_named(GHashTable *sums, const char *name)
{
    if (!g_hash_table_contains(sums, name))
        g_hash_table_insert(sums, g_strdup(name), g_new0(Sum, 1));
    return g_hash_table_lookup(sums, name);
}

static void add_server(GHashTable *sums, Sum *total, const char *server, const json_t *earlier, json_t *loads,
                       const LoadsView *view)
{
    Sum *of_server = text_equal(view->mode, "servers") ? sum_named(sums, server) : NULL;
    const char *region;
    json_t *load;
    json_object_foreach (loads, region, load) {
        g_autofree char *table = region_table_name(region);
        if (view->tables && !g_regex_match(view->tables, table, 0, NULL))
            continue;
        Sum *sum = of_server ? of_server : sum_named(sums, text_equal(view->mode, "tables") ? table : region);
        add_region(sum, server, json_object_get(earlier, region), load);
        add_region(total, server, json_object_get(earlier, region), load);
    }
}

/* The worst come first, and rows that lack the figure last. */
static int compare_rows(const void *a, const void *b, void *data)
{
    const LoadsView *view = data;
    const json_t *first = *(json_t *const *)a;
    const json_t *second = *(json_t *const *)b;
    const json_t *x = json_object_get(first, view->sort->key);
    const json_t *y = json_object_get(second, view->sort->key);
    if (json_is_null(x) != json_is_null(y))
        return json_is_null(x) ? 1 : -1;
    int order = view->sort->kind == FIGURE_TEXT
                    ? g_strcmp0(json_string_value(x), json_string_value(y))
                    : (json_number_value(x) > json_number_value(y)) - (json_number_value(x) < json_number_value(y));
    if (order == 0)
        return g_strcmp0(json_text(first, "name"), json_text(second, "name"));
    return view->sort->worst_is_least != view->reverse ? order : -order;
}

json_t *loads_frame(const json_t *earlier, const json_t *sample, const LoadsView *view)
{
    g_autoptr(GHashTable) sums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Sum total = {};
    const char *server;
    json_t *loads;
    json_object_foreach (json_object_get(sample, "servers"), server, loads)
        add_server(sums, &total, server, json_object_get(json_object_get(earlier, "servers"), server), loads, view);

    double seconds =
        earlier ? (double)(json_int(sample, "time_us") - json_int(earlier, "time_us")) / G_TIME_SPAN_SECOND : 0;
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, sums);
    for (void *name, *sum; g_hash_table_iter_next(&each, &name, &sum);) {
        json_t *row =
            row_of(text_equal(view->mode, "servers") ? short_server_name(name) : json_string(name), sum, seconds);
        if (text_equal(view->mode, "regions"))
            json_object_set_new(row, "server", short_server_name(((Sum *)sum)->server));
        g_ptr_array_add(sorted, row);
    }
    g_ptr_array_sort_with_data(sorted, compare_rows, (void *)view);
    json_t *rows = json_array();
    for (guint i = 0; i < sorted->len; i++)
        json_array_append_new(rows, sorted->pdata[i]);
    return json_pack("{ss ss sI so so}", "mode", view->mode, "sort", view->sort->key, "servers",
                     (json_int_t)json_object_size(json_object_get(sample, "servers")), "total",
                     row_of(json_string("total"), &total, seconds), "rows", rows);
}
