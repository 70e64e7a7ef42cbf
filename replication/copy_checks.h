/* What copy_table refuses to do, as soon as it can tell. */
#pragma once

#include "replication/calendar.h"
#include "replication/export/plan.h"
#include "replication/origin.h"
#include "replication/restore/restore.h"

typedef struct {
    Session *session;
    const json_t *args;
    Location *from, *to;
    Cluster *source, *target; /* there is no target cluster at a plain location */
    const char *table, *as;
    Origin origin;
    Restore restore;
    Window restore_window;
    json_t *note; /* about the target's table; NULL if there is none */
} Copy;

/* Before anything is changed. For a cluster, it also fills in the restore and the note, and asks the user. */
bool copy_check_first(Copy *copy, GError **error);
/* Once the snapshot is taken: the copy must not be far smaller than the table that it replaces. */
bool copy_check_size(const Copy *copy, const Plan *plan, GError **error);
/* Before the restore. Hours may have passed, in which someone may have made a table of that name. */
bool copy_check_again(Copy *copy, GError **error);
