/* The gateway's schemas. A POST creates a table, or replaces and adds families. A PUT is never sent: it would replace
 * the schema of a table that exists, and leave the table disabled if the master refused. */
#include "admin/gateway/settings.h"

/* Marks a schema that may lack its families' configuration, which the gateway neither shows nor takes. */
#define INCOMPLETE "incomplete"

static json_t *holder_of(const json_t *object)
{
    return json_pack("{so s{}}", "attributes", settings_from_gateway(object, "name"), "configuration");
}

json_t *gateway_get_schema(Remote *remote, const json_t *input, GError **error)
{
    const char *table = json_text(input, "table");
    json_auto_t *reply = gateway_request(remote, &(GatewayRequest){"GET", table, "/schema"}, error);
    if (error_is(*error, ERROR_NOT_FOUND))
        error_set(error, ERROR_NOT_FOUND, "Table %s does not exist.", table);
    if (!reply)
        return NULL;
    json_t *families = json_array();
    json_each (column, json_object_get(reply, "ColumnSchema")) {
        json_t *family = json_pack("{so}", "name", settings_printed(json_object_get(column, "name")));
        json_object_update_new(family, holder_of(column));
        json_array_append_new(families, family);
    }
    json_t *schema = holder_of(reply);
    json_object_update_new(schema, json_pack("{so sb}", "families", families, INCOMPLETE, true));
    return schema;
}

static bool add_family(const Remote *remote, const json_t *family, json_t *body, GError **error)
{
    if (json_object_size(json_object_get(family, "configuration")) > 0)
        return gateway_lacks(remote, error, "A family's CONFIGURATION");
    json_t *column = json_pack("{so}", "name", settings_text(remote, json_object_get(family, "name"), error));
    json_array_append_new(json_object_get(body, "ColumnSchema"), column);
    return column && settings_to_gateway(remote, json_object_get(family, "attributes"), column, error);
}

static json_t *post(Remote *remote, const char *table, const json_t *body, GError **error)
{
    return gateway_request(remote, &(GatewayRequest){"POST", table, "/schema", body, EFFECT_ONCE, true}, error);
}

/* To the master, a table's configuration is more of its attributes. */
json_t *gateway_create_table(Remote *remote, const json_t *input, GError **error)
{
    const char *table = json_text(input, "table");
    const json_t *schema = json_object_get(input, "schema");
    if (json_flag(schema, INCOMPLETE))
        return gateway_lacks(remote, error, "Copying a schema");
    json_auto_t *body = json_pack("{ss s[]}", "name", table, "ColumnSchema");
    json_each (family, json_object_get(schema, "families")) {
        if (!add_family(remote, family, body, error))
            return NULL;
    }
    bool is_sound = settings_to_gateway(remote, json_object_get(schema, "attributes"), body, error) &&
                    settings_to_gateway(remote, json_object_get(schema, "configuration"), body, error);
    const char *state = is_sound ? gateway_find_state(remote, table, error) : NULL;
    if (state && !text_equal(state, "ABSENT"))
        rpc_set_exception(error, "TableExistsException", table);
    return *error ? NULL : post(remote, table, body, error);
}

/* The one place where the gateway spells out a whole schema is its refusal of a cell in a family that cannot exist. */
static bool check_no_configuration(Remote *remote, const char *table, GError **error)
{
    json_auto_t *cell = json_pack("{ss ss}", "row", "hbsh", "column", ".hbsh:");
    json_auto_t *body = gateway_cell_set(cell);
    g_autoptr(HttpCall) call = gateway_send(remote, &(GatewayRequest){"PUT", table, "/row", body}, error);
    const char *text = call ? strstr((const char *)http_body(call).data, ", {NAME => '") : NULL;
    if (call && !text)
        return gateway_lacks(remote, error, "Changing a family of %s with no right to write to it", table);
    if (text && strstr(text, "CONFIGURATION => {"))
        return gateway_lacks(remote, error, "Changing a family of %s, where some have a CONFIGURATION,", table);
    return text != NULL;
}

static bool check_kept(const Remote *remote, const json_t *old, const json_t *schema, GError **error)
{
    if (!json_equal(json_object_get(old, "attributes"), json_object_get(schema, "attributes")) ||
        json_object_size(json_object_get(schema, "configuration")) > 0)
        return gateway_lacks(remote, error, "Changing a table's own attributes");
    json_each (family, json_object_get(old, "families")) {
        if (!json_find(json_object_get(schema, "families"), "name", json_text(family, "name")))
            return gateway_lacks(remote, error, "Deleting a family");
    }
    return true;
}

json_t *gateway_modify_table(Remote *remote, const json_t *input, GError **error)
{
    const char *table = json_text(input, "table");
    const json_t *schema = json_object_get(input, "schema");
    if (json_is_false(json_object_get(input, "reopen_regions")))
        return gateway_lacks(remote, error, "REOPEN_REGIONS => false");
    json_auto_t *old = gateway_require_serving(remote, table, error) ? gateway_get_schema(remote, input, error) : NULL;
    if (error_is(*error, ERROR_DISABLED))
        return gateway_lacks(remote, error, "Altering a disabled table");
    if (!old || !check_kept(remote, old, schema, error))
        return NULL;
    json_auto_t *body = json_pack("{ss s[]}", "name", table, "ColumnSchema");
    bool replaces = false;
    json_each (family, json_object_get(schema, "families")) {
        const json_t *before = json_find(json_object_get(old, "families"), "name", json_text(family, "name"));
        if (json_equal(before, family))
            continue;
        replaces |= before != NULL;
        if (!add_family(remote, family, body, error))
            return NULL;
    }
    if (json_array_size(json_object_get(body, "ColumnSchema")) == 0)
        return json_object();
    return !replaces || check_no_configuration(remote, table, error) ? post(remote, table, body, error) : NULL;
}
