/* RFC 4752. Cyrus SASL has it too, but cannot be told the server's realm, and takes no token above 16 MiB. */
#include "net/kerberos/context.h"
#include "net/sasl.h"

#include <string.h>

enum { SIZE_MASK = 0xFFFFFF };

typedef struct {
    Sasl base;
    Tickets *tickets;
    ContextRequest request;
    int steps_taken;
    Context context;
    gss_buffer_desc plain;
} Kerberos;

static bool wrap_as(Kerberos *self, bool secret, Bytes plain, GByteArray *token)
{
    gss_buffer_desc wrapped = {};
    int was_secret = 0;
    OM_uint32 major = gss_wrap(&(OM_uint32){}, self->context.handle, secret, GSS_C_QOP_DEFAULT,
                               &(gss_buffer_desc){plain.len, plain.data}, &was_secret, &wrapped);
    context_take_buffer(token, &wrapped);
    return major == GSS_S_COMPLETE && (was_secret || !secret);
}

static bool wrap(Sasl *sasl, Bytes plain, GByteArray *token)
{
    return wrap_as((Kerberos *)sasl, sasl->protection == PROTECTION_PRIVACY, plain, token);
}

static bool unwrap(Sasl *sasl, Bytes token, Bytes *plain)
{
    Kerberos *self = (Kerberos *)sasl;
    OM_uint32 minor;
    int was_secret = 0;
    gss_release_buffer(&minor, &self->plain);
    OM_uint32 major = gss_unwrap(&minor, self->context.handle, &(gss_buffer_desc){token.len, token.data}, &self->plain,
                                 &was_secret, NULL);
    *plain = (Bytes){self->plain.length, self->plain.value};
    return major == GSS_S_COMPLETE && (was_secret || sasl->protection != PROTECTION_PRIVACY);
}

/* Offer and choice are each a byte of levels, then three of the largest token that the sender takes. */
static bool agree_on_protection(Kerberos *self, Bytes challenge, GByteArray *response, GError **error)
{
    Sasl *sasl = &self->base;
    WireReader reader = {};
    if (!unwrap(sasl, challenge, &reader.rest) || reader.rest.len != 4)
        return fail(error, ERROR_FAILED, "Cannot understand what protection %s offers.", sasl->peer);
    guint32 offer = wire_get_u32(&reader);
    if (!sasl_choose(sasl, offer >> 24, error))
        return false;
    bool wraps = sasl->protection != PROTECTION_AUTHENTICATION;
    OM_uint32 max_plain = 0;
    gss_wrap_size_limit(&(OM_uint32){}, self->context.handle, sasl->protection == PROTECTION_PRIVACY, GSS_C_QOP_DEFAULT,
                        offer & SIZE_MASK, &max_plain);
    sasl->max_plain = max_plain;
    guint32 choice = GUINT32_TO_BE((guint32)sasl->protection << 24 | (wraps ? SIZE_MASK : 0));
    sasl->is_complete =
        (max_plain > 0 || !wraps) && wrap_as(self, false, (Bytes){sizeof choice, (guint8 *)&choice}, response);
    return sasl->is_complete || fail(error, ERROR_FAILED, "Cannot use the protection that %s offers.", sasl->peer);
}

static bool step(Sasl *sasl, Bytes challenge, GByteArray *response, GError **error)
{
    Kerberos *self = (Kerberos *)sasl;
    switch (self->steps_taken++) {
    case 0:
        return context_start(&self->context, self->tickets, &self->request, response, error);
    case 1:
        return context_finish(&self->context, sasl->peer, challenge, error);
    default:
        return agree_on_protection(self, challenge, response, error);
    }
}

static void free_kerberos(Sasl *sasl)
{
    Kerberos *self = (Kerberos *)sasl;
    gss_release_buffer(&(OM_uint32){}, &self->plain);
    context_clear(&self->context);
    g_free(self);
}

Sasl *sasl_for_kerberos(Login *login, const char *server, const char *realm, const Protections *wanted,
                        const char *peer)
{
    static const SaslMechanism mechanism = {step, wrap, unwrap, free_kerberos};
    Kerberos *self = g_new(Kerberos, 1);
    *self = (Kerberos){{&mechanism, peer, *wanted}, login_tickets(login), {server, realm}};
    return &self->base;
}

void sasl_explain_refusal(const Socket *socket, const char *server, const char *reason, GError **error)
{
    g_autofree char *line = g_utf8_make_valid(reason, (gssize)strcspn(reason, "\r\n"));
    error_set(
        error, ERROR_DENIED,
        "The Kerberos ticket for %s was refused by %s: %.300s. Check that this is the server's principal, and that "
        "the clocks agree. If its keys have changed, run kinit.",
        server, socket_peer(socket), line);
}
