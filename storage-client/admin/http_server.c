#include "admin/http_server.h"

#include "admin/exchange.h"
#include "base/text.h"

#include <netdb.h>
#include <unistd.h>

/* There is room for strangers beyond the limit on connections, so that a client who comes too late can be told so. */
enum { MAX_PEM_SIZE = 1 << 20, MAX_STRANGERS = 256, IDLE_SECONDS = 60 };

struct HttpServer {
    struct MHD_Daemon *daemon;
    Reception reception;
    char *certificate, *key;
    int closed_listener; /* -1 until it drains */
};

static void on_connection(void *admission, struct MHD_Connection *connection, void **,
                          enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        admission_arrive(admission, connection,
                         MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else
        admission_leave(admission, connection);
}

/* A decoded %00 would cut a name short, and so name something else. It is left as it is, which no name can be. */
static size_t unescape(void *, struct MHD_Connection *, char *text)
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

static bool read_certificate(HttpServer *server, const HttpServerOptions *options, GError **error)
{
    if (!options->certificate_file != !options->key_file)
        return fail(error, ERROR_USAGE, "TLS needs both --tls-cert and --tls-key.");
    if (!options->key_file)
        return address_is_loopback(options->listen.host) ||
               fail(error, ERROR_USAGE, "Listening on %s, which is not loopback, needs --tls-cert and --tls-key.",
                    options->listen.host);
    server->certificate = text_read_file(options->certificate_file, "certificate", MAX_PEM_SIZE, error);
    server->key = server->certificate ? text_read_file(options->key_file, "key", MAX_PEM_SIZE, error) : NULL;
    return server->key != NULL;
}

HttpServer *http_server_start(const HttpServerOptions *options, GError **error)
{
    g_autoptr(HttpServer) server = g_new(HttpServer, 1);
    *server = (HttpServer){.reception.admission = admission_new(options->max_connections), .closed_listener = -1};
    Reception *reception = &server->reception;
    reception->service = read_certificate(server, options, error) ? service_new(&options->service, error) : NULL;
    int fd = reception->service ? listen_on(&options->listen, error) : -1;
    if (fd < 0)
        return NULL;

    struct MHD_OptionItem plain[] = {
        {MHD_OPTION_LISTEN_SOCKET, fd, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, options->max_connections + MAX_STRANGERS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_ARRAY, 0, plain},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, server->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, server->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL | MHD_USE_ITC;
    server->daemon =
        MHD_start_daemon(flags | (server->key ? MHD_USE_TLS : 0), 0, NULL, NULL, exchange_advance, reception,
                         MHD_OPTION_NOTIFY_COMPLETED, exchange_finish, reception, MHD_OPTION_NOTIFY_CONNECTION,
                         on_connection, reception->admission, MHD_OPTION_UNESCAPE_CALLBACK, unescape, NULL,
                         MHD_OPTION_ARRAY, server->key ? tls : plain, MHD_OPTION_END);
    if (!server->daemon)
        return fail_null(error, ERROR_USAGE, "Cannot start the server.%s",
                         server->key ? " Are the certificate and the key a PEM pair, with no passphrase?" : "");
    return g_steal_pointer(&server);
}

void http_server_stop(HttpServer *server)
{
    g_clear_pointer(&server->daemon, MHD_stop_daemon);
    if (server->closed_listener >= 0)
        close(server->closed_listener);
    g_clear_pointer(&server->reception.service, service_free);
    admission_free(server->reception.admission);
    g_free(server->certificate);
    g_free(server->key);
    g_free(server);
}

int http_server_port(const HttpServer *server)
{
    return MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
}

void http_server_tend(HttpServer *server)
{
    admission_dismiss_strangers(server->reception.admission);
}

bool http_server_drain(HttpServer *server)
{
    bool is_idle = admission_close(server->reception.admission);
    if (server->closed_listener < 0) {
        /* The library's thread may still hold the descriptor, so it is shut down now and closed later. */
        server->closed_listener = MHD_quiesce_daemon(server->daemon);
        shutdown(server->closed_listener, SHUT_RDWR);
    }
    return is_idle;
}
