/* Carries admin operations to `hbsh serve`. */
#pragma once

#include "admin/operations.h"
#include "admin/remote.h"

typedef struct HttpClient HttpClient;

/* Reads the token of the cluster's token_file. The remote must outlive the client. */
HttpClient *http_client_new(Remote *remote, GError **error);
void http_client_free(HttpClient *client);

/* Takes prepared input. An error of the handler's arrives as it left. */
json_t *http_client_call(HttpClient *client, const Operation *operation, const json_t *input, GError **error);
