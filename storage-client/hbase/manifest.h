/* A snapshot's description and manifest. Fields that hbsh does not know are kept when it rewrites them. */
#pragma once

#include "hbase/layout.h"

#define DESCRIPTION_FILE ".snapshotinfo"
#define MANIFEST_FILE "data.manifest"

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
void manifest_free(Manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifest, manifest_free)

/* {"name", "table", "created" (ms), "kind", "ttl" (s; 0 for none), "expires" (ms; absent for never)} */
json_t *manifest_describe(const Pb__SnapshotDescription *description);

typedef struct {
    const Pb__RegionInfo *region;
    const char *family;
    const StoreFileName *name;
    const char *table, *home; /* the table and region in whose directory the real file lies */
    const char *key;          /* of the real file: see hfile_search */
    Pb__SnapshotRegionManifest__StoreFile *entry;
} ManifestEntry;

/* Visits every entry, resolved through links and references. Several may name one file. */
void manifest_visit(const Manifest *manifest, void (*visit)(void *context, const ManifestEntry *entry), void *context);
/* Whether some key lies in none of the regions. */
bool manifest_has_hole(const Manifest *manifest);
/* Whether it links to a MOB file in a way that HBase would neither restore nor keep. */
bool manifest_has_mob_link(const Manifest *manifest);

void manifest_set_name(Manifest *manifest, const char *snapshot);
/* Makes it the snapshot of another table, whose entries are links to the same files. */
void manifest_set_table(Manifest *manifest, const char *table);
/* Drops all other families from the schema and the regions. The names are printed bytes. */
bool manifest_keep_families(Manifest *manifest, const json_t *families, GError **error);
