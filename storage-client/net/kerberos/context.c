#include "net/kerberos/context.h"

#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>
#include <string.h>

enum { SASL_FLAGS = GSS_C_MUTUAL_FLAG | GSS_C_SEQUENCE_FLAG | GSS_C_REPLAY_FLAG | GSS_C_INTEG_FLAG | GSS_C_CONF_FLAG };

void context_take_buffer(GByteArray *out, gss_buffer_t buffer)
{
    if (buffer->length > 0)
        g_byte_array_append(out, buffer->value, (guint)buffer->length);
    gss_release_buffer(&(OM_uint32){}, buffer);
}

void context_clear(Context *context)
{
    gss_delete_sec_context(&(OM_uint32){}, &context->handle, GSS_C_NO_BUFFER);
    gss_release_name(&(OM_uint32){}, &context->server);
}

static char *explain(OM_uint32 major, OM_uint32 minor)
{
    gss_buffer_desc text = {};
    bool detailed = major == GSS_S_FAILURE && minor;
    gss_display_status(&(OM_uint32){}, detailed ? minor : major, detailed ? GSS_C_MECH_CODE : GSS_C_GSS_CODE,
                       GSS_C_NO_OID, &(OM_uint32){}, &text);
    char *words = g_strndup(text.value ? text.value : "", text.length);
    gss_release_buffer(&(OM_uint32){}, &text);
    return words;
}

static krb5_error_code parse_server(const TicketView *view, const ContextRequest *request, krb5_principal *server)
{
    krb5_context context = view->kdc->context;
    krb5_error_code code =
        krb5_parse_name_flags(context, request->principal, KRB5_PRINCIPAL_PARSE_NO_DEF_REALM, server);
    if (code || (*server)->realm.length > 0)
        return code;
    const char *slash = strchr(request->principal, '/');
    char **mapped = NULL;
    if (slash && krb5_get_host_realm(context, slash + 1, &mapped) == 0)
        (*server)->type = KRB5_NT_SRV_HST;
    g_autofree char *own = g_strndup(view->client->realm.data, view->client->realm.length);
    const char *usual = request->realm ? request->realm : own;
    code = krb5_set_principal_realm(context, *server, mapped && *mapped[0] ? mapped[0] : usual);
    krb5_free_host_realm(context, mapped);
    return code;
}

static krb5_creds *get_ticket(const TicketView *view, const ContextRequest *request, GError **error)
{
    krb5_creds wanted = {.client = view->client};
    krb5_creds *ticket = NULL;
    krb5_error_code code = parse_server(view, request, &wanted.server);
    code = code ? code : krb5_get_credentials(view->kdc->context, 0, view->cache, &wanted, &ticket);
    krb5_free_principal(view->kdc->context, wanted.server);
    if (code)
        kdc_fail(view->kdc, code, error, "Cannot get a Kerberos ticket for %s", request->principal);
    return ticket;
}

static bool start_from(Context *context, const char *cache, char *server, bool for_http, GByteArray *token,
                       GError **error)
{
    gss_OID_desc spnego = {6, "\x2b\x06\x01\x05\x05\x02"};
    gss_OID mechanism = for_http ? &spnego : gss_mech_krb5;
    gss_key_value_set_desc store = {1, &(gss_key_value_element_desc){"ccache", cache}};
    gss_cred_id_t credential = GSS_C_NO_CREDENTIAL;
    gss_buffer_desc first = {};
    OM_uint32 minor;
    OM_uint32 major = gss_acquire_cred_from(&minor, GSS_C_NO_NAME, GSS_C_INDEFINITE, &(gss_OID_set_desc){1, mechanism},
                                            GSS_C_INITIATE, &store, &credential, NULL, NULL);
    if (!major && for_http)
        major = gss_set_neg_mechs(&minor, credential, &(gss_OID_set_desc){1, gss_mech_krb5});
    if (!major)
        major = gss_import_name(&minor, &(gss_buffer_desc){strlen(server), server}, GSS_KRB5_NT_PRINCIPAL_NAME,
                                &context->server);
    if (!major)
        major = gss_init_sec_context(&minor, credential, &context->handle, context->server, mechanism,
                                     for_http ? 0 : SASL_FLAGS, 0, GSS_C_NO_CHANNEL_BINDINGS, GSS_C_NO_BUFFER, NULL,
                                     &first, NULL, NULL);
    if (GSS_ERROR(major)) {
        g_autofree char *cause = explain(major, minor);
        error_set(error, ERROR_DENIED, "Cannot use the Kerberos ticket for %s: %s.", server, cause);
    }
    context_take_buffer(token, &first);
    gss_release_cred(&minor, &credential);
    return !GSS_ERROR(major);
}

/* GSS-API has one configuration for the whole process, and dials KDCs by itself. So it gets a cache that holds just
 * the ticket that it needs. */
bool context_start(Context *context, Tickets *tickets, const ContextRequest *request, GByteArray *token, GError **error)
{
    g_auto(TicketView) view = {};
    krb5_creds *ticket = tickets_view(tickets, &view, error) ? get_ticket(&view, request, error) : NULL;
    if (!ticket)
        return false;
    krb5_context library = view.kdc->context;
    g_autofree char *server = kdc_name(view.kdc, ticket->server);
    krb5_ccache cache;
    krb5_error_code code = tickets_hold(library, ticket, &cache);
    krb5_free_creds(library, ticket);
    if (code)
        return kdc_fail(view.kdc, code, error, "Cannot keep the Kerberos ticket for %s", server);
    g_autofree char *name = g_strconcat("MEMORY:", krb5_cc_get_name(library, cache), NULL);
    bool started = start_from(context, name, server, request->for_http, token, error);
    krb5_cc_destroy(library, cache);
    return started;
}

bool context_finish(Context *context, const char *peer, Bytes answer, GError **error)
{
    gss_buffer_desc nothing = {};
    OM_uint32 minor;
    OM_uint32 major = gss_init_sec_context(&minor, GSS_C_NO_CREDENTIAL, &context->handle, context->server,
                                           gss_mech_krb5, SASL_FLAGS, 0, GSS_C_NO_CHANNEL_BINDINGS,
                                           &(gss_buffer_desc){answer.len, answer.data}, NULL, &nothing, NULL, NULL);
    g_autofree char *cause = major ? explain(major, minor) : NULL;
    gss_release_buffer(&minor, &nothing);
    return !major || fail(error, ERROR_DENIED, "Kerberos cannot confirm that it is %s that answers: %s.", peer, cause);
}
