/* Every admin operation, against servers whose replies are well formed but arbitrary. Mutated bytes would seldom get
 * that far, so here the input is a run of choices, from which the request and each reply are made. */
#include "admin/operations.h"
#include "hbase/message_json.h"
#include "tests/fuzz/fuzz.h"
#include "tests/wrap.h"

#define FOUR_PEERS NEXT_PART NEXT_PART NEXT_PART NEXT_PART

static WireReader *choices; /* NULL for the other targets */

static size_t choose(size_t count)
{
    return wire_get_u8(choices) % count;
}

static json_t *choose_text(void)
{
    static const char *const usual[] = {"", "t", "f:q", "host,1,2", "0123456789abcdef0123456789abcdef", "2.6.4"};
    size_t choice = choose(G_N_ELEMENTS(usual) + 1);
    return choice < G_N_ELEMENTS(usual) ? json_string(usual[choice])
                                        : json_escaped(wire_get_bytes(choices, choose(24)));
}

static json_t *choose_number(bool is_wide)
{
    if (choose(2))
        return json_integer((json_int_t)choose(4));
    return json_integer(is_wide ? (gint64)wire_get_u64(choices) : (gint32)wire_get_u32(choices));
}

// NOLINTBEGIN(misc-no-recursion): no message holds its own type
static json_t *choose_message(const ProtobufCMessageDescriptor *type);

static json_t *choose_value(const ProtobufCFieldDescriptor *field)
{
    const ProtobufCEnumDescriptor *names = field->descriptor;
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return choose_message(field->descriptor);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_BYTES:
        return choose_text();
    case PROTOBUF_C_TYPE_ENUM:
        return json_string(names->values[choose(names->n_values)].name);
    case PROTOBUF_C_TYPE_BOOL:
        return json_boolean(choose(2));
    default:
        return choose_number(field->type == PROTOBUF_C_TYPE_INT64 || field->type == PROTOBUF_C_TYPE_UINT64);
    }
}

static json_t *choose_message(const ProtobufCMessageDescriptor *type)
{
    json_t *message = json_object();
    for (const ProtobufCFieldDescriptor *field = type->fields; field < type->fields + type->n_fields; field++) {
        json_t *items = field->label == PROTOBUF_C_LABEL_REPEATED ? json_array() : NULL;
        for (size_t left = items ? choose(3) : 0; left > 0; left--)
            json_array_append_new(items, choose_value(field));
        if (items || field->label == PROTOBUF_C_LABEL_REQUIRED || choose(2))
            json_object_set_new(message, field->name, items ? items : choose_value(field));
    }
    return message;
}
// NOLINTEND(misc-no-recursion)

static void *choose_reply(const ProtobufCMessageDescriptor *type, GError **error)
{
    static const ErrorKind refusals[] = {ERROR_UNSUPPORTED, ERROR_NOT_FOUND, ERROR_MOVED, ERROR_LOST};
    size_t choice = choose(64);
    if (choices->failed || choice >= 64 - G_N_ELEMENTS(refusals))
        return fail_null(error, choices->failed ? ERROR_FAILED : refusals[63 - choice], "The server refuses.");
    json_auto_t *fields = choose_message(type);
    return message_from_json(type, fields, error);
}

// NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage): the linker asks for these names

WRAPS(rpc_receive);
void *__wrap_rpc_receive(Rpc *rpc, guint32 id, const ProtobufCMessageDescriptor *reply, GError **error)
{
    return choices ? choose_reply(reply, error) : __real_rpc_receive(rpc, id, reply, error);
}

WRAPS(rpc_call);
void *__wrap_rpc_call(Rpc *rpc, const RpcCall *call, GError **error)
{
    guint32 id;
    return rpc_send(rpc, call, &id, error) ? __wrap_rpc_receive(rpc, id, call->reply, error) : NULL;
}

/* A scan of any table finds one row of hbase:meta. */
WRAPS(rpc_receive_cells);
void *__wrap_rpc_receive_cells(Rpc *rpc, guint32 id, const ProtobufCMessageDescriptor *reply, GByteArray **frame,
                               Bytes *cells, GError **error)
{
    if (!choices)
        return __real_rpc_receive_cells(rpc, id, reply, frame, cells, error);
    *cells = bytes_of_array(*frame = row_of_meta());
    json_auto_t *usual = json_quoted("{'cells_per_result': [5], 'more_results': false}");
    return choose(2) ? message_from_json(reply, usual, error) : choose_reply(reply, error);
}

// NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage)

static json_t *choose_field(FieldType type)
{
    switch (type) {
    case FIELD_BOOL:
        return json_boolean(choose(2));
    case FIELD_COUNT:
        return choose_number(true);
    case FIELD_BYTES_LIST:
        return choose(2) ? json_pack("[o]", choose_text()) : json_pack("[oo]", choose_text(), choose_text());
    case FIELD_MAP:
    case FIELD_OBJECT:
        return choose(2) ? json_pack("{so}", "t", choose_text()) : json_object();
    case FIELD_SCHEMA:
        return json_quoted("{'families': [{'name': 'f'}]}");
    default:
        return choose_text();
    }
}

static bool run_handler(Bytes input, GError **error)
{
    choices = &(WireReader){input};
    const Operation *operation = &admin_operations[choose(ADMIN_OPERATION_COUNT)];
    json_auto_t *request = json_object();
    for (const Field *field = operation->fields; field->name; field++) {
        if (field->required || choose(2))
            json_object_set_new(request, field->name, choose_field(field->type));
    }
    world_set_peers(bytes_of_string(FOUR_PEERS FOUR_PEERS));
    HBase *hbase = hbase_new(NULL, world_cluster(), error);
    hbase->master = hbase->meta = (Address){"host", 1};
    json_auto_t *prepared = operation_prepare(operation, request, error);
    json_auto_t *result = prepared ? operation->handler(hbase, prepared, error) : NULL;
    hbase_free(hbase);
    choices = NULL;
    g_assert(!result != !*error);
    /* Or `hbsh serve` could not send it. */
    json_object_del(result, ATTACHMENT);
    g_autofree char *text = json_dumps(result, 0);
    g_assert(text || !result);
    return result != NULL;
}

static void sow_handlers(Seeds *seeds)
{
    static const guint8 operations[] = {ADMIN_STATUS, ADMIN_LIST_REGIONS, ADMIN_GET_SCHEMA, ADMIN_DESCRIBE_PEERS};
    for (size_t i = 0; i < sizeof operations; i++) {
        g_autofree char *ones = g_strnfill(400, 1);
        seed_good(seeds, append_text(append(seed_of(""), (Bytes){1, (guint8 *)&operations[i]}), ones));
    }
}

const Target handler_targets[] = {
    {"handlers", run_handler, sow_handlers},
    {},
};
