#include "admin/http_server.h"

#include "admin/routes.h"
#include "admin/token.h"
#include "base/text.h"

#include <microhttpd.h>
#include <netdb.h>
#include <unistd.h>

enum { MAX_BODY_SIZE = 64 << 20, MAX_PEM_SIZE = 1 << 20, MAX_CONNECTIONS = 256, IDLE_SECONDS = 60 };

struct HttpServer {
    struct MHD_Daemon *daemon;
    const Config *config;
    const json_t *cluster;
    char *token, *certificate, *key;
    GAsyncQueue *idle; /* of HBase: each request borrows one */
};

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, json_t *body)
{
    json_auto_t *attachment = json_incref(json_object_get(body, ATTACHMENT));
    json_object_del(body, ATTACHMENT);
    char *text = json_dumps(body, JSON_COMPACT);
    json_decref(body);
    if (!text)
        return MHD_NO;
    size_t length = strlen(text);
    if (attachment) {
        text = g_realloc(text, length + 1 + json_string_length(attachment));
        text[length++] = '\n';
        memcpy(text + length, json_string_value(attachment), json_string_length(attachment));
        length += json_string_length(attachment);
    }
    struct MHD_Response *response = MHD_create_response_from_buffer(length, text, MHD_RESPMEM_MUST_FREE);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, attachment ? ATTACHMENT_TYPE : "application/json");
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    const char *value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
    return value ? value : "";
}

/* Returns the status with which to turn a request away before its body is read, or 0. */
static unsigned screen(const HttpServer *server, struct MHD_Connection *connection, GError **error)
{
    const char *authorization = header(connection, MHD_HTTP_HEADER_AUTHORIZATION);
    if (g_ascii_strncasecmp(authorization, "Bearer ", 7) != 0 || !token_matches(server->token, authorization + 7)) {
        error_set(error, ERROR_DENIED, "hbsh serve refused the token. Check token_file.");
        return MHD_HTTP_UNAUTHORIZED;
    }
    if (g_ascii_strtoull(header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH), NULL, 10) > MAX_BODY_SIZE) {
        error_set(error, ERROR_USAGE, "A request's body may have at most %d bytes.", MAX_BODY_SIZE);
        return 413;
    }
    return 0;
}

typedef struct {
    const Operation *operation;
    json_t *input;
} Request;

static enum MHD_Result add_argument(void *context, G_GNUC_UNUSED enum MHD_ValueKind kind, const char *name,
                                    const char *text)
{
    const Request *request = context;
    if (!json_object_get(request->input, name))
        route_add_text(request->operation, request->input, name, text ? text : "true");
    return MHD_YES;
}

static json_t *run(HttpServer *server, const Request *request, GError **error)
{
    json_auto_t *input = operation_prepare(request->operation, request->input, error);
    if (!input)
        return NULL;
    HBase *hbase = g_async_queue_try_pop(server->idle);
    if (!hbase && !(hbase = hbase_new(server->config, server->cluster, error)))
        return NULL;
    json_t *result = request->operation->handler(hbase, input, error);
    g_async_queue_push_front(server->idle, hbase);
    return result;
}

static enum MHD_Result answer(HttpServer *server, struct MHD_Connection *connection, const char *method,
                              const char *path, const GByteArray *body)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *input = json_object();
    Request request = {route_find(method, path, input, &error), input};
    if (!request.operation)
        return respond(connection, MHD_HTTP_NOT_FOUND, json_of_error(error));
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_argument, &request);
    json_t *result = route_add_body(input, bytes_of_array(body), &error) ? run(server, &request, &error) : NULL;
    if (!result)
        return respond(connection, error_traits(error)->http_status, json_of_error(error));
    return respond(connection, json_object_get(result, "procedure") ? MHD_HTTP_ACCEPTED : MHD_HTTP_OK, result);
}

/* Called once for the headers, once for each piece of the body, and once at its end. */
static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path, const char *method,
                                  G_GNUC_UNUSED const char *version, const char *piece, size_t *piece_size,
                                  void **state)
{
    GByteArray *body = *state;
    if (!body) {
        g_autoptr(GError) error = NULL;
        unsigned status = screen(server, connection, &error);
        if (status)
            return respond(connection, status, json_of_error(error));
        *state = g_byte_array_new();
        return MHD_YES;
    }
    if (*piece_size == 0)
        return answer(server, connection, method, path, body);
    if (body->len + *piece_size > MAX_BODY_SIZE)
        return MHD_NO;
    g_byte_array_append(body, (const guint8 *)piece, (guint)*piece_size);
    *piece_size = 0;
    return MHD_YES;
}

static void on_finished(G_GNUC_UNUSED void *server, G_GNUC_UNUSED struct MHD_Connection *connection, void **state,
                        G_GNUC_UNUSED enum MHD_RequestTerminationCode reason)
{
    g_clear_pointer((GByteArray **)state, g_byte_array_unref);
}

/* A decoded %00 would cut a name short, and so name something else. It is left as it is, which no name can be. */
static size_t unescape(G_GNUC_UNUSED void *server, G_GNUC_UNUSED struct MHD_Connection *connection, char *text)
{
    return strstr(text, "%00") ? strlen(text) : MHD_http_unescape(text);
}

static int listen_on(const Address *address, GError **error)
{
    g_autofree char *port = g_strdup_printf("%d", address->port);
    struct addrinfo *found;
    int status = getaddrinfo(address->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0) {
        error_set(error, ERROR_USAGE, "Cannot listen on %s: %s.", address->host, gai_strerror(status));
        return -1;
    }
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0) {
        error_set_errno(error, "Cannot listen on %s:%d", address->host, address->port);
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    freeaddrinfo(found);
    return fd;
}

static bool read_secrets(HttpServer *server, const HttpServerOptions *options, GError **error)
{
    if (!options->certificate_file != !options->key_file)
        return fail(error, ERROR_USAGE, "TLS needs both --tls-cert and --tls-key.");
    if (!options->key_file && !address_is_loopback(options->listen.host))
        return fail(error, ERROR_USAGE, "Listening on %s, which is not loopback, needs --tls-cert and --tls-key.",
                    options->listen.host);
    server->token = token_read(options->token_file, error);
    if (!server->token || !options->key_file)
        return server->token != NULL;
    server->certificate = text_read_file(options->certificate_file, "certificate", MAX_PEM_SIZE, error);
    server->key = server->certificate ? text_read_file(options->key_file, "key", MAX_PEM_SIZE, error) : NULL;
    return server->key != NULL;
}

HttpServer *http_server_start(const HttpServerOptions *options, GError **error)
{
    g_autoptr(HttpServer) server = g_new(HttpServer, 1);
    *server = (HttpServer){
        .config = options->config,
        .cluster = options->cluster,
        .idle = g_async_queue_new_full((GDestroyNotify)hbase_free),
    };
    HBase *first = read_secrets(server, options, error) ? hbase_new(options->config, options->cluster, error) : NULL;
    if (!first)
        return NULL;
    g_async_queue_push(server->idle, first);
    int fd = listen_on(&options->listen, error);
    if (fd < 0)
        return NULL;

    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, server->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, server->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL | MHD_USE_ITC;
    server->daemon = MHD_start_daemon(flags | (server->key ? MHD_USE_TLS : 0), 0, NULL, NULL, on_request, server,
                                      MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_NOTIFY_COMPLETED, on_finished, NULL,
                                      MHD_OPTION_UNESCAPE_CALLBACK, unescape, NULL, MHD_OPTION_CONNECTION_LIMIT,
                                      MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_ARRAY,
                                      server->key ? tls : &tls[G_N_ELEMENTS(tls) - 1], MHD_OPTION_END);
    if (!server->daemon)
        return fail_null(error, ERROR_USAGE, "Cannot start the server.%s",
                         server->key ? " Are the certificate and the key a PEM pair, with no passphrase?" : "");
    return g_steal_pointer(&server);
}

void http_server_stop(HttpServer *server)
{
    g_clear_pointer(&server->daemon, MHD_stop_daemon);
    g_async_queue_unref(server->idle);
    g_free(server->token);
    g_free(server->certificate);
    g_free(server->key);
    g_free(server);
}

int http_server_port(const HttpServer *server)
{
    return MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
}
