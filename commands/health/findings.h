/* What check looks at. A finding is {"check", "severity", "subject", "message", "mend"}. */
#pragma once

#include "commands/command.h"

typedef enum { SEVERITY_FINE, SEVERITY_WARNING, SEVERITY_CRITICAL } Severity;

typedef struct {
    Session *session;
    const json_t *args;
    json_t *findings;
    const char *check; /* the one that is running */
} Checkup;

/* Takes over `mend`, which names the command to run. */
void checkup_add(const Checkup *checkup, Severity severity, const char *subject, char *mend, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

/* The pattern of the tables to look at, and their names. */
const char *checkup_table_pattern(const Checkup *checkup);
json_t *checkup_list_tables(const Checkup *checkup, GError **error);

typedef bool Check(const Checkup *checkup, GError **error);

/* cluster_checks.c */
Check check_servers, check_balancer, check_regions, check_transitions, check_locality, check_replication;
/* work_checks.c */
Check check_policies, check_snapshots, check_compactions, check_jobs;
