/* Builds manifests for tests. */
#pragma once

#include "hbase/manifest.h"

#define REGION_A "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"

/* Takes regions as [{"start", "end", "split", "files": [NAME...]}], of table t with the family f. Each file is as
 * many bytes long as its HFile's name. */
GByteArray *packed_manifest(const json_t *regions);
Manifest *manifest_of(Bytes packed, GError **error);
/* The same from JSON text. */
Manifest *manifest_of_text(const char *regions, GError **error);
