#include "hbase/meta.h"

#include "base/text.h"
#include "hbase/discovery.h"
#include "hbase/scanner.h"

void region_free(Region *region)
{
    g_clear_pointer(&region->replicas, g_ptr_array_unref);
    wire_free_message(region->info);
    g_string_free(region->name, TRUE);
    g_free(region);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Region, region_free)

Pb__RegionSpecifier region_specifier(const Region *region)
{
    Pb__RegionSpecifier specifier = PB__REGION_SPECIFIER__INIT;
    specifier.type = PB__REGION_SPECIFIER__TYPE__REGION_NAME;
    specifier.value = bytes_of_buffer(region->name);
    return specifier;
}

char *region_server_name(const Region *region)
{
    return g_strdup_printf("%s,%d,%" G_GUINT64_FORMAT, region->server.host, region->server.port, region->start_code);
}

static Region *meta_region(HBase *hbase, GError **error)
{
    if (!hbase->meta.port && !discover_meta(hbase, error))
        return NULL;
    Pb__TableName table = name_split_table(META_TABLE);
    Pb__RegionInfo info = PB__REGION_INFO__INIT;
    info.region_id = 1;
    info.table_name = &table;
    Region *region = g_new(Region, 1);
    *region = (Region){wire_copy(&info), g_string_new(META_TABLE ",,1"), "1588230740", hbase->meta, 0, "OPEN"};
    return region;
}

/* A replica's columns have its number at their end, as in state_0001. They sort after "regioninfo". */
static Region *owner_of_column(Region *primary, char *column)
{
    enum { MAX_REPLICAS = 64 };
    char *suffix = strchr(column, '_');
    guint64 id;
    if (!suffix || !primary->info || !g_ascii_string_to_unsigned(suffix + 1, 16, 1, MAX_REPLICAS, &id, NULL))
        return primary;
    *suffix = '\0';
    if (!primary->replicas)
        primary->replicas = g_ptr_array_new_with_free_func((GDestroyNotify)region_free);
    while (primary->replicas->len < id) {
        Region *replica = g_new0(Region, 1);
        replica->info = wire_copy(primary->info);
        replica->info->replica_id = (int)primary->replicas->len + 1;
        replica->name = name_of_region(replica->info);
        name_encode_region(replica->info, replica->encoded);
        g_ptr_array_add(primary->replicas, replica);
    }
    return primary->replicas->pdata[id - 1];
}

static void read_column(Region *primary, const Pb__Cell *cell)
{
    g_autofree char *column = bytes_to_string(cell->qualifier);
    g_autofree char *text = bytes_to_string(cell->value);
    g_autoptr(GError) ignored = NULL;
    Region *region = owner_of_column(primary, column);
    if (text_equal(column, "regioninfo") && !region->info)
        region->info = wire_unpack_magic(&pb__region_info__descriptor, cell->value);
    else if (text_equal(column, "server"))
        address_parse(text, 0, &region->server, &ignored);
    else if (text_equal(column, "serverstartcode"))
        region->start_code = wire_get_u64(&(WireReader){.rest = cell->value});
    else if (text_equal(column, "seqnumDuringOpen"))
        region->sequence = wire_get_u64(&(WireReader){.rest = cell->value});
    else if (text_equal(column, "state"))
        g_strlcpy(region->state, text, sizeof region->state);
}

static void add_region(void *regions, Pb__Cell *const *cells, size_t count)
{
    g_autoptr(Region) region = g_new0(Region, 1);
    region->name = g_string_new_len((char *)cells[0]->row.data, (gssize)cells[0]->row.len);
    for (size_t i = 0; i < count; i++)
        read_column(region, cells[i]);
    if (!region->info || region->info->split || region->info->offline)
        return;
    name_encode_region(region->info, region->encoded);
    g_ptr_array_add(regions, g_steal_pointer(&region));
}

/* One attempt, which stops early once it has `enough` regions. */
static GPtrArray *scan_meta(HBase *hbase, Pb__Scan *scan, guint32 enough, GError **error)
{
    g_autoptr(Region) meta = meta_region(hbase, error);
    if (!meta)
        return NULL;
    Pb__Column info = PB__COLUMN__INIT;
    info.family = bytes_of_string("info");
    Pb__Column *columns[] = {&info};
    Pb__Scan of_info = *scan;
    of_info.n_column = 1;
    of_info.column = columns;
    g_autoptr(GPtrArray) regions = g_ptr_array_new_with_free_func((GDestroyNotify)region_free);
    g_auto(Scanner) scanner = {hbase, meta->server, region_specifier(meta), &of_info, add_region, regions};
    while (!scanner.finished && regions->len < enough) {
        if (scanner_next(&scanner, enough, error))
            continue;
        hbase->meta.port = 0;
        if (error_is(*error, ERROR_LOST))
            (*error)->code = ERROR_MOVED; /* no change was on its way */
        return NULL;
    }
    return g_steal_pointer(&regions);
}

GPtrArray *meta_list_regions(HBase *hbase, const char *table, GError **error)
{
    g_autofree char *start = table ? g_strconcat(table, ",,", NULL) : g_strdup("");
    g_autofree char *stop = table ? g_strconcat(table, " ,,", NULL) : g_strdup("");
    Pb__Scan scan = PB__SCAN__INIT;
    scan.start_row = bytes_of_string(start);
    scan.stop_row = bytes_of_string(stop);
    Attempts attempts = {retry_within(hbase->timeout_seconds), EFFECT_READS};
    GPtrArray *regions;
    while (!(regions = scan_meta(hbase, &scan, G_MAXINT32, error))) {
        if (!attempts_again(&attempts, hbase->has_connected, error))
            return NULL;
    }
    Region *meta = text_equal(table, META_TABLE) ? meta_region(hbase, error) : NULL;
    if (meta)
        g_ptr_array_add(regions, meta);
    return regions;
}

bool meta_regions_are_whole(const GPtrArray *regions)
{
    Bytes expected = {};
    for (guint i = 0; i < regions->len; i++) {
        const Pb__RegionInfo *info = ((Region *)regions->pdata[i])->info;
        if (bytes_compare(info->start_key, expected) != 0 || (i > 0 && expected.len == 0))
            return false;
        expected = info->end_key;
    }
    return regions->len > 0 && expected.len == 0;
}

bool meta_require_serving(HBase *hbase, const char *table, GError **error)
{
    const char *state = hbase_table_state(hbase, table, error);
    if (text_equal(state, "ABSENT"))
        return fail(error, ERROR_NOT_FOUND, "Unknown table %s!", table);
    if (state && g_str_has_prefix(state, "DISABL"))
        return fail(error, ERROR_DISABLED, "Table %s is disabled!", table);
    return state != NULL;
}

bool region_holds(const Region *region, Bytes row)
{
    Bytes end = region->info->end_key;
    return bytes_compare(region->info->start_key, row) <= 0 && (end.len == 0 || bytes_compare(row, end) < 0);
}

static bool holds(const Region *region, const RowAction *action)
{
    Bytes start = region->info->start_key;
    Bytes end = region->info->end_key;
    if (!action->before)
        return region_holds(region, action->row);
    if (action->row.len == 0)
        return end.len == 0;
    return bytes_compare(start, action->row) < 0 && (end.len == 0 || bytes_compare(action->row, end) <= 0);
}

/* Meta's rows sort by table, start key and id, so the wanted one is the first met when scanning backwards. */
static GPtrArray *scan_nearest(HBase *hbase, const char *table, Bytes row, bool before, GError **error)
{
    g_autoptr(GString) start = g_string_new(table);
    g_string_append(start, before && row.len == 0 ? " ," : ",");
    /* A key in meta is a row key too, and so cannot hold the whole of the longest ones. */
    size_t room = MAX_ROW_LENGTH - start->len - 16;
    g_string_append_len(start, (char *)row.data, (gssize)MIN(row.len, room));
    g_string_append(start, before && row.len <= room ? ",0" : ",99999999999999");
    g_autofree char *stop = g_strconcat(table, ",,", NULL);
    Pb__Scan scan = PB__SCAN__INIT;
    scan.reversed = true;
    scan.start_row = bytes_of_buffer(start);
    scan.stop_row = bytes_of_string(stop);
    return scan_meta(hbase, &scan, 1, error);
}

GPtrArray *meta_list_nearest(HBase *hbase, const char *table, Bytes row, GError **error)
{
    if (text_equal(table, META_TABLE))
        return meta_list_regions(hbase, table, error);
    Attempts attempts = {retry_within(hbase->timeout_seconds), EFFECT_READS};
    GPtrArray *regions;
    while (!(regions = scan_nearest(hbase, table, row, false, error))) {
        if (!attempts_again(&attempts, hbase->has_connected, error))
            return NULL;
    }
    return regions;
}

static Region *look_up(HBase *hbase, const RowAction *action, GError **error)
{
    if (text_equal(action->table, META_TABLE)) {
        hbase->meta.port = 0;
        return meta_region(hbase, error);
    }
    g_autoptr(GPtrArray) found = scan_nearest(hbase, action->table, action->row, action->before, error);
    if (!found)
        return NULL;
    const Region *region = found->len ? found->pdata[0] : NULL;
    if (region && holds(region, action) && region->server.port &&
        (!text_equal(region->state, "CLOSED") || (action->even_if_closed && region->replicas)))
        return g_ptr_array_steal_index(found, 0);
    if (meta_require_serving(hbase, action->table, error))
        error_set(error, ERROR_MOVED, "No open region of %s holds the row.", action->table);
    return NULL;
}

static int compare_keys(const void *a, const void *b, void *)
{
    return bytes_compare(*(const Bytes *)a, *(const Bytes *)b);
}

/* The cache maps a table to a tree of its regions, by start key. */
static const Region *locate(HBase *hbase, const RowAction *action, GError **error)
{
    GTree *known = g_hash_table_lookup(hbase->region_cache, action->table);
    if (!known) {
        known = g_tree_new_full(compare_keys, NULL, NULL, (GDestroyNotify)region_free);
        g_hash_table_insert(hbase->region_cache, g_strdup(action->table), known);
    }
    GTreeNode *after =
        action->before ? g_tree_lower_bound(known, &action->row) : g_tree_upper_bound(known, &action->row);
    GTreeNode *nearest = after ? g_tree_node_previous(after) : g_tree_node_last(known);
    if (nearest && holds(g_tree_node_value(nearest), action))
        return g_tree_node_value(nearest);
    Region *region = look_up(hbase, action, error);
    if (region)
        g_tree_replace(known, &region->info->start_key, region);
    return region;
}

bool meta_with_region(HBase *hbase, const RowAction *action, GError **error)
{
    Attempts attempts = {retry_within(hbase->timeout_seconds), action->effect};
    do {
        const Region *region = locate(hbase, action, error);
        if (region && action->act(hbase, region, action->context, error))
            return true;
        g_hash_table_remove(hbase->region_cache, action->table);
    } while (attempts_again(&attempts, hbase->has_connected, error));
    return false;
}
