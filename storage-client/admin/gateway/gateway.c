#include "admin/gateway/handlers.h"

#define FIELDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SOME_CELLS "table", "columns", "versions", "min_time", "max_time", "filter"

/* A field that is not named here is refused, so that none that is added to an operation can be dropped unnoticed. */
static const struct {
    GatewayHandler *handler;
    const char *const *fields;
} routes[ADMIN_OPERATION_COUNT] = {
    [ADMIN_CLUSTER] = {gateway_cluster},
    /* A gateway gives the regions' loads even where they are not wanted. */
    [ADMIN_STATUS] = {gateway_status, FIELDS("brief")},
    [ADMIN_LIST_NAMESPACES] = {gateway_list_namespaces},
    [ADMIN_GET_NAMESPACE] = {gateway_get_namespace, FIELDS("namespace")},
    [ADMIN_NAMESPACE_TABLES] = {gateway_namespace_tables, FIELDS("namespace")},
    [ADMIN_CREATE_NAMESPACE] = {gateway_create_namespace, FIELDS("namespace", "properties", "nonce")},
    [ADMIN_MODIFY_NAMESPACE] = {gateway_modify_namespace, FIELDS("namespace", "properties", "nonce")},
    [ADMIN_DROP_NAMESPACE] = {gateway_drop_namespace, FIELDS("namespace", "nonce")},
    [ADMIN_LIST_TABLES] = {gateway_list_tables, FIELDS("pattern", "state")},
    [ADMIN_TABLE_STATE] = {gateway_table_state, FIELDS("table")},
    [ADMIN_GET_SCHEMA] = {gateway_get_schema, FIELDS("table")},
    [ADMIN_CREATE_TABLE] = {gateway_create_table, FIELDS("table", "schema", "nonce")},
    [ADMIN_MODIFY_TABLE] = {gateway_modify_table, FIELDS("table", "schema", "reopen_regions", "nonce")},
    [ADMIN_ALTER_PROGRESS] = {gateway_alter_progress, FIELDS("table")},
    [ADMIN_DROP_TABLE] = {gateway_drop_table, FIELDS("table", "nonce")},
    /* A gateway lists every region, whatever the row. */
    [ADMIN_LIST_REGIONS] = {gateway_list_regions, FIELDS("table", "loads", "row")},
    [ADMIN_REGION_EDGES] = {gateway_region_edges, FIELDS("table")},
    [ADMIN_PUT] = {gateway_put, FIELDS("table", "row", "column", "value", "timestamp")},
    [ADMIN_GET] = {gateway_get, FIELDS(SOME_CELLS, "row")},
    [ADMIN_SCAN] = {gateway_scan, FIELDS(SOME_CELLS, "start", "skip_start", "stop", "include_stop", "reversed", "limit",
                                         "keys_only", "digests", "cell_block", "cache_blocks", "cursor")},
};

/* What users type for those fields whose names differ. */
static const char *const spellings[][2] = {
    {"replica", "REGION_REPLICA_ID"},   {"reply_size", "MAX_RESULT_SIZE"}, {"timeline", "CONSISTENCY"},
    {"uncommitted", "ISOLATION_LEVEL"}, {"splits", "split keys"},
};

void *gateway_lacks(const Remote *remote, GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *what = g_strdup_vprintf(format, args);
    va_end(args);
    return fail_null(error, ERROR_UNSUPPORTED, "%s needs hbsh serve or direct access: %s is HBase's own REST gateway.",
                     what, remote->url);
}

static bool asks_for_nothing(const json_t *value)
{
    const char *text = json_string_value(value);
    return json_is_false(value) || (json_is_array(value) && json_array_size(value) == 0) ||
           (json_is_object(value) && json_object_size(value) == 0) || text_equal(text, "DEFAULT") ||
           text_equal(text, "USE_DEFAULT");
}

bool gateway_check(const Remote *remote, AdminOperation operation, const json_t *input, GError **error)
{
    const char *operation_name = admin_operations[operation].name;
    if (!routes[operation].handler)
        return gateway_lacks(remote, error, "The operation %s", operation_name);
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)input, name, value) {
        if (asks_for_nothing(value) || (routes[operation].fields && g_strv_contains(routes[operation].fields, name)))
            continue;
        g_autofree char *capitals = g_ascii_strup(name, -1);
        const char *spelling = capitals;
        for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
            spelling = text_equal(spellings[i][0], name) ? spellings[i][1] : spelling;
        return gateway_lacks(remote, error, "The operation %s with %s", operation_name, spelling);
    }
    return true;
}

json_t *gateway_call(Remote *remote, AdminOperation operation, const json_t *input, GError **error)
{
    return routes[operation].handler(remote, input, error);
}
