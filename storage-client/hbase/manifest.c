#include "hbase/manifest.h"

#include "base/crc32c.h"
#include "base/text.h"

enum { MAX_DESCRIPTION_SIZE = 16 << 20, MAX_MANIFEST_SIZE = 512 << 20 };

typedef Pb__SnapshotRegionManifest__FamilyFiles FamilyFiles;

static bool damaged(GError **error, const char *snapshot, const char *part)
{
    g_autofree char *cause = g_strdup(*error ? (*error)->message : "It cannot be decoded.");
    return fail(error, ERROR_CORRUPT, "The %s of snapshot %s is damaged. %s", part, snapshot, cause);
}

Pb__SnapshotDescription *manifest_read_description(FileStore *store, const char *directory, GError **error)
{
    g_autofree char *snapshot = g_path_get_basename(directory);
    g_autofree char *path = g_build_filename(directory, DESCRIPTION_FILE, NULL);
    g_autoptr(GByteArray) bytes = file_load(store, path, MAX_DESCRIPTION_SIZE, error);
    if (error_is(*error, ERROR_NOT_FOUND))
        error_set(error, ERROR_NOT_FOUND, "Unknown snapshot %s! It is not in %s.", snapshot, file_store_url(store));
    if (!bytes)
        return NULL;
    pb_auto Pb__SnapshotDescription *description =
        wire_unpack(&pb__snapshot_description__descriptor, bytes_of_array(bytes));
    if (description && description->table && name_check_table(description->table, error) &&
        name_check_snapshot(description->name, error))
        return g_steal_pointer(&description);
    damaged(error, snapshot, DESCRIPTION_FILE);
    return NULL;
}

static bool check_family(const FamilyFiles *family, GError **error)
{
    for (size_t i = 0; i < family->n_store_files; i++) {
        g_auto(StoreFileName) name = {0};
        if (!store_file_name_parse(family->store_files[i]->name, &name, error))
            return false;
    }
    return name_check_family(family->family_name, error);
}

static bool check_region(const Pb__SnapshotRegionManifest *region, const char *table, GError **error)
{
    g_autofree char *own_table = name_join_table(region->region_info->table_name);
    if (!text_equal(own_table, name_normal_table(table)))
        return fail(error, ERROR_CORRUPT, "It has a region that does not belong to %s.", table);
    for (size_t i = 0; i < region->n_family_files; i++) {
        if (!check_family(region->family_files[i], error))
            return false;
    }
    return true;
}

Manifest *manifest_parse(Pb__SnapshotDescription *description, Bytes data, GError **error)
{
    g_autoptr(Manifest) manifest = g_new(Manifest, 1);
    *manifest =
        (Manifest){description, wire_unpack(&pb__snapshot_data_manifest__descriptor, data), crc32c_extend(0, data)};
    bool whole = manifest->data && manifest->data->n_region_manifests > 0;
    for (size_t i = 0; whole && i < manifest->data->n_region_manifests; i++)
        whole = check_region(manifest->data->region_manifests[i], description->table, error);
    return whole || damaged(error, description->name, "manifest") ? g_steal_pointer(&manifest) : NULL;
}

Manifest *manifest_read_directory(FileStore *store, const char *directory, GError **error)
{
    pb_auto Pb__SnapshotDescription *description = manifest_read_description(store, directory, error);
    if (!description)
        return NULL;
    g_autofree char *path = g_build_filename(directory, MANIFEST_FILE, NULL);
    g_autoptr(GByteArray) data = file_load(store, path, MAX_MANIFEST_SIZE, error);
    if (error_is(*error, ERROR_NOT_FOUND))
        damaged(error, description->name, "manifest");
    return data ? manifest_parse(g_steal_pointer(&description), bytes_of_array(data), error) : NULL;
}

Manifest *manifest_read(FileStore *store, const char *snapshot, GError **error)
{
    g_autofree char *directory = layout_snapshot_path(snapshot);
    return manifest_read_directory(store, directory, error);
}

void manifest_free(Manifest *manifest)
{
    wire_free_message(manifest->description);
    wire_free_message(manifest->data);
    g_free(manifest);
}

json_t *manifest_describe(const Pb__SnapshotDescription *description)
{
    static const char *const kinds[] = {"disabled", "flush", "skip_flush"};
    gint64 created = description->creation_time;
    bool expires = created > 0 && description->ttl > 0 && description->ttl < (G_MAXINT64 - created) / 1000;
    return json_pack("{so so sI ss sI so*}", "name", json_valid_string(description->name), "table",
                     json_valid_string(description->table), "created", (json_int_t)created, "kind",
                     (size_t)description->type < G_N_ELEMENTS(kinds) ? kinds[description->type] : "unknown", "ttl",
                     (json_int_t)(expires ? description->ttl : 0), "expires",
                     expires ? json_integer(created + description->ttl * 1000) : NULL);
}

static void visit_family(ManifestEntry of_region, const FamilyFiles *files,
                         void (*visit)(void *context, const ManifestEntry *entry), void *context)
{
    g_autofree char *family = bytes_to_string(files->family_name);
    for (size_t i = 0; i < files->n_store_files; i++) {
        g_autoptr(GError) never = NULL;
        g_auto(StoreFileName) name = {0};
        store_file_name_parse(files->store_files[i]->name, &name, &never);
        ManifestEntry entry = of_region;
        entry.table = name.table ? name.table : entry.table;
        entry.home = name.parent ? name.parent : entry.home;
        entry.home = name.region ? name.region : entry.home;
        g_autofree char *table_path = layout_table_path(entry.table);
        g_autofree char *key = g_build_filename(table_path, entry.home, family, name.hfile, NULL);
        entry.family = family;
        entry.name = &name;
        entry.key = key;
        entry.entry = files->store_files[i];
        visit(context, &entry);
    }
}

void manifest_visit(const Manifest *manifest, void (*visit)(void *context, const ManifestEntry *entry), void *context)
{
    for (size_t i = 0; i < manifest->data->n_region_manifests; i++) {
        const Pb__SnapshotRegionManifest *region = manifest->data->region_manifests[i];
        char encoded[ENCODED_NAME_LENGTH + 1];
        name_encode_region(region->region_info, encoded);
        ManifestEntry entry = {
            .region = region->region_info,
            .table = name_normal_table(manifest->description->table),
            .home = encoded,
        };
        for (size_t j = 0; j < region->n_family_files; j++)
            visit_family(entry, region->family_files[j], visit, context);
    }
}

static int compare_starts(const void *a, const void *b)
{
    return bytes_compare((*(Pb__RegionInfo *const *)a)->start_key, (*(Pb__RegionInfo *const *)b)->start_key);
}

bool manifest_has_hole(const Manifest *manifest)
{
    g_autoptr(GPtrArray) serving = g_ptr_array_new();
    for (size_t i = 0; i < manifest->data->n_region_manifests; i++) {
        Pb__RegionInfo *region = manifest->data->region_manifests[i]->region_info;
        bool is_mob =
            region->region_id == 0 && bytes_compare(region->start_key, bytes_of_string(MOB_REGION_START)) == 0;
        if (!is_mob && !region->split && !region->offline)
            g_ptr_array_add(serving, region);
    }
    g_ptr_array_sort(serving, compare_starts);
    Bytes covered = {0};
    for (guint i = 0; i < serving->len; i++) {
        const Pb__RegionInfo *region = serving->pdata[i];
        if (bytes_compare(region->start_key, covered) > 0)
            return true;
        if (region->end_key.len == 0)
            return false;
        covered = bytes_compare(region->end_key, covered) > 0 ? region->end_key : covered;
    }
    return true;
}

/* Such a file's name ends in '_' and the name of the region that wrote it. */
static void note_mob_link(void *found, const ManifestEntry *entry)
{
    const char *suffix = strrchr(entry->name->hfile, '_');
    *(bool *)found |= entry->name->table && suffix && name_is_encoded_region(suffix + 1);
}

bool manifest_has_mob_link(const Manifest *manifest)
{
    bool found = false;
    manifest_visit(manifest, note_mob_link, &found);
    return found;
}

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
    g_autofree char *link = store_file_link_name(entry->table, entry->home, entry->name->hfile);
    const char *parent = entry->name->parent;
    if (parent && g_hash_table_contains(renamed, parent))
        parent = g_hash_table_lookup(renamed, parent);
    replace_text(&entry->entry->name, g_strjoin(".", link, parent, NULL));
}

void manifest_set_table(Manifest *manifest, const char *table)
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
        name_encode_region(&region, after);
        g_hash_table_insert(renamed, before, after);
    }
    manifest_visit(manifest, make_link, renamed);
    for (size_t i = 0; i < data->n_region_manifests; i++)
        replace_table(&data->region_manifests[i]->region_info->table_name, &name);
    replace_table(&data->table_schema->table_name, &name);
    replace_text(&manifest->description->table, g_strdup(table));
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
        keep_named((void **)region->family_files, &region->n_family_files, offsetof(FamilyFiles, family_name),
                   families);
    }
    return true;
}
