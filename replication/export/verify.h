/* Checking the files that a location holds. */
#pragma once

#include "replication/export/plan.h"

typedef enum { VERDICT_GOOD, VERDICT_UNCHECKED, VERDICT_MISSING, VERDICT_WRONG_SIZE, VERDICT_DAMAGED } Verdict;

typedef struct {
    const Location *location;
    bool deep; /* read every byte, whatever the store or the list has on record */
    const Location
        *source; /* optional: asked for a checksum that the plan lacks. Without one, the verdict is "unchecked". */
} Inspection;

/* Judges one file, and sets its is_live and modified_ms. Fails only if it cannot be looked at. */
bool verify_file(const Inspection *inspection, PlanFile *file, Verdict *verdict, GError **error);

/* The verify_snapshot command: "name", "at", "deep" and "workers". Any fault is ERROR_CORRUPT. */
json_t *verify_run(Session *session, const json_t *args, GError **error);
