#include "tests/unit/hbase/manifests.h"

#include "hbase/schema.h"
#include "tests/unit/support.h"

#include <string.h>

static Pb__SnapshotRegionManifest *new_region(const json_t *from, const Pb__TableName *table)
{
    const json_t *names = json_object_get(from, "files");
    Pb__SnapshotRegionManifest__FamilyFiles *family = wire_new(&pb__snapshot_region_manifest__family_files__descriptor);
    family->family_name = (Bytes){1, (uint8_t *)g_strdup("f")};
    family->store_files = g_new(Pb__SnapshotRegionManifest__StoreFile *, json_array_size(names));
    json_each (name, names) {
        g_autoptr(GError) ignored = NULL;
        g_auto(StoreFileName) parsed = {};
        store_file_name_parse(json_string_value(name), &parsed, &ignored);
        Pb__SnapshotRegionManifest__StoreFile *file = wire_new(&pb__snapshot_region_manifest__store_file__descriptor);
        file->name = g_strdup(json_string_value(name));
        file->reference = parsed.parent ? wire_new(&pb__reference__descriptor) : NULL;
        file->has_file_size = true;
        file->file_size = strlen(parsed.hfile);
        family->store_files[family->n_store_files++] = file;
    }
    Pb__RegionInfo *info = wire_new(&pb__region_info__descriptor);
    info->region_id = 7;
    info->table_name = wire_copy(table);
    info->has_start_key = info->has_end_key = info->has_split = true;
    info->start_key = json_take_bytes(json_object_get(from, "start"));
    info->end_key = json_take_bytes(json_object_get(from, "end"));
    info->split = json_flag(from, "split");
    Pb__SnapshotRegionManifest *region = wire_new(&pb__snapshot_region_manifest__descriptor);
    region->region_info = info;
    region->family_files = g_new(Pb__SnapshotRegionManifest__FamilyFiles *, 1);
    region->family_files[region->n_family_files++] = family;
    return region;
}

GByteArray *packed_manifest(const json_t *regions)
{
    json_auto_t *schema = json_of("{'families': [{'name': 'f'}]}");
    pb_auto Pb__SnapshotDataManifest *data = wire_new(&pb__snapshot_data_manifest__descriptor);
    data->table_schema = schema_from_json("t", schema);
    data->region_manifests = g_new(Pb__SnapshotRegionManifest *, json_array_size(regions));
    json_each (region, regions)
        data->region_manifests[data->n_region_manifests++] = new_region(region, data->table_schema->table_name);
    GByteArray *packed = g_byte_array_new();
    wire_put_message(packed, data);
    return packed;
}

Manifest *manifest_of(Bytes packed, GError **error)
{
    Pb__SnapshotDescription description = PB__SNAPSHOT_DESCRIPTION__INIT;
    description.name = "s";
    description.table = "t";
    return manifest_parse(wire_copy(&description), packed, error);
}

Manifest *manifest_of_text(const char *regions, GError **error)
{
    json_auto_t *parsed = json_of(regions);
    g_autoptr(GByteArray) packed = packed_manifest(parsed);
    return manifest_of(bytes_of_array(packed), error);
}
