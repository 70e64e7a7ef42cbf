/* HTTP and HTTPS requests, on connections that are kept for the next. Every wait has a deadline and can be interrupted.
 * Nothing is repeated, no redirect is followed, and no status is an error. Errors are ERROR_UNREACHABLE if nothing was
 * sent and ERROR_LOST afterwards, and name no more of a URL than its server. */
#pragma once

#include "net/reach.h"

/* It may be shared between threads. */
typedef struct Http Http;
/* One request and its reply, for one thread at a time. After an error it can only be freed. */
typedef struct HttpCall HttpCall;

/* Uses the reach's tunnel and hosts, and its settings' timeout and ca_file. The usual proxy variables apply, but not to
 * loopback or in a tunnel. The reach must outlive it, and it its calls. */
Http *http_new(const Reach *reach);
void http_free(Http *http);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Http, http_free)

/* Before any call: trusts this file instead, or with NULL the system's authorities. Errors name the setting. */
void http_trust(Http *http, const char *ca_file, const char *setting);
/* Whether any server has ever answered. */
bool http_has_connected(const Http *http);

typedef struct {
    const char *method;
    const char *url;            /* escaped already, and sent as it is */
    const char *const *headers; /* optional: "Name: value", ending in NULL */
    Bytes body;                 /* not copied, so it must last until the reply begins */
    gint64 silence_seconds;     /* how long no byte may move; 0 for the reach's timeout */
} HttpRequest;

/* Sends a request and takes its whole reply, refusing a body above the limit. */
HttpCall *http_fetch(Http *http, const HttpRequest *request, size_t limit, GError **error);

/* Sends a request, and returns once the reply's status and headers have come. */
HttpCall *http_open(Http *http, const HttpRequest *request, GError **error);
/* Appends the next `size` bytes of the reply's body: fewer only at its end. A body that is cut short is an error. */
bool http_read(HttpCall *call, size_t size, GByteArray *out, GError **error);
/* Takes all the rest instead, for http_body. */
bool http_load(HttpCall *call, size_t limit, GError **error);

/* Prepares a request whose body is given piece by piece, and is sent in chunks. */
HttpCall *http_upload(Http *http, const HttpRequest *request, GError **error);
/* If the server has answered early, drops the bytes: http_status is then no longer 0. */
bool http_write(HttpCall *call, Bytes bytes, GError **error);
/* Ends the body, and takes the whole reply. */
bool http_finish(HttpCall *call, size_t limit, GError **error);

int http_status(const HttpCall *call);
/* The last header of this name, which is given in lower case, or NULL. */
const char *http_header(const HttpCall *call, const char *name);
/* A NUL follows it. */
Bytes http_body(const HttpCall *call);
/* As in "https://host:8443". */
const char *http_server(const HttpCall *call);

/* Before the reply's end, this drops the connection. */
void http_call_free(HttpCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpCall, http_call_free)
