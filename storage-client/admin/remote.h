/* The server that a cluster's rest setting names: `hbsh serve`, or HBase's own REST gateway. */
#pragma once

#include "hbase/client.h"
#include "net/http.h"

typedef struct {
    Reach *reach;
    Http *http;
    char *url; /* with no slash at its end */
    char *host;
    bool is_gateway;
    bool wants_kerberos;
} Remote;

/* Uses the cluster's rest, ca_file, ssh and timeout, and connects to nothing. The arguments must outlive it. */
Remote *remote_new(const Config *config, const json_t *settings, GError **error);
void remote_free(Remote *remote);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Remote, remote_free)

/* Finds out which of the two it is, with a request that carries no token. */
bool remote_identify(Remote *remote, GError **error);

/* Sends a request once, and takes its whole reply. */
HttpCall *remote_attempt(Remote *remote, HttpRequest request, GError **error);
/* The same, but repeats it as far as its effect allows. */
HttpCall *remote_fetch(Remote *remote, const HttpRequest *request, Effect effect, GError **error);
