/* Whether a region has anything to gain from a major compaction. */
#pragma once

#include "base/json.h"

typedef struct {
    const json_t *schema;
    const json_t *options; /* "family", "min_age", "min_files", "max_locality" and "since" (ms) */
    gint64 now_ms;
} Need;

/* Those of a region's FAMILY/NAME that are in the chosen family. */
json_t *need_chosen_files(const Need *need, const json_t *files);

/* Takes the region's load and those files. */
bool need_is_there(const Need *need, const json_t *load, const json_t *files);
