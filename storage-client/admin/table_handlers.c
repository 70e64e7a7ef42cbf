/* Operations on tables. */
#include "admin/handlers.h"
#include "base/text.h"
#include "hbase/schema.h"

json_t *handle_list_tables(HBase *hbase, const json_t *input, GError **error)
{
    Pb__GetTableNamesRequest request = PB__GET_TABLE_NAMES_REQUEST__INIT;
    request.regex = (char *)json_text(input, "pattern");
    RpcCall call = {"GetTableNames", &request, &pb__get_table_names_response__descriptor};
    pb_auto Pb__GetTableNamesResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    if (!reply)
        return NULL;
    const char *wanted = json_text(input, "state");
    json_auto_t *names = json_array();
    for (size_t i = 0; i < reply->n_table_names; i++) {
        g_autofree char *name = name_join_table(reply->table_names[i]);
        if (!wanted || text_equal(hbase_table_state(hbase, name, error), wanted))
            json_array_append_new(names, json_valid_string(name));
        if (*error)
            return NULL;
    }
    return json_pack("{sO}", "tables", names);
}

json_t *handle_table_state(HBase *hbase, const json_t *input, GError **error)
{
    const char *state = hbase_table_state(hbase, json_text(input, "table"), error);
    return state ? json_pack("{ss}", "state", state) : NULL;
}

static void *no_such_table(const json_t *input, GError **error)
{
    return fail_null(error, ERROR_NOT_FOUND, "Table %s does not exist.", json_text(input, "table"));
}

json_t *handle_get_schema(HBase *hbase, const json_t *input, GError **error)
{
    Pb__TableName name = name_split_table(json_text(input, "table"));
    Pb__TableName *names[] = {&name};
    Pb__GetTableDescriptorsRequest request = PB__GET_TABLE_DESCRIPTORS_REQUEST__INIT;
    request.n_table_names = 1;
    request.table_names = names;
    request.include_sys_tables = true;
    RpcCall call = {"GetTableDescriptors", &request, &pb__get_table_descriptors_response__descriptor};
    pb_auto Pb__GetTableDescriptorsResponse *reply = hbase_call_master(hbase, &call, EFFECT_READS, error);
    if (!reply)
        return NULL;
    return reply->n_table_schema ? schema_to_json(reply->table_schema[0]) : no_such_table(input, error);
}

json_t *handle_create_table(HBase *hbase, const json_t *input, GError **error)
{
    const json_t *splits = json_object_get(input, "splits");
    pb_auto Pb__CreateTableRequest *request = wire_new(&pb__create_table_request__descriptor);
    request->table_schema = schema_from_json(json_text(input, "table"), json_object_get(input, "schema"));
    request->split_keys = g_new(Bytes, json_array_size(splits));
    json_each (key, splits) {
        Bytes *added = &request->split_keys[request->n_split_keys++];
        *added = json_take_bytes(key);
        /* The master would make a broken table of an empty key. */
        if (bytes_compare(key_index ? added[-1] : (Bytes){}, *added) >= 0)
            return fail_null(error, ERROR_USAGE, "Split keys must be in rising order, and not empty.");
    }
    SET_NONCE(*request, input);
    return start_procedure(hbase, "CreateTable", request, error);
}

static json_t *modify(HBase *hbase, const char *table, const json_t *input, GError **error)
{
    pb_auto Pb__TableSchema *schema = schema_from_json(table, json_object_get(input, "schema"));
    Pb__ModifyTableRequest request = PB__MODIFY_TABLE_REQUEST__INIT;
    request.table_name = schema->table_name;
    request.table_schema = schema;
    request.reopen_regions = !json_is_false(json_object_get(input, "reopen_regions"));
    SET_NONCE(request, input);
    return start_procedure(hbase, "ModifyTable", &request, error);
}

json_t *handle_modify_table(HBase *hbase, const json_t *input, GError **error)
{
    json_t *started = modify(hbase, json_text(input, "table"), input, error);
    if (started && !json_object_get(started, "procedure"))
        json_object_update_new(started, json_pack("{si ss}", "procedure", 0, "table", json_text(input, "table")));
    return started;
}

/* A disabled table has no regions to update. */
json_t *handle_alter_progress(HBase *hbase, const json_t *input, GError **error)
{
    JsonCall call = {"GetSchemaAlterStatus", &pb__get_schema_alter_status_request__descriptor,
                     &pb__get_schema_alter_status_response__descriptor,
                     json_pack("{ss}", "table_name", json_text(input, "table"))};
    json_auto_t *reply = call_master(hbase, &call, EFFECT_READS, error);
    return reply ? json_pack("{sI sI}", "regions", json_int(reply, "total_regions"), "pending",
                             json_int(reply, "yet_to_update_regions"))
                 : NULL;
}

/* The master goes by way of a migration, and so reopens the regions twice. */
json_t *handle_change_tracker(HBase *hbase, const json_t *input, GError **error)
{
    json_t *family = json_object_get(input, "family");
    json_auto_t *fields =
        json_pack("{ss ss sO* sI sI}", "table_name", json_text(input, "table"), "dst_sft", json_text(input, "tracker"),
                  "family", family, "nonce_group", json_int(input, "nonce"), "nonce", json_int(input, "nonce"));
    const ProtobufCMessageDescriptor *type = family ? &pb__modify_column_store_file_tracker_request__descriptor
                                                    : &pb__modify_table_store_file_tracker_request__descriptor;
    pb_auto void *request =
        schema_check_tracker(json_text(input, "tracker"), error) ? message_from_json(type, fields, error) : NULL;
    const char *method = family ? "ModifyColumnStoreFileTracker" : "ModifyTableStoreFileTracker";
    return request ? start_procedure(hbase, method, request, error) : NULL;
}

/* HBase has no call for this. But a master checks a new schema (its codecs, classes and sizes) before it looks for
 * the table, so a request to modify a table that cannot exist gets that check and changes nothing. */
json_t *handle_check_schema(HBase *hbase, const json_t *input, GError **error)
{
    Pb__TableName name = name_split_table(json_text(input, "table"));
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *absent =
        g_strdup_printf("%.*s:hbsh-check-%s", (int)name.namespace_.len, (char *)name.namespace_.data, unique);
    json_auto_t *started = modify(hbase, absent, input, error);
    char *advice = *error ? strstr((*error)->message, " Set hbase.table.sanity.checks") : NULL;
    if (advice) {
        *advice = '\0';
        return fail_null(error, ERROR_FAILED, "The cluster cannot open the schema of %s: %s", json_text(input, "table"),
                         (*error)->message);
    }
    if (*error && (error_traits(*error)->passing || error_is(*error, ERROR_INTERRUPTED)))
        return NULL;
    g_clear_error(error);
    return json_object();
}

/* Does nothing if the table's state is `settled` already. */
static json_t *change_state(HBase *hbase, const json_t *input, const char *method, const char *settled, GError **error)
{
    const char *table = json_text(input, "table");
    const char *state = hbase_table_state(hbase, table, error);
    if (!state)
        return NULL;
    if (text_equal(state, "ABSENT"))
        return no_such_table(input, error);
    if (text_equal(state, settled))
        return json_object();
    if (!settled && text_equal(state, "ENABLED"))
        return fail_null(error, ERROR_FAILED, "Table %s is enabled. Disable it first.", table);
    Pb__TableName name = name_split_table(table);
    Pb__EnableTableRequest request = PB__ENABLE_TABLE_REQUEST__INIT;
    request.table_name = &name;
    SET_NONCE(request, input);
    return start_procedure(hbase, method, &request, error);
}

json_t *handle_enable_table(HBase *hbase, const json_t *input, GError **error)
{
    return change_state(hbase, input, "EnableTable", "ENABLED", error);
}

json_t *handle_disable_table(HBase *hbase, const json_t *input, GError **error)
{
    return change_state(hbase, input, "DisableTable", "DISABLED", error);
}

/* Takes a disabled table, and leaves it enabled. */
json_t *handle_truncate_table(HBase *hbase, const json_t *input, GError **error)
{
    Pb__TableName name = name_split_table(json_text(input, "table"));
    Pb__TruncateTableRequest request = PB__TRUNCATE_TABLE_REQUEST__INIT;
    request.table_name = &name;
    request.preserve_splits = json_flag(input, "preserve_splits");
    SET_NONCE(request, input);
    return start_procedure(hbase, "truncateTable", &request, error);
}

json_t *handle_drop_table(HBase *hbase, const json_t *input, GError **error)
{
    return change_state(hbase, input, "DeleteTable", NULL, error);
}
