/* The admin API: each operation is defined once, in operations.c. The routes of `hbsh serve`, its client and the
 * checks on input all come from that table. Input and output are JSON objects. */
#pragma once

#include "hbase/client.h"

typedef enum {
    ADMIN_CLUSTER,
    ADMIN_STATUS,
    ADMIN_LIST_SERVERS,
    ADMIN_TRANSITIONS,
    ADMIN_GET_SWITCH,
    ADMIN_SET_SWITCH,
    ADMIN_PROCEDURE,
    ADMIN_LIST_NAMESPACES,
    ADMIN_CREATE_NAMESPACE,
    ADMIN_DROP_NAMESPACE,
    ADMIN_LIST_TABLES,
    ADMIN_TABLE_STATE,
    ADMIN_GET_SCHEMA,
    ADMIN_CHECK_SCHEMA,
    ADMIN_CREATE_TABLE,
    ADMIN_MODIFY_TABLE,
    ADMIN_ENABLE_TABLE,
    ADMIN_DISABLE_TABLE,
    ADMIN_DROP_TABLE,
    ADMIN_SERVER_LOADS,
    ADMIN_LIST_REGIONS,
    ADMIN_STORE_FILES,
    ADMIN_PROBE_REGIONS,
    ADMIN_FLUSH,
    ADMIN_MAJOR_COMPACT,
    ADMIN_CLOSE_REGIONS,
    ADMIN_OPEN_REGIONS,
    ADMIN_MOVE_REGIONS,
    ADMIN_MERGE_REGIONS,
    ADMIN_SPLIT_REGION,
    ADMIN_RUN_JANITOR,
    ADMIN_LIST_LOCKS,
    ADMIN_LOCK_TABLE,
    ADMIN_RENEW_LOCK,
    ADMIN_LIST_GRANTS,
    ADMIN_GRANT,
    ADMIN_LIST_PEERS,
    ADMIN_PUT,
    ADMIN_GET,
    ADMIN_SCAN,
    ADMIN_LIST_SNAPSHOTS,
    ADMIN_TAKE_SNAPSHOT,
    ADMIN_SNAPSHOT_PROGRESS,
    ADMIN_SNAPSHOT_DEPENDENTS,
    ADMIN_DELETE_SNAPSHOT,
    ADMIN_RESTORE_SNAPSHOT,
    ADMIN_CLONE_SNAPSHOT,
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
} FieldType;

typedef struct {
    const char *name;
    FieldType type;
    bool required;
} Field;

/* Gets checked input. One that starts a procedure returns {"procedure": ID}, for ADMIN_PROCEDURE to poll. */
typedef json_t *Handler(HBase *hbase, const json_t *input, GError **error);

typedef struct {
    const char *name;
    const char *method;
    const char *path; /* {field} stands for a field; the others go in the query of a GET or DELETE, or in the body */
    Effect effect;
    Handler *handler;
    const Field *fields; /* ends in {0}. A "nonce" is filled in if absent, and makes a repeated request harmless. */
} Operation;

extern const Operation admin_operations[ADMIN_OPERATION_COUNT];

const Field *operation_field(const Operation *operation, const char *name);
bool operation_has_body(const Operation *operation);
json_int_t operation_new_nonce(void);
/* Returns a checked and completed copy of the input, which may be NULL. */
json_t *operation_prepare(const Operation *operation, const json_t *input, GError **error);
