/* How a snapshot's regions lie over a table's. Both must cover all keys exactly. */
#pragma once

#include "hbase/manifest.h"

/* The keys between two neighbouring boundaries that both have. */
typedef struct {
    guint first, count;        /* of the table's regions */
    guint first_part, parts;   /* of the snapshot's serving regions */
    guint64 bytes, most_bytes; /* in those parts, and in the largest */
} Span;

/* Span items. The regions are as in replication/regions.h. */
GArray *fit_find_spans(const Manifest *manifest, const json_t *regions);

/* The bytes that one of a manifest's regions serves. */
guint64 fit_region_bytes(const ManifestRegion *region);

/* The same files as links, in the table's own regions, with a store for each family. A file that is wider than its
 * region would give rows twice, so a span with several of the table's regions is ERROR_BUSY. */
Manifest *fit_manifest(const Manifest *manifest, const json_t *regions, GError **error);

/* Whether a fitted manifest has just these regions. */
bool fit_matches(const Manifest *fitted, const json_t *regions);
