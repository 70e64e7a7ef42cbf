/* The gateway's handlers, and what they share. */
#pragma once

#include "admin/gateway/gateway.h"
#include "base/text.h"

typedef json_t *GatewayHandler(Remote *remote, const json_t *input, GError **error);

GatewayHandler gateway_cluster, gateway_status, gateway_list_regions, gateway_alter_progress;
GatewayHandler gateway_list_namespaces, gateway_get_namespace, gateway_namespace_tables, gateway_create_namespace,
    gateway_modify_namespace, gateway_drop_namespace;
GatewayHandler gateway_list_tables, gateway_table_state, gateway_get_schema, gateway_create_table, gateway_modify_table,
    gateway_drop_table;
GatewayHandler gateway_put, gateway_get, gateway_scan, gateway_region_edges;

typedef struct {
    const char *method;
    const char *table; /* optional: the path is below its own */
    const char *path;  /* escaped already */
    const json_t *body;
    Effect effect;
    bool is_slow;         /* it may take as long as a procedure */
    bool is_single;       /* it is sent once, whatever its effect */
    bool ends_connection; /* the next request gets a new one */
} GatewayRequest;

/* Any status is a reply. */
HttpCall *gateway_send(Remote *remote, const GatewayRequest *request, GError **error);
/* The JSON of a good reply, which is {} for a change or if it has none, or the error that a bad one stands for. */
json_t *gateway_parse(const Remote *remote, const HttpCall *call, Effect effect, GError **error);
/* Both of those. */
json_t *gateway_request(Remote *remote, const GatewayRequest *request, GError **error);
/* The array under a key of what a GET gives. */
json_t *gateway_fetch_list(Remote *remote, const char *table, const char *path, const char *key, GError **error);

/* The gateway writes bytes in base64. NULL decodes to none. */
json_t *gateway_encode(Bytes bytes);
json_t *gateway_encode_printed(const json_t *printed);
GString *gateway_decode(const json_t *string);
/* Elsewhere it knows only text. Whether these bytes are UTF-8, which may hold zeros. */
bool gateway_is_text(Bytes bytes);

/* As hbase_table_state. */
const char *gateway_find_state(Remote *remote, const char *table, GError **error);
/* As meta_require_serving. */
bool gateway_require_serving(Remote *remote, const char *table, GError **error);
/* The gateway seldom says why it has failed. This looks for a cause in the input's table and columns, and puts it in
 * place of the error. Returns NULL. */
void *gateway_explain(Remote *remote, const json_t *input, GError **error);
/* Whether a server reports a region of the table. Sets the error if that cannot be told. */
bool gateway_has_open_region(Remote *remote, const char *table, GError **error);
/* The body of a request that writes one cell. It takes the input of ADMIN_PUT. */
json_t *gateway_cell_set(const json_t *input);
