#include "admin/fetch.h"

json_t *admin_fetch(Cluster *cluster, AdminOperation operation, json_t *input, const char *key, GError **error)
{
    json_auto_t *result = admin_call_new(cluster, operation, input, error);
    if (result && !json_object_get(result, key))
        return fail_null(error, ERROR_FAILED, "The server's answer has no '%s'.", key);
    return json_incref(json_object_get(result, key));
}
