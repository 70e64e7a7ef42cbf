#include "admin/exchange.h"

#include "admin/openapi.h"
#include "admin/routes.h"
#include "admin/token.h"
#include "base/text.h"

#include <netdb.h>

enum { HTTP_TOO_LARGE = 413 };

typedef struct {
    Caller caller;
    bool is_admitted;
    GByteArray *body;
    GError *refusal;
    unsigned status; /* of the refusal, where its kind does not say it */
    char *allowed;   /* the path's methods, if the request's is not among them */
} Exchange;

/* Takes over the body. */
static struct MHD_Response *response_of(json_t *body)
{
    json_auto_t *attachment = json_incref(json_object_get(body, ATTACHMENT));
    json_object_del(body, ATTACHMENT);
    char *text = json_dumps(body, JSON_COMPACT);
    json_decref(body);
    if (!text)
        return NULL;
    size_t length = strlen(text);
    if (attachment) {
        text = g_realloc(text, length + 1 + json_string_length(attachment));
        text[length++] = '\n';
        memcpy(text + length, json_string_value(attachment), json_string_length(attachment));
        length += json_string_length(attachment);
    }
    struct MHD_Response *response = MHD_create_response_from_buffer(length, text, MHD_RESPMEM_MUST_FREE);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, attachment ? ATTACHMENT_TYPE : "application/json");
    return response;
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, struct MHD_Response *response)
{
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, const Exchange *exchange)
{
    struct MHD_Response *response = response_of(json_of_error(exchange->refusal));
    if (exchange->status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, TOKEN_CHALLENGE);
    if (exchange->allowed)
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, exchange->allowed);
    return respond(connection, exchange->status ? exchange->status : error_traits(exchange->refusal)->http_status,
                   response);
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    const char *value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    return value ? value : "";
}

static bool check_size(Exchange *exchange, guint64 size)
{
    if (size <= MAX_BODY_SIZE)
        return true;
    exchange->status = HTTP_TOO_LARGE;
    return fail(&exchange->refusal, ERROR_USAGE, "A request's body may have at most %d bytes.", MAX_BODY_SIZE);
}

/* Returns false to turn the request away at once, with its body unread, which ends the connection. */
static bool screen(const Reception *reception, struct MHD_Connection *connection, Exchange *exchange)
{
    const char *authorization = header(connection, MHD_HTTP_HEADER_AUTHORIZATION);
    guint64 size = g_ascii_strtoull(header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH), NULL, 10);
    if (g_ascii_strncasecmp(authorization, "Bearer ", strlen("Bearer ")) == 0)
        exchange->caller.role = service_role(reception->service, authorization + strlen("Bearer "));
    if (exchange->caller.role == ROLE_STRANGER) {
        exchange->status = MHD_HTTP_UNAUTHORIZED;
        error_set(&exchange->refusal, ERROR_DENIED, "hbsh serve refused the token. Check token_file.");
        /* A client that only asks who is here keeps its connection. */
        return !*authorization && size == 0 && !*header(connection, MHD_HTTP_HEADER_TRANSFER_ENCODING);
    }
    getnameinfo(MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr,
                sizeof(struct sockaddr_in6), exchange->caller.address, sizeof exchange->caller.address, NULL, 0,
                NI_NUMERICHOST);
    exchange->is_admitted = admission_begin(reception->admission, connection, &exchange->refusal);
    return exchange->is_admitted && check_size(exchange, size);
}

static void drop_body(const Reception *reception, Exchange *exchange)
{
    admission_release(reception->admission, exchange->body ? exchange->body->len : 0);
    g_clear_pointer(&exchange->body, g_byte_array_unref);
}

/* No reply can be given within a body, so the rest of one that is refused is read and dropped. */
static void take_piece(const Reception *reception, Exchange *exchange, Bytes piece)
{
    if (!exchange->refusal && check_size(exchange, exchange->body->len + piece.len) &&
        admission_hold(reception->admission, piece.len, &exchange->refusal))
        g_byte_array_append(exchange->body, piece.data, (guint)piece.len);
    else
        drop_body(reception, exchange);
}

typedef struct {
    const Operation *operation;
    json_t *input;
    GError **error;
} Query;

static enum MHD_Result add_argument(void *context, enum MHD_ValueKind, const char *name, const char *text)
{
    const Query *query = context;
    if (json_object_get(query->input, name))
        error_set(query->error, ERROR_USAGE, "The URL gives the field '%.100s' twice.", name);
    else if (*name || text)
        route_add_text(query->operation, query->input, name, text ? text : "true");
    return *query->error ? MHD_NO : MHD_YES;
}

static json_t *run(const Reception *reception, struct MHD_Connection *connection, const char *method, const char *path,
                   Exchange *exchange)
{
    GError **error = &exchange->refusal;
    if (text_equal(method, MHD_HTTP_METHOD_GET) && text_equal(path, OPENAPI_PATH))
        return openapi_document();
    json_auto_t *input = json_object();
    Query query = {route_find(method, path, input, error), input, error};
    if (!query.operation) {
        exchange->allowed = route_list_methods(path);
        exchange->status = exchange->allowed ? MHD_HTTP_METHOD_NOT_ALLOWED : MHD_HTTP_NOT_FOUND;
        return NULL;
    }
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_argument, &query);
    if (*error || !route_add_body(input, bytes_of_array(exchange->body), error))
        return NULL;
    return service_run(reception->service, &exchange->caller, query.operation, input, error);
}

enum MHD_Result exchange_advance(void *reception, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *, const char *piece, size_t *piece_size, void **state)
{
    Exchange *exchange = *state;
    if (!exchange) {
        exchange = *state = g_new0(Exchange, 1);
        exchange->body = g_byte_array_new();
        return screen(reception, connection, exchange) ? MHD_YES : refuse(connection, exchange);
    }
    if (*piece_size > 0) {
        take_piece(reception, exchange, (Bytes){*piece_size, (guint8 *)piece});
        *piece_size = 0;
        return MHD_YES;
    }
    json_t *result = exchange->refusal ? NULL : run(reception, connection, method, path, exchange);
    drop_body(reception, exchange);
    unsigned status = json_object_get(result, "procedure") ? MHD_HTTP_ACCEPTED : MHD_HTTP_OK;
    struct MHD_Response *response = result ? response_of(result) : NULL;
    if (!response && !exchange->refusal)
        error_set(&exchange->refusal, ERROR_FAILED, "The result cannot be written as JSON.");
    return response ? respond(connection, status, response) : refuse(connection, exchange);
}

void exchange_finish(void *reception, struct MHD_Connection *, void **state, enum MHD_RequestTerminationCode)
{
    g_autofree Exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    drop_body(reception, exchange);
    if (exchange->is_admitted)
        admission_end(((Reception *)reception)->admission);
    g_clear_error(&exchange->refusal);
    g_free(exchange->allowed);
}
