#include "hbase/capture.h"

#include "base/parallel.h"
#include "hbase/filelist.h"
#include "hbase/schema.h"

enum { WORKERS = 16, MAX_REFERENCE_SIZE = 1 << 20 };

typedef struct {
    FileStore *root;
    const char *table;
    const json_t *schema;
    const Manifest *manifest;
} Capture;

/* A store passes over a name that it does not know, and an empty file that is no link. */
static bool add_file(FileStore *root, const char *directory, const char *text, guint64 size, ManifestStore *store,
                     GError **error)
{
    g_autoptr(GError) foreign = NULL;
    g_auto(StoreFileName) name = {};
    if (!store_file_name_parse(text, &name, &foreign) || (size == 0 && (!name.table || name.parent)))
        return true;
    g_autofree char *path = g_build_filename(directory, text, NULL);
    g_autoptr(GByteArray) bytes = name.parent ? file_load(root, path, MAX_REFERENCE_SIZE, error) : NULL;
    if (*error)
        return error_forgive(error, ERROR_NOT_FOUND);
    Pb__Reference *reference = bytes ? wire_unpack_magic(&pb__reference__descriptor, bytes_of_array(bytes)) : NULL;
    if (bytes && !reference)
        return fail(error, ERROR_CORRUPT, "The reference %s cannot be decoded.", path);
    manifest_add_file(store, text)->reference = reference;
    return true;
}

static bool capture_store(FileStore *root, const char *directory, bool is_tracked, ManifestStore *store, GError **error)
{
    pb_auto Pb__StoreFileList *list = is_tracked ? filelist_read(root, directory, error) : NULL;
    for (size_t i = 0; list && i < list->n_store_file && !*error; i++)
        add_file(root, directory, list->store_file[i]->name, 1, store, error);
    if (is_tracked && !error_forgive(error, ERROR_NOT_FOUND))
        return !*error;
    g_autoptr(GPtrArray) entries = file_list(root, directory, error);
    for (guint i = 0; entries && i < entries->len && !*error; i++) {
        const FileEntry *entry = entries->pdata[i];
        if (!entry->info.is_directory)
            add_file(root, directory, entry->name, entry->info.size, store, error);
    }
    return !*error;
}

static bool capture_region(void *context, size_t index, GError **error)
{
    const Capture *capture = context;
    ManifestRegion *region = capture->manifest->data->region_manifests[index];
    bool is_mob = manifest_region_is_mob(region->region_info);
    char encoded[ENCODED_NAME_LENGTH + 1];
    name_encode_region(region->region_info, encoded);
    g_autofree char *table_path = layout_table_path(capture->table);
    json_each (family, json_object_get(capture->schema, "families")) {
        if (is_mob && !schema_setting_is(family, "IS_MOB", "true"))
            continue;
        g_autofree char *name = schema_family_name(family);
        g_autofree char *directory =
            g_build_filename(is_mob ? MOB_DIRECTORY : LIVE_DIRECTORY, table_path, encoded, name, NULL);
        if (!capture_store(capture->root, directory, !is_mob && filelist_is_used(capture->schema, family),
                           manifest_add_store(region, name), error))
            return false;
    }
    return true;
}

Manifest *capture_regions(const char *table, const json_t *schema, const json_t *regions, const char *snapshot)
{
    Manifest *manifest = manifest_new(snapshot, schema_from_json(table, schema));
    json_each (region, regions) {
        g_autoptr(GString) start = json_unescaped(json_object_get(region, "start"));
        g_autoptr(GString) end = json_unescaped(json_object_get(region, "end"));
        manifest_add_region(manifest, (guint64)json_int(region, "id"), bytes_of_buffer(start), bytes_of_buffer(end));
    }
    return manifest;
}

Manifest *capture_table(FileStore *root, const char *table, const json_t *schema, const json_t *regions,
                        const char *snapshot, GError **error)
{
    g_autoptr(Manifest) manifest = capture_regions(table, schema, regions, snapshot);
    if (schema_find_family_with(schema, "IS_MOB", "true"))
        manifest_add_region(manifest, 0, bytes_of_string(MOB_REGION_START), (Bytes){});
    Capture capture = {root, table, schema, manifest};
    return parallel_run(&(Parallel){manifest->data->n_region_manifests, WORKERS, capture_region, NULL, &capture}, error)
               ? g_steal_pointer(&manifest)
               : NULL;
}
