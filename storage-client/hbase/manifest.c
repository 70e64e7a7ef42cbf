#include "hbase/manifest.h"

#include "base/crc32c.h"
#include "base/text.h"
#include "hbase/hfile_search.h"

enum { MAX_DESCRIPTION_SIZE = 16 << 20, MAX_MANIFEST_SIZE = 512 << 20 };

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

static bool check_family(const ManifestStore *family, GError **error)
{
    for (size_t i = 0; i < family->n_store_files; i++) {
        g_auto(StoreFileName) name = {};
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

static bool check_schema(const Pb__TableSchema *schema, GError **error)
{
    for (size_t i = 0; i < schema->n_column_families; i++) {
        if (!name_check_family(schema->column_families[i]->name, error))
            return false;
    }
    return true;
}

Manifest *manifest_parse(Pb__SnapshotDescription *description, Bytes data, GError **error)
{
    g_autoptr(Manifest) manifest = g_new(Manifest, 1);
    *manifest =
        (Manifest){description, wire_unpack(&pb__snapshot_data_manifest__descriptor, data), crc32c_extend(0, data)};
    bool whole =
        manifest->data && manifest->data->n_region_manifests > 0 && check_schema(manifest->data->table_schema, error);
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

static bool write_message(FileStore *store, const char *directory, const char *name, const void *message,
                          GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    wire_put_message(bytes, message);
    return file_save(store, path, bytes_of_array(bytes), error);
}

bool manifest_write(FileStore *store, const char *directory, const Manifest *manifest, GError **error)
{
    return write_message(store, directory, MANIFEST_FILE, manifest->data, error) &&
           write_message(store, directory, DESCRIPTION_FILE, manifest->description, error);
}

Manifest *manifest_copy(const Manifest *manifest)
{
    Manifest copy = {wire_copy(manifest->description), wire_copy(manifest->data), manifest->stored_crc};
    return g_memdup2(&copy, sizeof copy);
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

static void visit_family(ManifestEntry of_region, ManifestStore *files, ManifestVisitor visit, void *context)
{
    g_autofree char *family = bytes_to_string(files->family_name);
    for (size_t i = 0; i < files->n_store_files; i++) {
        g_autoptr(GError) never = NULL;
        g_auto(StoreFileName) name = {};
        store_file_name_parse(files->store_files[i]->name, &name, &never);
        ManifestEntry entry = of_region;
        store_file_find_home(&name, &entry.table, &entry.home);
        g_autofree char *key = hfile_key(entry.table, entry.home, family, name.hfile);
        entry.family = family;
        entry.name = &name;
        entry.key = key;
        entry.store = files;
        entry.entry = files->store_files[i];
        visit(context, &entry);
    }
}

void manifest_visit_region(const Manifest *manifest, const ManifestRegion *region, ManifestVisitor visit, void *context)
{
    char encoded[ENCODED_NAME_LENGTH + 1];
    name_encode_region(region->region_info, encoded);
    ManifestEntry entry = {
        .region = region->region_info,
        .encoded = encoded,
        .table = name_normal_table(manifest->description->table),
        .home = encoded,
    };
    for (size_t i = 0; i < region->n_family_files; i++)
        visit_family(entry, region->family_files[i], visit, context);
}

void manifest_visit(const Manifest *manifest, ManifestVisitor visit, void *context)
{
    for (size_t i = 0; i < manifest->data->n_region_manifests; i++)
        manifest_visit_region(manifest, manifest->data->region_manifests[i], visit, context);
}

bool manifest_region_is_mob(const Pb__RegionInfo *region)
{
    return region->region_id == 0 && bytes_compare(region->start_key, bytes_of_string(MOB_REGION_START)) == 0;
}

static int compare_starts(const void *a, const void *b)
{
    return bytes_compare((*(ManifestRegion *const *)a)->region_info->start_key,
                         (*(ManifestRegion *const *)b)->region_info->start_key);
}

GPtrArray *manifest_serving_regions(const Manifest *manifest)
{
    GPtrArray *serving = g_ptr_array_new();
    for (size_t i = 0; i < manifest->data->n_region_manifests; i++) {
        ManifestRegion *region = manifest->data->region_manifests[i];
        const Pb__RegionInfo *info = region->region_info;
        if (!manifest_region_is_mob(info) && !info->split && !info->offline)
            g_ptr_array_add(serving, region);
    }
    g_ptr_array_sort(serving, compare_starts);
    return serving;
}

ManifestCover manifest_cover(const Manifest *manifest)
{
    g_autoptr(GPtrArray) serving = manifest_serving_regions(manifest);
    Bytes covered = {};
    bool overlaps = false;
    for (guint i = 0; i < serving->len; i++) {
        const Pb__RegionInfo *region = ((ManifestRegion *)serving->pdata[i])->region_info;
        int order = bytes_compare(region->start_key, covered);
        if (order > 0)
            return COVER_HOLE;
        overlaps |= order < 0;
        if (region->end_key.len == 0)
            return overlaps || i + 1 < serving->len ? COVER_OVERLAP : COVER_EXACT;
        covered = bytes_compare(region->end_key, covered) > 0 ? region->end_key : covered;
    }
    return COVER_HOLE;
}

static void note_reference(void *found, const ManifestEntry *entry)
{
    *(bool *)found |= entry->name->parent != NULL;
}

bool manifest_has_reference(const Manifest *manifest)
{
    bool found = false;
    manifest_visit(manifest, note_reference, &found);
    return found;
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
