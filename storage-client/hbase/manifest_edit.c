/* Rewriting a manifest, and building one. */
#include "base/text.h"
#include "hbase/manifest.h"

static void replace_text(char **field, char *text)
{
    g_free(*field);
    *field = text;
}

static void replace_table(Pb__TableName **field, const Pb__TableName *table)
{
    wire_free_message(*field);
    *field = wire_copy(table);
}

void manifest_set_name(Manifest *manifest, const char *snapshot)
{
    replace_text(&manifest->description->name, g_strdup(snapshot));
}

/* `renamed` maps each region's encoded name to its new one. A parent that has been merged away keeps its name. */
static void make_link(void *renamed, const ManifestEntry *entry)
{
    if (text_equal(g_hash_table_lookup(renamed, entry->encoded), entry->encoded))
        return;
    g_autofree char *link = store_file_link_name(entry->table, entry->home, entry->name->hfile);
    const char *parent = entry->name->parent;
    if (parent && g_hash_table_contains(renamed, parent))
        parent = g_hash_table_lookup(renamed, parent);
    replace_text(&entry->entry->name, g_strjoin(".", link, parent, NULL));
}

/* A parent and its first daughter share a start key, so all ids move by the same step. */
static void rename_regions(Manifest *manifest, const char *table, guint64 id_step)
{
    Pb__TableName name = name_split_table(table);
    Pb__SnapshotDataManifest *data = manifest->data;
    g_autoptr(GHashTable) renamed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < data->n_region_manifests; i++) {
        Pb__RegionInfo region = *data->region_manifests[i]->region_info;
        char *before = g_malloc(ENCODED_NAME_LENGTH + 1);
        char *after = g_malloc(ENCODED_NAME_LENGTH + 1);
        name_encode_region(&region, before);
        region.table_name = &name;
        region.region_id += manifest_region_is_mob(&region) ? 0 : id_step;
        name_encode_region(&region, after);
        g_hash_table_insert(renamed, before, after);
    }
    manifest_visit(manifest, make_link, renamed);
    for (size_t i = 0; i < data->n_region_manifests; i++) {
        Pb__RegionInfo *region = data->region_manifests[i]->region_info;
        replace_table(&region->table_name, &name);
        region->region_id += manifest_region_is_mob(region) ? 0 : id_step;
    }
}

void manifest_set_table(Manifest *manifest, const char *table)
{
    Pb__TableName name = name_split_table(table);
    rename_regions(manifest, table, 0);
    replace_table(&manifest->data->table_schema->table_name, &name);
    replace_text(&manifest->description->table, g_strdup(table));
}

void manifest_renew_regions(Manifest *manifest, guint64 now_ms)
{
    guint64 newest = 0;
    for (size_t i = 0; i < manifest->data->n_region_manifests; i++)
        newest = MAX(newest, manifest->data->region_manifests[i]->region_info->region_id);
    rename_regions(manifest, manifest->description->table, now_ms > newest ? now_ms - newest : 1 + now_ms % 1000);
}

Manifest *manifest_new(const char *snapshot, Pb__TableSchema *schema)
{
    Manifest *manifest = g_new(Manifest, 1);
    *manifest =
        (Manifest){wire_new(&pb__snapshot_description__descriptor), wire_new(&pb__snapshot_data_manifest__descriptor)};
    Pb__SnapshotDescription *description = manifest->description;
    description->name = g_strdup(snapshot);
    description->table = name_join_table(schema->table_name);
    description->has_type = description->has_version = true;
    description->type = PB__SNAPSHOT_DESCRIPTION__TYPE__DISABLED;
    description->version = 2;
    manifest->data->table_schema = schema;
    return manifest;
}

ManifestRegion *manifest_add_region(Manifest *manifest, guint64 id, Bytes start, Bytes end)
{
    Pb__RegionInfo info = PB__REGION_INFO__INIT;
    info.region_id = id;
    info.table_name = manifest->data->table_schema->table_name;
    info.has_start_key = info.has_end_key = true;
    info.start_key = start;
    info.end_key = end;
    ManifestRegion *region = wire_new(&pb__snapshot_region_manifest__descriptor);
    region->region_info = wire_copy(&info);
    wire_append(manifest->data, region_manifests, region);
    return region;
}

ManifestStore *manifest_add_store(ManifestRegion *region, const char *family)
{
    ManifestStore *store = wire_new(&pb__snapshot_region_manifest__family_files__descriptor);
    store->family_name = wire_own_bytes(bytes_of_string(family));
    wire_append(region, family_files, store);
    return store;
}

ManifestFile *manifest_add_file(ManifestStore *store, const char *name)
{
    ManifestFile *file = wire_new(&pb__snapshot_region_manifest__store_file__descriptor);
    file->name = g_strdup(name);
    wire_append(store, store_files, file);
    return file;
}

void manifest_remove_file(ManifestStore *store, ManifestFile *file)
{
    size_t kept = 0;
    for (size_t i = 0; i < store->n_store_files; i++) {
        if (store->store_files[i] != file)
            store->store_files[kept++] = store->store_files[i];
    }
    store->n_store_files = kept;
    wire_free_message(file);
}

/* Drops the messages whose name, found at the offset, is not among the families. */
static void keep_named(void **messages, size_t *count, size_t name_offset, const json_t *families)
{
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        g_autofree char *name = bytes_escape(G_STRUCT_MEMBER(Bytes, messages[i], name_offset));
        if (json_has_string(families, name))
            messages[kept++] = messages[i];
        else
            wire_free_message(messages[i]);
    }
    *count = kept;
}

bool manifest_keep_families(Manifest *manifest, const json_t *families, GError **error)
{
    Pb__TableSchema *schema = manifest->data->table_schema;
    json_auto_t *present = json_array();
    for (size_t i = 0; i < schema->n_column_families; i++)
        json_array_append_new(present, json_escaped(schema->column_families[i]->name));
    if (json_array_size(families) == 0)
        return fail(error, ERROR_USAGE, "FAMILIES names no column family.");
    json_each (family, families) {
        if (!json_has_string(present, json_string_value(family)))
            return fail(error, ERROR_USAGE, "Table %s has no column family '%s'.", manifest->description->table,
                        json_string_value(family));
    }
    keep_named((void **)schema->column_families, &schema->n_column_families, offsetof(Pb__ColumnFamilySchema, name),
               families);
    for (size_t i = 0; i < manifest->data->n_region_manifests; i++) {
        Pb__SnapshotRegionManifest *region = manifest->data->region_manifests[i];
        keep_named((void **)region->family_files, &region->n_family_files, offsetof(ManifestStore, family_name),
                   families);
    }
    return true;
}
