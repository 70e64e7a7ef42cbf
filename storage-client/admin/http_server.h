/* Serves the admin operations of one cluster over HTTP. */
#pragma once

#include "admin/service.h"

typedef struct HttpServer HttpServer;

typedef struct {
    ServiceOptions service;
    Address listen;
    const char *certificate_file, *key_file; /* PEM; both NULL for plain HTTP, which only loopback may use */
    unsigned max_connections;
} HttpServerOptions;

/* What the options point to must outlive the server. */
HttpServer *http_server_start(const HttpServerOptions *options, GError **error);
/* Waits for the operations under way, which an interrupt cuts short, but not for their replies to leave. */
void http_server_stop(HttpServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpServer, http_server_stop)

int http_server_port(const HttpServer *server);
/* To be called every second or so. */
void http_server_tend(HttpServer *server);
/* Takes no more connections or requests, and says whether all that it took have been answered. */
bool http_server_drain(HttpServer *server);
