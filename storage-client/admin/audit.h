/* The record of the changes that `hbsh serve` is asked for: a line of JSON each. docs/rest-api.md has the format. */
#pragma once

#include "admin/operations.h"

typedef struct {
    const char *path;              /* optional. It is opened for each line, so that it can be rotated. */
    void (*say)(const char *line); /* takes the lines that no file has taken, on any thread */
} Audit;

/* A line that is yet to be written. */
typedef struct {
    const Audit *audit;
    int fd;
    json_t *entry;
} AuditLine;

/* Fails if the file cannot be opened, so that no change goes unrecorded. */
bool audit_check(const Audit *audit, GError **error);

/* Fails likewise, and then the change must not be made. Either way the line must be ended. Takes over the entry. */
bool audit_begin(const Audit *audit, json_t *entry, AuditLine *line, GError **error);
/* Takes the operation's result, or its error. */
void audit_end(AuditLine *line, const json_t *result, const GError *error);

/* What of an input may be recorded: names, keys and numbers, at a bounded length, but no cell's or setting's value. */
json_t *audit_summary(const Operation *operation, const json_t *input);
