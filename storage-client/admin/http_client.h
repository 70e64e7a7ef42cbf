/* Carries admin operations to `hbsh serve`. */
#pragma once

#include "admin/operations.h"

typedef struct HttpClient HttpClient;

/* Uses the cluster's rest, token_file, ca_file, ssh and timeout. The arguments must outlive the client. */
HttpClient *http_client_new(const Config *config, const json_t *settings, GError **error);
void http_client_free(HttpClient *client);

/* Takes prepared input. An error of the handler's arrives as it left. */
json_t *http_client_call(HttpClient *client, const Operation *operation, const json_t *input, GError **error);
