/* What advise looks at in one table. A finding is {"table", "kind", "message", "command"}. */
#pragma once

#include "commands/command.h"

typedef struct {
    Cluster *cluster;
    const json_t *args;
    json_t *findings;
    json_t *policies;  /* maps each table that a policy compacts to that policy's name */
    const char *codec; /* the one to recommend; NULL until it is needed */

    const char *table;
    const json_t *schema;
    const json_t *regions; /* with their loads; NULL unless the table is enabled */
} Review;

/* Takes over the command. */
void review_add(const Review *review, const char *kind, char *command, const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Printed bytes as a Ruby string that stands for them. */
char *review_quote(const char *printed);
/* A command that sets one attribute of a family. */
char *review_alter(const Review *review, const json_t *family, const char *attribute, const char *value);

typedef bool ReviewStep(Review *review, GError **error);

/* schema_review.c */
ReviewStep review_families, review_compression, review_encodings, review_durability, review_compaction_timer;
/* data_review.c: these need the regions. */
ReviewStep review_regions, review_rows, review_cold_families;
