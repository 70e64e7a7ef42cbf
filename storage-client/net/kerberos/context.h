/* The start of a GSS-API exchange with one server. */
#pragma once

#include "net/kerberos/tickets.h"

#include <gssapi/gssapi.h>

typedef struct {
    const char *principal; /* the server's, perhaps with no realm */
    const char *realm;     /* for one with none, unless krb5.conf maps its host to another; NULL for the client's */
    bool for_http;         /* SPNEGO, in which nothing answers the first token */
} ContextRequest;

typedef struct {
    gss_ctx_id_t handle;
    gss_name_t server;
} Context;

void context_clear(Context *context);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Context, context_clear)

/* Gets a ticket for the server, and appends the first token. The context begins as zeros, and needs clearing even
 * after a failure. */
bool context_start(Context *context, Tickets *tickets, const ContextRequest *request, GByteArray *token,
                   GError **error);
/* Takes the server's answer, which proves who it is. */
bool context_finish(Context *context, const char *peer, Bytes answer, GError **error);

/* Moves a buffer of the library's to the end of the array. */
void context_take_buffer(GByteArray *out, gss_buffer_t buffer);
