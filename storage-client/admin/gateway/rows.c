/* Single rows through the gateway. */
#include "admin/rows.h"
#include "admin/gateway/handlers.h"

static bool check_families(Remote *remote, const json_t *input, GError **error)
{
    json_t *one = json_object_get(input, "column");
    json_auto_t *columns = one ? json_pack("[O]", one) : json_incref(json_object_get(input, "columns"));
    json_auto_t *schema = json_array_size(columns) ? gateway_get_schema(remote, input, error) : NULL;
    const json_t *families = json_object_get(schema, "families");
    json_each (column, schema ? columns : NULL) {
        g_autoptr(GString) bytes = json_unescaped(column);
        g_autofree char *family = bytes_escape((Bytes){strcspn(bytes->str, ":"), (guint8 *)bytes->str});
        if (!json_find(families, "name", family))
            return rows_reject_family(schema, error);
    }
    return !*error;
}

/* Of all its reads, only that of a row by its name owns up to a denial. */
static bool check_access(Remote *remote, const char *table, GError **error)
{
    json_auto_t *row = gateway_request(remote, &(GatewayRequest){"GET", table, "/hbsh"}, error);
    return row != NULL;
}

void *gateway_explain(Remote *remote, const json_t *input, GError **error)
{
    const char *table = json_text(input, "table");
    g_autoptr(GError) cause = NULL;
    if (error_is(*error, ERROR_INTERRUPTED) || error_is(*error, ERROR_UNREACHABLE) || error_is(*error, ERROR_DENIED))
        return NULL;
    if (gateway_require_serving(remote, table, &cause) && check_families(remote, input, &cause))
        check_access(remote, table, &cause);
    if (error_is(cause, ERROR_NOT_FOUND) || error_is(cause, ERROR_DISABLED) ||
        (error_is(cause, ERROR_DENIED) && !json_object_get(input, "value")))
        error_set(error, (ErrorKind)cause->code, "%s", cause->message);
    return NULL;
}

json_t *gateway_cell_set(const json_t *input)
{
    g_autoptr(GString) column = json_unescaped(json_object_get(input, "column"));
    if (!memchr(column->str, ':', column->len))
        g_string_append_c(column, ':');
    return json_pack("{s[{so s[{so sO* so}]}]}", "Row", "key", gateway_encode_printed(json_object_get(input, "row")),
                     "Cell", "column", gateway_encode(bytes_of_buffer(column)), "timestamp",
                     json_object_get(input, "timestamp"), "$", gateway_encode_printed(json_object_get(input, "value")));
}

static bool check_row(const json_t *input, GError **error)
{
    g_autoptr(GString) row = json_unescaped(json_object_get(input, "row"));
    return rows_check_key(bytes_of_buffer(row), error);
}

/* The key in the body, which may be any bytes, counts, and not the one in the path. */
json_t *gateway_put(Remote *remote, const json_t *input, GError **error)
{
    if (!check_row(input, error))
        return NULL;
    json_auto_t *body = gateway_cell_set(input);
    GatewayRequest request = {"PUT", json_text(input, "table"), "/row", body, EFFECT_REPEATABLE};
    json_t *result = gateway_request(remote, &request, error);
    return result ? result : gateway_explain(remote, input, error);
}

json_t *gateway_get(Remote *remote, const json_t *input, GError **error)
{
    json_t *row = json_object_get(input, "row");
    json_auto_t *scan = json_copy((json_t *)input);
    json_object_update_new(scan, json_pack("{sO sO sb}", "start", row, "stop", row, "include_stop", true));
    json_auto_t *page = check_row(input, error) ? gateway_scan(remote, scan, error) : NULL;
    json_t *found = json_array_get(json_object_get(page, "rows"), 0);
    if (!page || found)
        return json_incref(found);
    return json_pack("{sO s[]}", "row", row, "cells");
}

/* None are given, so that a caller scans the table in one piece: a read-only gateway can begin only at a key that
 * is text, which the edges of regions need not be. */
json_t *gateway_region_edges(Remote *remote, const json_t *input, GError **error)
{
    return gateway_require_serving(remote, json_text(input, "table"), error) ? json_pack("{s[]}", "edges") : NULL;
}
