/* What a worker is told: the plan file, which leads it to the run, and its shard's list, which lies there. Neither
 * holds a secret. docs/formats.md describes them. */
#pragma once

#include "replication/export/export.h"
#include "replication/shards/run.h"

/* Workers are started for `shards` numbers, of which the first `used` have files. */
json_t *order_new(const Export *export, const Job *job, const Run *run, unsigned shards, unsigned used);
/* Refuses a path at which there is a file that is not a plan. */
bool order_check_replaceable(const char *path, GError **error);
bool order_save(const char *path, const json_t *order, GError **error);
json_t *order_load(const char *path, GError **error);

/* The files are PlanFile items. */
char *order_format_list(const GPtrArray *files, guint64 bytes_per_second);
/* Adds the files to the export's plan, and sets its limit. The plan's hosts lie in the result, which is NULL for a list
 * that is damaged. */
json_t *order_parse_list(Bytes text, Export *export, GError **error);
