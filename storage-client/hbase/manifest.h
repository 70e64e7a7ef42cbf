/* A snapshot's description and manifest. Fields that hbsh does not know are kept when it rewrites them. */
#pragma once

#include "hbase/layout.h"

#define DESCRIPTION_FILE ".snapshotinfo"
#define MANIFEST_FILE "data.manifest"

typedef Pb__SnapshotRegionManifest ManifestRegion;
typedef Pb__SnapshotRegionManifest__FamilyFiles ManifestStore;
typedef Pb__SnapshotRegionManifest__StoreFile ManifestFile;

typedef struct {
    Pb__SnapshotDescription *description;
    Pb__SnapshotDataManifest *data;
    guint32 stored_crc; /* of data.manifest as it was read */
} Manifest;

/* These read a snapshot's directory. A missing snapshot is ERROR_NOT_FOUND. The caller frees the result. */
Pb__SnapshotDescription *manifest_read_description(FileStore *store, const char *directory, GError **error);
Manifest *manifest_read_directory(FileStore *store, const char *directory, GError **error);
/* Reads a finished snapshot, by name. */
Manifest *manifest_read(FileStore *store, const char *snapshot, GError **error);
/* Checks every name, since they become paths. Takes over the description. */
Manifest *manifest_parse(Pb__SnapshotDescription *description, Bytes data, GError **error);
/* The description goes last, since readers start from it. */
bool manifest_write(FileStore *store, const char *directory, const Manifest *manifest, GError **error);
Manifest *manifest_copy(const Manifest *manifest);
void manifest_free(Manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifest, manifest_free)

/* {"name", "table", "created" (ms), "kind", "ttl" (s; 0 for none), "expires" (ms; absent for never)} */
json_t *manifest_describe(const Pb__SnapshotDescription *description);

typedef struct {
    const Pb__RegionInfo *region;
    const char *encoded, *family; /* the region's name, and the store's */
    const StoreFileName *name;
    const char *table, *home; /* the table and region in whose directory the real file lies */
    const char *key;          /* of the real file: see hfile_search */
    ManifestStore *store;
    ManifestFile *entry;
} ManifestEntry;

/* Visits every entry, resolved through links and references. Several may name one file. */
typedef void (*ManifestVisitor)(void *context, const ManifestEntry *entry);
void manifest_visit(const Manifest *manifest, ManifestVisitor visit, void *context);
void manifest_visit_region(const Manifest *manifest, const ManifestRegion *region, ManifestVisitor visit,
                           void *context);

bool manifest_region_is_mob(const Pb__RegionInfo *region);
/* Its ManifestRegion items in key order, without split parents and the MOB region. The manifest owns the items. */
GPtrArray *manifest_serving_regions(const Manifest *manifest);
/* How those regions cover the keys. */
typedef enum { COVER_EXACT, COVER_OVERLAP, COVER_HOLE } ManifestCover;
ManifestCover manifest_cover(const Manifest *manifest);
bool manifest_has_reference(const Manifest *manifest);
/* Whether it links to a MOB file in a way that HBase would neither restore nor keep. */
bool manifest_has_mob_link(const Manifest *manifest);

void manifest_set_name(Manifest *manifest, const char *snapshot);
/* Makes it the snapshot of another table, whose entries are links to the same files. */
void manifest_set_table(Manifest *manifest, const char *table);
/* Gives its regions new ids, which go by the time, and so names that no write-ahead log knows. */
void manifest_renew_regions(Manifest *manifest, guint64 now_ms);
/* Drops all other families from the schema and the regions. The names are printed bytes. */
bool manifest_keep_families(Manifest *manifest, const json_t *families, GError **error);

/* An empty snapshot of a disabled table. Takes over the schema. The manifest owns the parts that are added. */
Manifest *manifest_new(const char *snapshot, Pb__TableSchema *schema);
ManifestRegion *manifest_add_region(Manifest *manifest, guint64 id, Bytes start, Bytes end);
ManifestStore *manifest_add_store(ManifestRegion *region, const char *family);
ManifestFile *manifest_add_file(ManifestStore *store, const char *name);
void manifest_remove_file(ManifestStore *store, ManifestFile *file);
