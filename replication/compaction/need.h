/* Whether a region has anything to gain from a major compaction. */
#pragma once

#include "base/json.h"
#include "hbase/hfile.h"

typedef struct {
    const json_t *schema;
    const json_t *options; /* "family", "min_age", "min_files", "max_locality" and "since" (ms) */
    gint64 now_ms;
} Need;

/* Those of a region's FAMILY/NAME that are in the chosen family. */
json_t *need_chosen_files(const Need *need, const json_t *files);

typedef enum {
    NEED_NONE,
    NEED_IF_OUTDATED, /* only if a file is outdated, which takes a look inside them */
    NEED_SURE,
} NeedVerdict;

/* Takes the region's load and those files. */
NeedVerdict need_judge(const Need *need, const json_t *load, const json_t *files);

/* Whether a major compaction would give one of them another codec or block encoding. */
bool need_is_outdated(const Need *need, const json_t *file, const HFileInfo *info);
