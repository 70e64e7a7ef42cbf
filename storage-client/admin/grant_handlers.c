/* Operations on grants. See hbase/grants.h. A grant's place is a "table", a "namespace", or with neither the whole
 * cluster. */
#include "admin/find.h"
#include "admin/handlers.h"
#include "base/text.h"
#include "hbase/grants.h"

static const char *type_of(const json_t *place)
{
    if (json_text(place, "table"))
        return "Table";
    return json_text(place, "namespace") ? "Namespace" : "Global";
}

static void *explain(void *reply, GError **error)
{
    if (!reply && strstr((*error)->message, "AccessController is not loaded"))
        error_set(error, ERROR_FAILED, "DISABLED: Security features are not available");
    return reply;
}

static json_t *grants_at(HBase *hbase, const json_t *place, GError **error)
{
    json_auto_t *fields = json_pack("{ss ss* ss*}", "type", type_of(place), "table_name", json_text(place, "table"),
                                    "namespace_name", json_text(place, "namespace"));
    pb_auto void *request = message_from_json(&pb__get_user_permissions_request__descriptor, fields, error);
    RpcCall call = {"GetUserPermissions", request, &pb__get_user_permissions_response__descriptor};
    pb_auto Pb__GetUserPermissionsResponse *reply =
        request ? explain(hbase_call_master(hbase, &call, EFFECT_READS, error), error) : NULL;
    json_t *grants = reply ? json_array() : NULL;
    for (size_t i = 0; reply && i < reply->n_user_permission; i++)
        grants_add(grants, reply->user_permission[i]->user, reply->user_permission[i]->permission);
    return grants;
}

json_t *handle_list_grants(HBase *hbase, const json_t *input, GError **error)
{
    json_t *grants = grants_at(hbase, input, error);
    return grants ? json_pack("{so}", "grants", grants) : NULL;
}

static json_t *find_tables(HBase *hbase, const GRegex *pattern, GError **error)
{
    JsonCall call = {"GetTableDescriptors", &pb__get_table_descriptors_request__descriptor,
                     &pb__get_table_descriptors_response__descriptor, json_pack("{sb}", "include_sys_tables", true)};
    json_auto_t *reply = call_master(hbase, &call, EFFECT_READS, error);
    json_t *places = reply ? json_array() : NULL;
    json_each (schema, json_object_get(reply, "table_schema")) {
        const char *table = json_text(schema, "table_name");
        if (table_matches(pattern, table))
            json_array_append_new(places, json_pack("{ss}", "table", table));
    }
    return places;
}

static json_t *find_namespaces(HBase *hbase, const GRegex *pattern, GError **error)
{
    json_auto_t *reply = handle_list_namespaces(hbase, NULL, error);
    json_t *places = reply ? json_array() : NULL;
    json_each (name, json_object_get(reply, "namespaces")) {
        if (g_regex_match(pattern, json_string_value(name), 0, NULL))
            json_array_append_new(places, json_pack("{sO}", "namespace", name));
    }
    return places;
}

static json_t *find_places(HBase *hbase, const json_t *input, GError **error)
{
    const char *tables = json_text(input, "tables");
    const char *namespaces = json_text(input, "namespaces");
    if (!tables && !namespaces)
        return json_pack("[{}]");
    if (tables && namespaces)
        return fail_null(error, ERROR_USAGE, "Give a pattern for tables or for namespaces, not both.");
    g_autoptr(GRegex) pattern = text_compile_pattern(tables ? tables : namespaces, error);
    return pattern ? (tables ? find_tables : find_namespaces)(hbase, pattern, error) : NULL;
}

/* The grants on what a pattern matches, each with its place. With no pattern, those on the whole cluster. */
json_t *handle_find_grants(HBase *hbase, const json_t *input, GError **error)
{
    json_auto_t *places = find_places(hbase, input, error);
    json_auto_t *all = json_array();
    json_each (place, places) {
        json_auto_t *grants = grants_at(hbase, place, error);
        if (!grants)
            return NULL;
        json_each (grant, grants)
            json_object_update(grant, place);
        json_array_extend(all, grants);
    }
    return places ? json_pack("{sO}", "grants", all) : NULL;
}

/* A UserPermission. The actions may be NULL. */
static json_t *describe_permission(const json_t *input, json_t *actions)
{
    const char *table = json_text(input, "table");
    const char *space = json_text(input, "namespace");
    json_t *details =
        json_pack("{sO* ss* ss* ss* ss*}", "action", actions, "table_name", table, "namespace_name", space, "family",
                  json_text(input, "family"), "qualifier", json_text(input, "qualifier"));
    const char *field = space ? "namespace_permission" : "global_permission";
    return json_pack("{ss s{ss so}}", "user", json_text(input, "user"), "permission", "type", type_of(input),
                     table ? "table_permission" : field, details);
}

/* Adds to what the user has. */
json_t *handle_grant(HBase *hbase, const json_t *input, GError **error)
{
    json_auto_t *actions = grants_name_actions(json_text(input, "actions"), error);
    if (!actions)
        return NULL;
    JsonCall call = {
        "Grant", &pb__grant_request__descriptor, &pb__grant_response__descriptor,
        json_pack("{so sb}", "user_permission", describe_permission(input, actions), "merge_existing_permissions", 1)};
    return explain(call_master(hbase, &call, EFFECT_REPEATABLE, error), error);
}

json_t *handle_grant_widely(HBase *hbase, const json_t *input, GError **error)
{
    return handle_grant(hbase, input, error);
}

/* Takes all that the user has at exactly that place. */
json_t *handle_revoke(HBase *hbase, const json_t *input, GError **error)
{
    JsonCall call = {"Revoke", &pb__revoke_request__descriptor, &pb__revoke_response__descriptor,
                     json_pack("{so}", "user_permission", describe_permission(input, NULL))};
    return explain(call_master(hbase, &call, EFFECT_REPEATABLE, error), error);
}

json_t *handle_security(HBase *hbase, const json_t *, GError **error)
{
    JsonCall call = {"getSecurityCapabilities", &pb__security_capabilities_request__descriptor,
                     &pb__security_capabilities_response__descriptor};
    return call_master(hbase, &call, EFFECT_READS, error);
}
