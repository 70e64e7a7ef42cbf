/* An export whose shards the user's own scheduler runs. Its job waits between the plan and the commit. */
#pragma once

#include "replication/export/export.h"

/* The plan_export command: "plan", and what export_run takes. */
json_t *external_plan_run(Session *session, const json_t *args, GError **error);
/* The commit_export command: "plan". */
json_t *external_commit_run(Session *session, const json_t *args, GError **error);

/* Whether the export is one of these, and has yet to deal. */
bool external_is_due(const Export *export, const Job *job);
/* Deals, writes the plan file, and leaves the job waiting. */
bool external_deal(Export *export, Job *job, GError **error);
/* Fails with ERROR_WAITING if the export has dealt in that way, and has shards that are not done. */
bool external_check_done(Export *export, const Job *job, GError **error);
