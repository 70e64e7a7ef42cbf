/* Handing an export's missing files out as a run, and taking back what has arrived. */
#pragma once

#include "replication/export/export.h"
#include "replication/shards/run.h"

/* Cuts PlanFile items into `count` arrays that have about equally many bytes still to send. If there are as many files,
 * none is empty. */
GPtrArray *shards_cut(const GPtrArray *files, unsigned count);
/* A shard's part of the cap. The parts add up to no more than the cap, and none is below a quarter of an even share. */
guint64 shards_share(guint64 cap, guint64 bytes, guint64 all_bytes, unsigned count);

/* Makes the run, counts its files as sent, and gives its order. */
json_t *shards_deal(Export *export, const Job *job, const Run *run, GError **error);

/* Closes all runs of the export's table, and moves their files to the usual staging names. What finished shards of the
 * trusted run hold is then staged, and the rest is merely started. */
bool shards_collect(Export *export, const char *trusted_run, GError **error);
