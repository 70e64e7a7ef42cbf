/* A table that a job makes from a snapshot only in order to read it. */
#pragma once

#include "admin/cluster.h"

/* A new name, in the namespace of the snapshot's own table, so that the same grants apply. */
char *clone_new_name(const char *table);
/* Drops it, once the master has finished making it. One that is absent is no error. A name of any other form is. */
bool clone_remove(Cluster *cluster, const char *clone, GError **error);
