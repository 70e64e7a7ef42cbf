/* Operations on one row. */
#include "admin/rows.h"
#include "hbase/meta.h"

typedef struct {
    RpcCall call;
    Pb__RegionSpecifier **specifier;
    void *reply;
} RowCall;

static bool call_region(HBase *hbase, const Region *region, void *context, GError **error)
{
    RowCall *row_call = context;
    Pb__RegionSpecifier specifier = region_specifier(region);
    *row_call->specifier = &specifier;
    row_call->reply = hbase_call(hbase, &region->server, SERVICE_CLIENT, &row_call->call, error);
    *row_call->specifier = NULL;
    return row_call->reply != NULL;
}

static void *call_row(HBase *hbase, const json_t *input, Bytes row, Effect effect, RowCall call, GError **error)
{
    if (row.len == 0 || row.len > MAX_ROW_LENGTH)
        return fail_null(error, ERROR_USAGE, "A row key has 1 to %d bytes, not %zu.", MAX_ROW_LENGTH, row.len);
    RowAction action = {json_text(input, "table"), row, false, effect, call_region, &call};
    return meta_with_region(hbase, &action, error) ? call.reply : rows_explain(hbase, input, error);
}

json_t *handle_put(HBase *hbase, const json_t *input, GError **error)
{
    pb_auto Pb__Column *column = rows_parse_column(json_object_get(input, "column"));
    g_autoptr(GString) value = json_unescaped(json_object_get(input, "value"));
    Pb__MutationProto__ColumnValue__QualifierValue cell = PB__MUTATION_PROTO__COLUMN_VALUE__QUALIFIER_VALUE__INIT;
    cell.qualifier = column->n_qualifier ? column->qualifier[0] : (Bytes){0};
    cell.value = bytes_of_buffer(value);
    cell.timestamp = (guint64)json_int_or(input, "timestamp", G_MAXINT64); /* the largest means now */
    Pb__MutationProto__ColumnValue__QualifierValue *cells[] = {&cell};
    Pb__MutationProto__ColumnValue family = PB__MUTATION_PROTO__COLUMN_VALUE__INIT;
    family.family = column->family;
    family.n_qualifier_value = 1;
    family.qualifier_value = cells;

    pb_auto Pb__MutationProto *put = wire_new(&pb__mutation_proto__descriptor);
    put->row = json_take_bytes(json_object_get(input, "row"));
    put->attribute = rows_parse_attributes(input, &put->n_attribute);
    put->column_value = g_new(Pb__MutationProto__ColumnValue *, 1);
    put->column_value[put->n_column_value++] = wire_copy(&family);
    Pb__MutateRequest request = PB__MUTATE_REQUEST__INIT;
    request.mutation = put;
    RowCall call = {{"Mutate", &request, &pb__mutate_response__descriptor}, &request.region};
    pb_auto void *reply = call_row(hbase, input, put->row, EFFECT_REPEATABLE, call, error);
    return reply ? json_object() : NULL;
}

json_t *handle_get(HBase *hbase, const json_t *input, GError **error)
{
    pb_auto Pb__Get *get = wire_new(&pb__get__descriptor);
    get->row = json_take_bytes(json_object_get(input, "row"));
    get->column = rows_parse_columns(input, &get->n_column);
    get->attribute = rows_parse_attributes(input, &get->n_attribute);
    get->time_range = rows_parse_time_range(input);
    get->max_versions = rows_parse_versions(input);
    Pb__GetRequest request = PB__GET_REQUEST__INIT;
    request.get = get;
    RowCall call = {{"Get", &request, &pb__get_response__descriptor}, &request.region};
    pb_auto Pb__GetResponse *reply = call_row(hbase, input, get->row, EFFECT_READS, call, error);
    if (!reply)
        return NULL;
    return json_pack("{so so}", "row", json_escaped(get->row), "cells",
                     reply->result ? rows_cells_to_json(reply->result->cell, reply->result->n_cell) : json_array());
}
