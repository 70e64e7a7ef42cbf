/* The gateway's namespaces. Its own refusals do not say whether one exists, so the list is asked first. */
#include "admin/gateway/settings.h"

static json_t *fetch_names(Remote *remote, GError **error)
{
    return gateway_fetch_list(remote, NULL, "/namespaces", "Namespace", error);
}

json_t *gateway_list_namespaces(Remote *remote, const json_t *, GError **error)
{
    return json_pack("{so}", "namespaces", fetch_names(remote, error));
}

/* Gives NULL unless the namespace exists, or if it is to be new unless it does not. */
static char *find_path(Remote *remote, const json_t *input, bool is_new, const char *below, GError **error)
{
    const char *name = json_text(input, "namespace");
    json_auto_t *names = fetch_names(remote, error);
    if (!names)
        return NULL;
    if (json_has_string(names, name) == is_new) {
        rpc_set_exception(error, is_new ? "NamespaceExistException" : "NamespaceNotFoundException", name);
        return NULL;
    }
    g_autofree char *escaped = g_uri_escape_string(name, NULL, FALSE);
    return g_strconcat("/namespaces/", escaped, below, NULL);
}

json_t *gateway_get_namespace(Remote *remote, const json_t *input, GError **error)
{
    g_autofree char *path = find_path(remote, input, false, "", error);
    json_auto_t *reply = path ? gateway_request(remote, &(GatewayRequest){"GET", NULL, path}, error) : NULL;
    return reply ? json_pack("{ss so}", "namespace", json_text(input, "namespace"), "properties",
                             settings_from_gateway(json_object_get(reply, "properties"), NULL))
                 : NULL;
}

json_t *gateway_namespace_tables(Remote *remote, const json_t *input, GError **error)
{
    g_autofree char *path = find_path(remote, input, false, "/tables", error);
    json_auto_t *tables = path ? gateway_fetch_list(remote, NULL, path, "table", error) : NULL;
    json_t *names = tables ? json_array() : NULL;
    json_each (table, tables) {
        g_autofree char *name = g_strconcat(json_text(input, "namespace"), ":", json_text(table, "name"), NULL);
        json_array_append_new(names, json_string(name_normal_table(name)));
    }
    return json_pack("{so}", "tables", names);
}

static json_t *change(Remote *remote, const char *method, const json_t *input, GError **error)
{
    json_auto_t *body = json_pack("{s{}}", "properties");
    if (!settings_to_gateway(remote, json_object_get(input, "properties"), json_object_get(body, "properties"), error))
        return NULL;
    g_autofree char *path = find_path(remote, input, text_equal(method, "POST"), "", error);
    GatewayRequest request = {method, NULL, path, text_equal(method, "DELETE") ? NULL : body, EFFECT_ONCE, true};
    return path ? gateway_request(remote, &request, error) : NULL;
}

json_t *gateway_create_namespace(Remote *remote, const json_t *input, GError **error)
{
    return change(remote, "POST", input, error);
}

json_t *gateway_modify_namespace(Remote *remote, const json_t *input, GError **error)
{
    return change(remote, "PUT", input, error);
}

json_t *gateway_drop_namespace(Remote *remote, const json_t *input, GError **error)
{
    return change(remote, "DELETE", input, error);
}
