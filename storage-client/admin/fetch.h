/* For the many operations whose answer is one list or object. */
#pragma once

#include "admin/cluster.h"

/* As admin_call_new, but gives the member of the result with this key. Its absence is an error. */
json_t *admin_fetch(Cluster *cluster, AdminOperation operation, json_t *input, const char *key, GError **error);
