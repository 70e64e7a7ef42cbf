/* Serves the admin operations of one cluster over HTTP. */
#pragma once

#include "admin/operations.h"

typedef struct HttpServer HttpServer;

typedef struct {
    const Config *config;
    const json_t *cluster; /* its settings */
    Address listen;
    const char *token_file;
    const char *certificate_file, *key_file; /* PEM; both NULL for plain HTTP, which only loopback may use */
} HttpServerOptions;

/* The config and the settings must outlive the server. */
HttpServer *http_server_start(const HttpServerOptions *options, GError **error);
/* Waits for the requests under way. */
void http_server_stop(HttpServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpServer, http_server_stop)

int http_server_port(const HttpServer *server);
