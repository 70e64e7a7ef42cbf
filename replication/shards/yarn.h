/* ENGINE => 'yarn': the current cluster's YARN schedules the shards, and tries again those that fail. */
#pragma once

#include "replication/export/export.h"

bool yarn_is_chosen(const json_t *options);
/* Refuses, before anything is changed, what the engine that these options choose could not do. */
bool yarn_check(const Session *session, const Location *from, const Location *to, const json_t *options,
                GError **error);
/* Has the missing files sent, and collects them. */
bool yarn_transfer(Export *export, Job *job, GError **error);
/* The undo action: closes the run, and kills its application on the cluster of that name. */
bool yarn_stop(Session *session, const Location *home, const char *table, const char *run, const char *cluster,
               GError **error);
