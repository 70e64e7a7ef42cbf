/* The operations' handlers, and what they share. */
#pragma once

#include "admin/operations.h"
#include "hbase/message_json.h"

#define OPERATION(id, name, ...) Handler handle_##name;
#include "admin/operations/all.def"

/* A call whose request and reply are JSON, as hbase/message_json.h describes. */
typedef struct {
    const char *method;
    const ProtobufCMessageDescriptor *request, *reply;
    json_t *fields;     /* of the request, taken over; NULL for none */
    RpcService service; /* of the master */
} JsonCall;

json_t *call_master(HBase *hbase, const JsonCall *call, Effect effect, GError **error);
/* Takes over the call's fields. The caller frees the message. */
void *call_make_request(const JsonCall *call, GError **error);

/* The message's own fields, with "name" for the region and a number for "compaction_state". */
json_t *region_load_to_json(const Pb__RegionLoad *load);
/* Sends a request that has a nonce, and returns {"procedure": ID}. */
json_t *start_procedure(HBase *hbase, const char *method, const void *request, GError **error);
/* The same for one that has no nonce. */
json_t *start_procedure_as(HBase *hbase, const char *method, const void *request, Effect effect, GError **error);

/* HBase keys a nonce by two numbers. One random number serves as both. */
#define SET_NONCE(request, input) ((request).nonce_group = (request).nonce = (guint64)json_int(input, "nonce"))
