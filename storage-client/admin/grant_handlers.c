/* Operations on a table's grants. See hbase/grants.h. */
#include "admin/handlers.h"
#include "hbase/grants.h"

#include <string.h>

json_t *handle_list_grants(HBase *hbase, const json_t *input, GError **error)
{
    Pb__TableName name = name_split_table(json_text(input, "table"));
    Pb__GetUserPermissionsRequest request = PB__GET_USER_PERMISSIONS_REQUEST__INIT;
    request.table_name = &name;
    RpcCall call = {"GetUserPermissions", &request, &pb__get_user_permissions_response__descriptor};
    pb_auto Pb__GetUserPermissionsResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    if (!reply)
        return NULL;
    json_t *grants = json_array();
    for (size_t i = 0; i < reply->n_user_permission; i++)
        grants_add(grants, reply->user_permission[i]->user, reply->user_permission[i]->permission);
    return json_pack("{so}", "grants", grants);
}

/* Adds to what the user has. */
json_t *handle_grant(HBase *hbase, const json_t *input, GError **error)
{
    static const char letters[] = GRANT_ACTIONS;
    const char *wanted = json_text(input, "actions");
    if (!*wanted || wanted[strspn(wanted, letters)])
        return fail_null(error, ERROR_USAGE, "A grant's actions are some of the letters " GRANT_ACTIONS ".");
    Pb__Permission__Action actions[sizeof letters];
    Pb__TableName name = name_split_table(json_text(input, "table"));
    g_autoptr(GString) user = json_unescaped(json_object_get(input, "user"));
    g_autoptr(GString) family = json_unescaped(json_object_get(input, "family"));
    g_autoptr(GString) qualifier = json_unescaped(json_object_get(input, "qualifier"));
    Pb__TablePermission on = PB__TABLE_PERMISSION__INIT;
    on.table_name = &name;
    on.has_family = json_text(input, "family") != NULL;
    on.family = bytes_of_buffer(family);
    on.has_qualifier = json_text(input, "qualifier") != NULL;
    on.qualifier = bytes_of_buffer(qualifier);
    on.action = actions;
    for (size_t i = 0; letters[i]; i++) {
        if (strchr(wanted, letters[i]))
            actions[on.n_action++] = (Pb__Permission__Action)i;
    }
    Pb__Permission permission = PB__PERMISSION__INIT;
    permission.table_permission = &on;
    Pb__UserPermission grant = PB__USER_PERMISSION__INIT;
    grant.user = bytes_of_buffer(user);
    grant.permission = &permission;
    Pb__GrantRequest request = PB__GRANT_REQUEST__INIT;
    request.user_permission = &grant;
    request.merge_existing_permissions = true;
    pb_auto void *reply = hbase_call_master(hbase, &(RpcCall){"Grant", &request, &pb__grant_response__descriptor},
                                            EFFECT_REPEATABLE, error);
    return reply ? json_object() : NULL;
}
