/* The admin API: each operation is defined once, in operations/. The routes of `hbsh serve`, its client and the
 * checks on input all come from that table. Input and output are JSON objects. */
#pragma once

#include "hbase/client.h"

typedef enum {
#define OPERATION(id, ...) ADMIN_##id,
#include "admin/operations/all.def"
    ADMIN_OPERATION_COUNT,
} AdminOperation;

typedef enum {
    FIELD_TEXT,
    FIELD_TABLE,
    FIELD_NAMESPACE,
    FIELD_SNAPSHOT,
    FIELD_BOOL,
    FIELD_COUNT,      /* an integer, 0 or more */
    FIELD_BYTES,      /* in their printed form */
    FIELD_BYTES_LIST, /* an array of those */
    FIELD_MAP,        /* an object of those */
    FIELD_SCHEMA,     /* see hbase/schema.h */
    FIELD_OBJECT,     /* the handler checks what it holds */
} FieldType;

typedef struct {
    const char *name;
    FieldType type;
    bool required;
} Field;

/* A result may have raw bytes under this key, where JSON would cost too much. Over HTTP it is then of this type: a line
 * of JSON, and the bytes after it. */
#define ATTACHMENT "attachment"
#define ATTACHMENT_TYPE "application/octet-stream"

/* Gets checked input. One that starts a procedure returns {"procedure": ID}, for ADMIN_PROCEDURE to poll. */
typedef json_t *Handler(HBase *hbase, const json_t *input, GError **error);

typedef struct {
    const char *name;
    const char *method;
    const char *path; /* {field} stands for a field; the others go in the query of a GET or DELETE, or in the body */
    Effect effect;
    Handler *handler;
    const Field *fields; /* ends in {}. A "nonce" is filled in if absent, and makes a repeated request harmless. */
} Operation;

extern const Operation admin_operations[ADMIN_OPERATION_COUNT];

const Field *operation_field(const Operation *operation, const char *name);
bool operation_has_body(const Operation *operation);
json_int_t operation_new_nonce(void);
/* Returns a checked and completed copy of the input, which may be NULL. */
json_t *operation_prepare(const Operation *operation, const json_t *input, GError **error);
