/* Operations on rows that are named by their keys. */
#include "admin/rows.h"
#include "hbase/meta.h"

enum { MAX_BATCH_ROWS = 1000 };

static const gint64 NOW = G_MAXINT64; /* as a timestamp, stands for the server's time */

typedef Pb__MutationProto__ColumnValue__QualifierValue Change;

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

static bool act_on_row(HBase *hbase, const json_t *input, RowAction action, GError **error)
{
    action.table = json_text(input, "table");
    return rows_check_key(action.row, error) &&
           (meta_with_region(hbase, &action, error) || rows_explain(hbase, input, error));
}

static void *call_row(HBase *hbase, const json_t *input, Bytes row, Effect effect, RowCall call, GError **error)
{
    RowAction action = {.row = row, .effect = effect, .act = call_region, .context = &call};
    return act_on_row(hbase, input, action, error) ? call.reply : NULL;
}

static json_t *row_to_json(const json_t *input, const Pb__Result *result)
{
    json_t *cells = json_array();
    for (size_t i = 0; result && i < result->n_cell; i++)
        json_array_append_new(cells, cell_to_json(result->cell[i]));
    return json_pack("{sO so}", "row", json_object_get(input, "row"), "cells", cells);
}

json_t *handle_get(HBase *hbase, const json_t *input, GError **error)
{
    pb_auto Pb__Get *get = wire_new(&pb__get__descriptor);
    get->row = json_take_bytes(json_object_get(input, "row"));
    get->column = rows_parse_columns(input, &get->n_column);
    get->attribute = rows_parse_attributes(input, &get->n_attribute);
    get->time_range = rows_parse_time_range(input);
    get->max_versions = rows_parse_versions(input);
    if (!rows_parse_filter(input, &get->filter, error))
        return NULL;
    Pb__GetRequest request = PB__GET_REQUEST__INIT;
    request.get = get;
    RowCall call = {{"Get", &request, &pb__get_response__descriptor}, &request.region};
    pb_auto Pb__GetResponse *reply = call_row(hbase, input, get->row, EFFECT_READS, call, error);
    return reply ? row_to_json(input, reply->result) : NULL;
}

static Pb__MutationProto__DeleteType delete_type(bool is_family, bool one_version)
{
    if (is_family)
        return one_version ? PB__MUTATION_PROTO__DELETE_TYPE__DELETE_FAMILY_VERSION
                           : PB__MUTATION_PROTO__DELETE_TYPE__DELETE_FAMILY;
    return one_version ? PB__MUTATION_PROTO__DELETE_TYPE__DELETE_ONE_VERSION
                       : PB__MUTATION_PROTO__DELETE_TYPE__DELETE_MULTIPLE_VERSIONS;
}

static Pb__MutationProto__ColumnValue *new_change(const json_t *input, AdminOperation operation)
{
    pb_auto Pb__Column *column = rows_parse_column(json_object_get(input, "column"));
    Change *change = wire_new(&pb__mutation_proto__column_value__qualifier_value__descriptor);
    change->qualifier = wire_own_bytes(column->n_qualifier ? column->qualifier[0] : (Bytes){});
    change->timestamp = (guint64)json_int_or(input, "timestamp", NOW);
    change->value = operation == ADMIN_INCREMENT
                        ? rows_own_long(json_int(input, "amount") * (json_flag(input, "subtract") ? -1 : 1))
                        : json_take_bytes(json_object_get(input, "value"));
    change->has_delete_type = operation == ADMIN_DELETE_VERSION || operation == ADMIN_DELETE_CELLS;
    change->delete_type = delete_type(column->n_qualifier == 0, operation == ADMIN_DELETE_VERSION);
    Pb__MutationProto__ColumnValue *family = wire_new(&pb__mutation_proto__column_value__descriptor);
    family->family = wire_own_bytes(column->family);
    wire_append(family, qualifier_value, change);
    return family;
}

static Pb__MutationProto *new_mutation(const json_t *input, const json_t *row, AdminOperation operation, GError **error)
{
    static const Pb__MutationProto__MutationType types[ADMIN_OPERATION_COUNT] = {
        [ADMIN_PUT] = PB__MUTATION_PROTO__MUTATION_TYPE__PUT,
        [ADMIN_APPEND] = PB__MUTATION_PROTO__MUTATION_TYPE__APPEND,
        [ADMIN_INCREMENT] = PB__MUTATION_PROTO__MUTATION_TYPE__INCREMENT,
        [ADMIN_DELETE_VERSION] = PB__MUTATION_PROTO__MUTATION_TYPE__DELETE,
        [ADMIN_DELETE_CELLS] = PB__MUTATION_PROTO__MUTATION_TYPE__DELETE,
    };
    int durability;
    if (!rows_parse_choice(input, "durability", &pb__mutation_proto__durability__descriptor, &durability, error))
        return NULL;
    Pb__MutationProto *mutation = wire_new(&pb__mutation_proto__descriptor);
    mutation->row = json_take_bytes(row);
    mutation->mutate_type = types[operation];
    mutation->durability = (Pb__MutationProto__Durability)durability;
    mutation->attribute = rows_parse_attributes(input, &mutation->n_attribute);
    mutation->has_timestamp = true;
    mutation->timestamp = (guint64)json_int_or(input, "timestamp", NOW);
    if (json_object_get(input, "column"))
        wire_append(mutation, column_value, new_change(input, operation));
    return mutation;
}

/* Returns the row with the cell's new value, if the server gives that. */
static json_t *mutate(HBase *hbase, const json_t *input, AdminOperation operation, GError **error)
{
    pb_auto Pb__MutationProto *mutation = new_mutation(input, json_object_get(input, "row"), operation, error);
    if (!mutation)
        return NULL;
    Pb__MutateRequest request = PB__MUTATE_REQUEST__INIT;
    request.mutation = mutation;
    RowCall call = {{"Mutate", &request, &pb__mutate_response__descriptor}, &request.region};
    pb_auto Pb__MutateResponse *reply =
        call_row(hbase, input, mutation->row, admin_operations[operation].effect, call, error);
    if (!reply)
        return NULL;
    return reply->result && reply->result->n_cell ? row_to_json(input, reply->result) : json_object();
}

json_t *handle_put(HBase *hbase, const json_t *input, GError **error)
{
    return mutate(hbase, input, ADMIN_PUT, error);
}

json_t *handle_append(HBase *hbase, const json_t *input, GError **error)
{
    return mutate(hbase, input, ADMIN_APPEND, error);
}

json_t *handle_increment(HBase *hbase, const json_t *input, GError **error)
{
    return mutate(hbase, input, ADMIN_INCREMENT, error);
}

json_t *handle_delete_version(HBase *hbase, const json_t *input, GError **error)
{
    return mutate(hbase, input, ADMIN_DELETE_VERSION, error);
}

static bool check_outcome(const Pb__NameBytesPair *exception, GError **error)
{
    g_autofree char *text = exception ? bytes_to_string(exception->value) : NULL;
    if (exception)
        rpc_set_exception(error, exception->name, text);
    return !exception;
}

/* Sends the first actions, as many as the region holds, and moves on past them. */
static bool send_actions(HBase *hbase, const Region *region, void *context, GError **error)
{
    Pb__RegionAction *left = context;
    Pb__RegionSpecifier specifier = region_specifier(region);
    Pb__RegionAction batch = *left;
    batch.region = &specifier;
    batch.n_action = 1;
    while (batch.n_action < left->n_action && region_holds(region, left->action[batch.n_action]->mutation->row))
        batch.n_action++;
    Pb__MultiRequest request = PB__MULTI_REQUEST__INIT;
    request.n_regionaction = 1;
    request.regionaction = &(Pb__RegionAction *){&batch};
    pb_auto Pb__MultiResponse *reply = hbase_call(
        hbase, &region->server, SERVICE_CLIENT, &(RpcCall){"Multi", &request, &pb__multi_response__descriptor}, error);
    const Pb__RegionActionResult *outcome = reply && reply->n_regionactionresult ? reply->regionactionresult[0] : NULL;
    if (!reply || (outcome && !check_outcome(outcome->exception, error)))
        return false;
    for (size_t i = 0; outcome && i < outcome->n_resultorexception; i++) {
        if (!check_outcome(outcome->resultorexception[i]->exception, error))
            return false;
    }
    if (!outcome || outcome->n_resultorexception != batch.n_action)
        return fail(error, ERROR_UNKNOWN, "The region server has not said what became of each row.");
    left->action += batch.n_action;
    left->n_action -= batch.n_action;
    return true;
}

/* Rows in the order of their keys take the fewest calls. */
json_t *handle_delete_cells(HBase *hbase, const json_t *input, GError **error)
{
    const json_t *rows = json_object_get(input, "rows");
    if (json_array_size(rows) > MAX_BATCH_ROWS)
        return fail_null(error, ERROR_USAGE, "One request deletes from at most %d rows.", MAX_BATCH_ROWS);
    pb_auto Pb__RegionAction *all = wire_new(&pb__region_action__descriptor);
    json_each (row, rows) {
        Pb__Action *action = wire_new(&pb__action__descriptor);
        wire_append(all, action, action);
        action->index = (guint32)row_index;
        action->mutation = new_mutation(input, row, ADMIN_DELETE_CELLS, error);
        if (!action->mutation || !rows_check_key(action->mutation->row, error))
            return NULL;
    }
    for (Pb__RegionAction left = *all; left.n_action > 0;) {
        RowAction action = {
            .row = left.action[0]->mutation->row, .effect = EFFECT_REPEATABLE, .act = send_actions, .context = &left};
        if (!act_on_row(hbase, input, action, error))
            return NULL;
    }
    return json_object();
}
