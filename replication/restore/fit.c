#include "replication/restore/fit.h"

#include "base/text.h"
#include "hbase/capture.h"
#include "hbase/schema.h"

guint64 fit_region_bytes(const ManifestRegion *region)
{
    guint64 bytes = 0;
    for (size_t i = 0; i < region->n_family_files; i++) {
        for (size_t j = 0; j < region->family_files[i]->n_store_files; j++) {
            const ManifestFile *file = region->family_files[i]->store_files[j];
            bytes += file->reference ? file->file_size / 2 : file->file_size;
        }
    }
    return bytes;
}

/* An empty end is the last. */
static int compare_ends(Bytes a, Bytes b)
{
    return a.len && b.len ? bytes_compare(a, b) : (a.len == 0) - (b.len == 0);
}

GArray *fit_find_spans(const Manifest *manifest, const json_t *regions)
{
    g_autoptr(GPtrArray) parts = manifest_serving_regions(manifest);
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(Span));
    Span span = {};
    for (guint region = 0, part = 0; region < json_array_size(regions) && part < parts->len;) {
        g_autoptr(GString) end = json_unescaped(json_object_get(json_array_get(regions, region), "end"));
        int order = compare_ends(bytes_of_buffer(end), ((ManifestRegion *)parts->pdata[part])->region_info->end_key);
        if (order <= 0)
            span.count = ++region - span.first;
        if (order >= 0) {
            guint64 bytes = fit_region_bytes(parts->pdata[part]);
            span.bytes += bytes;
            span.most_bytes = MAX(span.most_bytes, bytes);
            span.parts = ++part - span.first_part;
        }
        if (order == 0) {
            g_array_append_val(spans, span);
            span = (Span){.first = region, .first_part = part};
        }
    }
    return spans;
}

typedef struct {
    ManifestRegion *into;
    bool lacks_reference;
} Fitting;

static ManifestStore *find_store(const ManifestRegion *region, const char *family)
{
    for (size_t i = 0; i < region->n_family_files; i++) {
        if (bytes_compare(region->family_files[i]->family_name, bytes_of_string(family)) == 0)
            return region->family_files[i];
    }
    return NULL;
}

/* A reference to a link ends in a region's name that nothing looks up. Two halves of one file may meet in a store,
 * so that name is made to differ for each. */
static void add_link(void *context, const ManifestEntry *entry)
{
    Fitting *fitting = context;
    ManifestStore *store = find_store(fitting->into, entry->family);
    if (!store)
        return;
    g_autofree char *link = store_file_link_name(entry->table, entry->home, entry->name->hfile);
    g_autofree char *origin = g_strconcat(entry->encoded, entry->entry->name, NULL);
    g_autofree char *mark = entry->name->parent ? g_compute_checksum_for_string(G_CHECKSUM_MD5, origin, -1) : NULL;
    g_autofree char *name = g_strjoin(".", link, mark, NULL);
    ManifestFile *file = manifest_add_file(store, name);
    file->has_file_size = entry->entry->has_file_size;
    file->file_size = entry->entry->file_size;
    file->reference = mark && entry->entry->reference ? wire_copy(entry->entry->reference) : NULL;
    fitting->lacks_reference |= mark && !file->reference;
}

Manifest *fit_manifest(const Manifest *manifest, const json_t *regions, GError **error)
{
    const char *table = manifest->description->table;
    json_auto_t *schema = schema_to_json(manifest->data->table_schema);
    g_autoptr(Manifest) fitted = capture_regions(table, schema, regions, manifest->description->name);
    g_autoptr(GPtrArray) parts = manifest_serving_regions(manifest);
    g_autoptr(GArray) spans = fit_find_spans(manifest, regions);
    if (spans->len != json_array_size(regions) || manifest_cover(fitted) != COVER_EXACT)
        return fail_null(error, ERROR_BUSY, "The regions of %s have changed, and no longer fit the snapshot's.", table);
    for (guint i = 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        Fitting fitting = {fitted->data->region_manifests[i]};
        json_each (family, json_object_get(schema, "families")) {
            g_autofree char *name = schema_family_name(family);
            manifest_add_store(fitting.into, name);
        }
        for (guint part = span->first_part; part < span->first_part + span->parts; part++)
            manifest_visit_region(manifest, parts->pdata[part], add_link, &fitting);
        if (fitting.lacks_reference)
            return fail_null(error, ERROR_CORRUPT, "Snapshot %s has a reference that names no half of its file.",
                             manifest->description->name);
    }
    return g_steal_pointer(&fitted);
}

bool fit_matches(const Manifest *fitted, const json_t *regions)
{
    if (fitted->data->n_region_manifests != json_array_size(regions))
        return false;
    json_each (region, regions) {
        char encoded[ENCODED_NAME_LENGTH + 1];
        name_encode_region(fitted->data->region_manifests[region_index]->region_info, encoded);
        if (!text_equal(encoded, json_text(region, "encoded")))
            return false;
    }
    return true;
}
