/* The gateway's tables and their states. */
#include "admin/find.h"
#include "admin/gateway/handlers.h"

enum { HTTP_NOT_FOUND = 404 };

/* The gateway does not tell a table's state, but HBase 2 keeps it in a row of hbase:meta that anyone may read. */
static const char *read_state(Remote *remote, const char *table, GError **error)
{
    g_autofree char *row = g_uri_escape_string(table, NULL, FALSE);
    g_autofree char *path = g_strconcat("/*?startrow=", row, "&endrow=", row, NULL);
    json_auto_t *rows = gateway_fetch_list(remote, META_TABLE, path, "Row", error);
    json_each (cell, json_object_get(json_array_get(rows, 0), "Cell")) {
        g_autoptr(GString) column = gateway_decode(json_object_get(cell, "column"));
        g_autoptr(GString) value = gateway_decode(json_object_get(cell, "$"));
        pb_auto Pb__TableState *state = wire_unpack(&pb__table_state__descriptor, bytes_of_buffer(value));
        if (state && text_equal(column->str, "table:state"))
            return wire_enum_name(&pb__table_state__state__descriptor, (int)state->state);
    }
    return NULL;
}

const char *gateway_find_state(Remote *remote, const char *table, GError **error)
{
    const char *state = read_state(remote, table, error);
    if (state || *error)
        return state;
    g_autoptr(HttpCall) call = gateway_send(remote, &(GatewayRequest){"GET", table, "/exists"}, error);
    if (call && http_status(call) == HTTP_NOT_FOUND)
        return "ABSENT";
    json_auto_t *exists = call ? gateway_parse(remote, call, EFFECT_READS, error) : NULL;
    bool is_open = exists && gateway_has_open_region(remote, table, error);
    if (*error)
        return NULL;
    return is_open ? "ENABLED" : "DISABLED";
}

bool gateway_require_serving(Remote *remote, const char *table, GError **error)
{
    const char *state = gateway_find_state(remote, table, error);
    if (text_equal(state, "ABSENT"))
        rpc_set_exception(error, "TableNotFoundException", table);
    else if (state && g_str_has_prefix(state, "DISABL"))
        rpc_set_exception(error, "TableNotEnabledException", table);
    return !*error;
}

json_t *gateway_table_state(Remote *remote, const json_t *input, GError **error)
{
    return json_pack("{ss}", "state", gateway_find_state(remote, json_text(input, "table"), error));
}

json_t *gateway_list_tables(Remote *remote, const json_t *input, GError **error)
{
    const char *wanted = json_text(input, "state");
    g_autoptr(GRegex) pattern =
        json_text(input, "pattern") ? text_compile_pattern(json_text(input, "pattern"), error) : NULL;
    json_auto_t *tables = *error ? NULL : gateway_fetch_list(remote, NULL, "/", "table", error);
    json_auto_t *names = json_array();
    json_each (table, tables) {
        const char *name = json_text(table, "name");
        if (!*error && name && (!pattern || table_matches(pattern, name)) &&
            (!wanted || text_equal(gateway_find_state(remote, name, error), wanted)))
            json_array_append_new(names, json_string(name));
    }
    return *error ? NULL : json_pack("{sO}", "tables", names);
}

/* The gateway would disable the table by itself, and so take away what guards one that is in use. */
json_t *gateway_drop_table(Remote *remote, const json_t *input, GError **error)
{
    const char *table = json_text(input, "table");
    const char *state = gateway_find_state(remote, table, error);
    if (text_equal(state, "ABSENT"))
        return fail_null(error, ERROR_NOT_FOUND, "Table %s does not exist.", table);
    if (state && !text_equal(state, "DISABLED"))
        return gateway_lacks(remote, error, "Table %s is enabled, and disabling it first", table);
    GatewayRequest request = {"DELETE", table, "/schema", NULL, EFFECT_ONCE, .is_slow = true};
    return state ? gateway_request(remote, &request, error) : NULL;
}
