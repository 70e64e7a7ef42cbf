/* A [policy NAME] section of hbsh.conf: a command to run on a schedule, table by table. */
#pragma once

#include "commands/command.h"
#include "replication/calendar.h"
#include "replication/location.h"

/* The one record of an action that takes all its tables at once, or of a pattern that matches none. */
#define ALL_TABLES "*"

typedef struct Policy Policy;

typedef struct {
    const char *name; /* its command's */
    /* `record` is the table's, for it to add to. */
    json_t *(*run)(Session *session, const Policy *policy, const char *table, json_t *record, GError **error);
    bool takes_all_tables, needs_snapshots;
    const Param *more_options;
    /* Optional: the name of an option that it cannot do without, if that is not among these. */
    const char *(*find_missing)(const json_t *args);
} Action;

struct Policy {
    const char *name;
    const json_t *section; /* as it was typed; the config owns it */
    const Action *action;
    Cluster *cluster;
    Schedule schedule;
    Window restore_window;
    gint64 max_age; /* seconds without a success, after which check reports it */
    json_t *args;   /* the command's options */
};

/* actions.c: in the order that a run takes them, quickest first. It ends in {}. */
extern const Action policy_actions[];

/* policy.c */

/* Checks every policy, and gives those whose name matches the pattern, which may be NULL. */
GPtrArray *policies_load(Session *session, const char *pattern, GError **error);
/* The names that its records go by. */
json_t *policy_list_tables(const Policy *policy, GError **error);
/* When a table with this record, which may be NULL, is next due. Times are in seconds. */
gint64 policy_next_run(const Policy *policy, const json_t *record, gint64 now);

/* status.c */

/* For each of its tables, the record with "policy", "action", "cluster", "table" and "next" added. Times are in
 * milliseconds. */
json_t *policy_describe(Session *session, const Policy *policy, GError **error);

/* runner.c */

json_t *policies_run(Session *session, const json_t *args, GError **error);

/* hook.c */

/* Runs a command line, with no shell and the document on its standard input, and waits for it. */
bool hook_run(const char *command_line, const json_t *document, GError **error);
