#include "admin/handlers.h"
#include "base/text.h"
#include "hbase/schema.h"

// clang-format off
#define FIELDS(...) (const Field[]){__VA_ARGS__, {0}}
#define NO_FIELDS (const Field[]){{0}}
#define TABLE {"table", FIELD_TABLE, true}
#define NAMESPACE {"namespace", FIELD_NAMESPACE, true}
#define SNAPSHOT {"name", FIELD_SNAPSHOT, true}
#define SCHEMA {"schema", FIELD_SCHEMA, true}
#define NONCE {"nonce", FIELD_COUNT}
#define REGIONS {"regions", FIELD_BYTES_LIST, true}
#define SOME_REGIONS {"table", FIELD_TABLE}, {"regions", FIELD_BYTES_LIST}, {"server", FIELD_TEXT}, {"family", FIELD_BYTES}
#define SOME_CELLS {"columns", FIELD_BYTES_LIST}, {"versions", FIELD_COUNT}, {"min_time", FIELD_COUNT}, \
    {"max_time", FIELD_COUNT}, {"attributes", FIELD_MAP}

const Operation admin_operations[ADMIN_OPERATION_COUNT] = {
    [ADMIN_CLUSTER] = {"cluster", "GET", "/v1/cluster", EFFECT_READS, handle_cluster, NO_FIELDS},
    [ADMIN_STATUS] = {"status", "GET", "/v1/cluster/status", EFFECT_READS, handle_status, NO_FIELDS},
    [ADMIN_LIST_SERVERS] = {"list_servers", "GET", "/v1/cluster/servers", EFFECT_READS, handle_list_servers, NO_FIELDS},
    [ADMIN_TRANSITIONS] = {"transitions", "GET", "/v1/cluster/transitions", EFFECT_READS, handle_transitions, NO_FIELDS},
    [ADMIN_GET_SWITCH] = {"get_switch", "GET", "/v1/switches/{switch}", EFFECT_READS, handle_get_switch,
        FIELDS({"switch", FIELD_TEXT, true})},
    [ADMIN_SET_SWITCH] = {"set_switch", "PUT", "/v1/switches/{switch}", EFFECT_REPEATABLE, handle_set_switch,
        FIELDS({"switch", FIELD_TEXT, true}, {"on", FIELD_BOOL, true})},
    [ADMIN_PROCEDURE] = {"procedure", "GET", "/v1/procedures/{procedure}", EFFECT_READS, handle_procedure,
        FIELDS({"procedure", FIELD_COUNT, true})},

    [ADMIN_LIST_NAMESPACES] = {"list_namespaces", "GET", "/v1/namespaces", EFFECT_READS, handle_list_namespaces,
        NO_FIELDS},
    [ADMIN_CREATE_NAMESPACE] = {"create_namespace", "PUT", "/v1/namespaces/{namespace}", EFFECT_REPEATABLE,
        handle_create_namespace, FIELDS(NAMESPACE, {"properties", FIELD_MAP}, NONCE)},
    [ADMIN_DROP_NAMESPACE] = {"drop_namespace", "DELETE", "/v1/namespaces/{namespace}", EFFECT_REPEATABLE,
        handle_drop_namespace, FIELDS(NAMESPACE, NONCE)},

    [ADMIN_LIST_TABLES] = {"list_tables", "GET", "/v1/tables", EFFECT_READS, handle_list_tables,
        FIELDS({"pattern", FIELD_TEXT})},
    [ADMIN_TABLE_STATE] = {"table_state", "GET", "/v1/tables/{table}/state", EFFECT_READS, handle_table_state,
        FIELDS(TABLE)},
    [ADMIN_GET_SCHEMA] = {"get_schema", "GET", "/v1/tables/{table}/schema", EFFECT_READS, handle_get_schema,
        FIELDS(TABLE)},
    [ADMIN_CHECK_SCHEMA] = {"check_schema", "POST", "/v1/tables/{table}/schema/check", EFFECT_READS,
        handle_check_schema, FIELDS(TABLE, SCHEMA)},
    [ADMIN_CREATE_TABLE] = {"create_table", "PUT", "/v1/tables/{table}", EFFECT_REPEATABLE, handle_create_table,
        FIELDS(TABLE, SCHEMA, {"splits", FIELD_BYTES_LIST}, NONCE)},
    [ADMIN_MODIFY_TABLE] = {"modify_table", "PUT", "/v1/tables/{table}/schema", EFFECT_REPEATABLE, handle_modify_table,
        FIELDS(TABLE, SCHEMA, NONCE)},
    [ADMIN_ENABLE_TABLE] = {"enable_table", "POST", "/v1/tables/{table}/enable", EFFECT_REPEATABLE,
        handle_enable_table, FIELDS(TABLE, NONCE)},
    [ADMIN_DISABLE_TABLE] = {"disable_table", "POST", "/v1/tables/{table}/disable", EFFECT_REPEATABLE,
        handle_disable_table, FIELDS(TABLE, NONCE)},
    [ADMIN_DROP_TABLE] = {"drop_table", "DELETE", "/v1/tables/{table}", EFFECT_ONCE, handle_drop_table,
        FIELDS(TABLE, NONCE)},

    [ADMIN_SERVER_LOADS] = {"server_loads", "POST", "/v1/cluster/loads", EFFECT_READS, handle_server_loads,
        FIELDS({"servers", FIELD_BYTES_LIST})},
    [ADMIN_LIST_REGIONS] = {"list_regions", "GET", "/v1/tables/{table}/regions", EFFECT_READS, handle_list_regions,
        FIELDS(TABLE, {"loads", FIELD_BOOL})},
    [ADMIN_STORE_FILES] = {"store_files", "GET", "/v1/tables/{table}/files", EFFECT_READS, handle_store_files,
        FIELDS(TABLE, {"region", FIELD_TEXT})},
    [ADMIN_PROBE_REGIONS] = {"probe_regions", "POST", "/v1/tables/{table}/probe", EFFECT_READS, handle_probe_regions,
        FIELDS(TABLE, {"timeout", FIELD_COUNT})},
    [ADMIN_FLUSH] = {"flush", "POST", "/v1/flushes", EFFECT_REPEATABLE, handle_flush,
        FIELDS(SOME_REGIONS, {"timeout", FIELD_COUNT})},
    [ADMIN_MAJOR_COMPACT] = {"major_compact", "POST", "/v1/compactions", EFFECT_REPEATABLE, handle_major_compact,
        FIELDS(SOME_REGIONS)},

    [ADMIN_CLOSE_REGIONS] = {"close_regions", "POST", "/v1/regions/close", EFFECT_REPEATABLE, handle_close_regions,
        FIELDS(REGIONS)},
    [ADMIN_OPEN_REGIONS] = {"open_regions", "POST", "/v1/regions/open", EFFECT_REPEATABLE, handle_open_regions,
        FIELDS(REGIONS)},
    [ADMIN_MOVE_REGIONS] = {"move_regions", "POST", "/v1/regions/move", EFFECT_REPEATABLE, handle_move_regions,
        FIELDS({"moves", FIELD_MAP, true}, {"timeout", FIELD_COUNT})},
    [ADMIN_MERGE_REGIONS] = {"merge_regions", "POST", "/v1/regions/merge", EFFECT_REPEATABLE, handle_merge_regions,
        FIELDS(REGIONS, NONCE)},
    [ADMIN_SPLIT_REGION] = {"split_region", "POST", "/v1/tables/{table}/split", EFFECT_REPEATABLE, handle_split_region,
        FIELDS(TABLE, {"key", FIELD_BYTES, true}, NONCE)},
    [ADMIN_RUN_JANITOR] = {"run_janitor", "POST", "/v1/cluster/janitor", EFFECT_REPEATABLE, handle_run_janitor,
        NO_FIELDS},
    [ADMIN_LIST_LOCKS] = {"list_locks", "GET", "/v1/locks", EFFECT_READS, handle_list_locks, NO_FIELDS},
    [ADMIN_LOCK_TABLE] = {"lock_table", "POST", "/v1/tables/{table}/lock", EFFECT_REPEATABLE, handle_lock_table,
        FIELDS(TABLE, NONCE)},
    [ADMIN_RENEW_LOCK] = {"renew_lock", "PUT", "/v1/locks/{lock}", EFFECT_REPEATABLE, handle_renew_lock,
        FIELDS({"lock", FIELD_COUNT, true}, {"keep", FIELD_BOOL, true})},

    [ADMIN_LIST_GRANTS] = {"list_grants", "GET", "/v1/tables/{table}/grants", EFFECT_READS, handle_list_grants,
        FIELDS(TABLE)},
    [ADMIN_GRANT] = {"grant", "POST", "/v1/tables/{table}/grants", EFFECT_REPEATABLE, handle_grant,
        FIELDS(TABLE, {"user", FIELD_BYTES, true}, {"actions", FIELD_TEXT, true}, {"family", FIELD_BYTES},
               {"qualifier", FIELD_BYTES})},
    [ADMIN_LIST_PEERS] = {"list_peers", "GET", "/v1/tables/{table}/peers", EFFECT_READS, handle_list_peers,
        FIELDS(TABLE)},

    [ADMIN_PUT] = {"put", "POST", "/v1/tables/{table}/put", EFFECT_REPEATABLE, handle_put,
        FIELDS(TABLE, {"row", FIELD_BYTES, true}, {"column", FIELD_BYTES, true}, {"value", FIELD_BYTES, true},
               {"timestamp", FIELD_COUNT}, {"ttl", FIELD_COUNT}, {"attributes", FIELD_MAP})},
    [ADMIN_GET] = {"get", "POST", "/v1/tables/{table}/get", EFFECT_READS, handle_get,
        FIELDS(TABLE, {"row", FIELD_BYTES, true}, SOME_CELLS)},
    [ADMIN_SCAN] = {"scan", "POST", "/v1/tables/{table}/scan", EFFECT_READS, handle_scan,
        FIELDS(TABLE, {"start", FIELD_BYTES}, {"skip_start", FIELD_BOOL}, {"stop", FIELD_BYTES},
               {"include_stop", FIELD_BOOL}, {"reversed", FIELD_BOOL}, {"limit", FIELD_COUNT}, {"raw", FIELD_BOOL},
               {"keys_only", FIELD_BOOL}, {"cache_blocks", FIELD_BOOL}, SOME_CELLS)},

    [ADMIN_LIST_SNAPSHOTS] = {"list_snapshots", "GET", "/v1/snapshots", EFFECT_READS, handle_list_snapshots, NO_FIELDS},
    [ADMIN_TAKE_SNAPSHOT] = {"take_snapshot", "PUT", "/v1/snapshots/{name}", EFFECT_ONCE, handle_take_snapshot,
        FIELDS(SNAPSHOT, TABLE, {"kind", FIELD_TEXT}, {"ttl", FIELD_COUNT}, {"max_filesize", FIELD_COUNT}, NONCE)},
    [ADMIN_SNAPSHOT_PROGRESS] = {"snapshot_progress", "GET", "/v1/snapshots/{name}/progress", EFFECT_READS,
        handle_snapshot_progress, FIELDS(SNAPSHOT, TABLE)},
    [ADMIN_SNAPSHOT_DEPENDENTS] = {"snapshot_dependents", "GET", "/v1/snapshots/{name}/dependents", EFFECT_READS,
        handle_snapshot_dependents, FIELDS(SNAPSHOT)},
    [ADMIN_DELETE_SNAPSHOT] = {"delete_snapshot", "DELETE", "/v1/snapshots/{name}", EFFECT_ONCE,
        handle_delete_snapshot, FIELDS(SNAPSHOT, {"force", FIELD_BOOL})},
    [ADMIN_RESTORE_SNAPSHOT] = {"restore_snapshot", "POST", "/v1/snapshots/{name}/restore", EFFECT_REPEATABLE,
        handle_restore_snapshot, FIELDS(SNAPSHOT, {"restore_acl", FIELD_BOOL}, NONCE)},
    [ADMIN_CLONE_SNAPSHOT] = {"clone_snapshot", "POST", "/v1/snapshots/{name}/clone", EFFECT_ONCE,
        handle_clone_snapshot, FIELDS(SNAPSHOT, TABLE, {"restore_acl", FIELD_BOOL}, NONCE)},
};
// clang-format on

const Field *operation_field(const Operation *operation, const char *name)
{
    for (const Field *field = operation->fields; field->name; field++) {
        if (text_equal(field->name, name))
            return field;
    }
    return NULL;
}

bool operation_has_body(const Operation *operation)
{
    return operation->method[0] == 'P';
}

static bool has_type(FieldType type, const json_t *value)
{
    switch (type) {
    case FIELD_BOOL:
        return json_is_boolean(value);
    case FIELD_COUNT:
        return json_is_integer(value) && json_integer_value(value) >= 0;
    case FIELD_BYTES:
        return json_is_escaped(value);
    case FIELD_BYTES_LIST:
        json_each (item, value) {
            if (!json_is_escaped(item))
                return false;
        }
        return json_is_array(value);
    case FIELD_MAP:
        return schema_is_map(value);
    case FIELD_SCHEMA:
        return json_is_object(value);
    default:
        return json_is_string(value) && g_utf8_validate_len(json_string_value(value), json_string_length(value), NULL);
    }
}

static bool check_field(const Field *field, json_t *input, GError **error)
{
    const json_t *value = json_object_get(input, field->name);
    const char *text = json_string_value(value);
    if (!value)
        return !field->required || fail(error, ERROR_USAGE, "The field '%s' is missing.", field->name);
    if (!has_type(field->type, value))
        return fail(error, ERROR_USAGE, "The field '%s' has the wrong type or form.", field->name);
    switch (field->type) {
    case FIELD_TABLE:
        return name_check_table(text, error) &&
               json_object_set_new(input, field->name, json_string(name_normal_table(text))) == 0;
    case FIELD_NAMESPACE:
        return name_check_namespace(text, error);
    case FIELD_SNAPSHOT:
        return name_check_snapshot(text, error);
    case FIELD_SCHEMA:
        return schema_check(value, error);
    default:
        return true;
    }
}

json_int_t operation_new_nonce(void)
{
    return (json_int_t)g_random_int() << 31 ^ (g_random_int() | 1);
}

json_t *operation_prepare(const Operation *operation, const json_t *input, GError **error)
{
    json_auto_t *copy = input ? json_copy((json_t *)input) : json_object();
    const char *name;
    json_t *value;
    json_object_foreach (copy, name, value) {
        if (!operation_field(operation, name))
            return fail_null(error, ERROR_USAGE, "The operation %s has no field '%.100s'.", operation->name, name);
    }
    for (const Field *field = operation->fields; field->name; field++) {
        if (!check_field(field, copy, error))
            return NULL;
    }
    if (operation_field(operation, "nonce") && !json_int(copy, "nonce"))
        json_object_set_new(copy, "nonce", json_integer(operation_new_nonce()));
    return json_incref(copy);
}
