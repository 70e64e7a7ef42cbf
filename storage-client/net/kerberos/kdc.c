#include "net/kerberos/kdc.h"

#include "base/text.h"

#include <profile.h>

enum { KDC_PORT = 88, MAX_REPLY_SIZE = 1 << 20 };

#define STALE_KEYTAB "The keytab is out of date: get a new one from the realm's administrator."
#define NO_REALM "Add the realm to krb5.conf, or name another such file with krb5_conf in hbsh.conf."

static const struct {
    krb5_error_code code;
    ErrorKind kind;
    const char *advice;
} causes[] = {
    {KRB5KDC_ERR_CLIENT_REVOKED, ERROR_DENIED, "Ask the realm's administrator to unlock the principal."},
    {KRB5KDC_ERR_C_PRINCIPAL_UNKNOWN, ERROR_DENIED, "Check principal in hbsh.conf."},
    {KRB5KDC_ERR_KEY_EXP, ERROR_DENIED, STALE_KEYTAB},
    {KRB5KDC_ERR_PREAUTH_FAILED, ERROR_DENIED, STALE_KEYTAB},
    {KRB5KDC_ERR_SVC_UNAVAILABLE, ERROR_BUSY},
    {KRB5KDC_ERR_S_PRINCIPAL_UNKNOWN, ERROR_DENIED,
     "Check the principals in the cluster's site files, and that its hosts go by their full names."},
    {KRB5KRB_AP_ERR_BAD_INTEGRITY, ERROR_DENIED, STALE_KEYTAB},
    {KRB5KRB_AP_ERR_SKEW, ERROR_DENIED, "Set this machine's clock by the KDC's."},
    {KRB5KRB_AP_ERR_TKT_EXPIRED, ERROR_DENIED, "Run kinit."},
    {KRB5_CONFIG_NODEFREALM, ERROR_USAGE, "Write the principal as NAME@REALM."},
    {KRB5_KDC_UNREACH, ERROR_UNREACHABLE, "Check the realm's kdc in krb5.conf."},
    {KRB5_KEYTAB_BADVNO, ERROR_USAGE, "Is that file a keytab?"},
    {KRB5_KT_NOTFOUND, ERROR_USAGE, "klist -k lists the principals that the keytab has."},
    {KRB5_PARSE_MALFORMED, ERROR_USAGE, "Write the principal as NAME@REALM."},
    {KRB5_REALM_CANT_RESOLVE, ERROR_UNREACHABLE, NO_REALM},
    {KRB5_REALM_UNKNOWN, ERROR_USAGE, NO_REALM},
    {0, ERROR_DENIED},
};

bool kdc_fail(Kdc *kdc, krb5_error_code code, GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *what = g_strdup_vprintf(format, args);
    va_end(args);
    g_autoptr(GError) problem = g_steal_pointer(&kdc->problem);
    if (problem) {
        error_set(error, error_is(problem, ERROR_LOST) ? ERROR_UNREACHABLE : (ErrorKind)problem->code, "%s. %s", what,
                  problem->message);
        return false;
    }
    size_t i = 0;
    while (causes[i].code && causes[i].code != code)
        i++;
    const char *cause = krb5_get_error_message(kdc->context, code);
    error_set(error, causes[i].kind, "%s: %s.", what, cause);
    krb5_free_error_message(kdc->context, cause);
    if (causes[i].advice)
        error_append(error, "%s", causes[i].advice);
    return false;
}

char *kdc_name(const Kdc *kdc, krb5_const_principal principal)
{
    char *text = NULL;
    krb5_unparse_name(kdc->context, principal, &text);
    char *name = g_strdup(text);
    krb5_free_unparsed_name(kdc->context, text);
    return name;
}

/* Empty where only the library can find or speak to the realm's KDCs: by DNS, or through a proxy. */
static GArray *list_servers(krb5_context context, const krb5_data *realm)
{
    g_autofree char *name = g_strndup(realm->data, realm->length);
    profile_t profile = NULL;
    char **values = NULL;
    if (krb5_get_profile(context, &profile) == 0)
        profile_get_values(profile, (const char *[]){"realms", name, "kdc", NULL}, &values);
    GArray *servers = g_array_new(FALSE, FALSE, sizeof(Address));
    for (char **value = values; value && *value; value++) {
        g_autoptr(GError) ignored = NULL;
        Address address;
        if (address_parse(*value, KDC_PORT, &address, &ignored))
            g_array_append_val(servers, address);
    }
    profile_free_list(values);
    profile_release(profile);
    return servers;
}

static GByteArray *ask(const Reach *reach, const Address *server, int seconds, const krb5_data *request, GError **error)
{
    g_autoptr(Socket) socket = reach_dial(reach, "the KDC", server, seconds, error);
    Bytes body = {request->length, (guint8 *)request->data};
    return socket && socket_send_frame(socket, body, error) ? socket_receive_frame(socket, MAX_REPLY_SIZE, error)
                                                            : NULL;
}

static krb5_error_code exchange(krb5_context context, void *data, const krb5_data *realm, const krb5_data *request,
                                krb5_data **, krb5_data **reply)
{
    Kdc *kdc = data;
    g_autoptr(GArray) servers = list_servers(context, realm);
    g_clear_error(&kdc->problem);
    for (guint i = 0; i < servers->len && !error_is(kdc->problem, ERROR_INTERRUPTED); i++) {
        g_clear_error(&kdc->problem);
        int share = MAX(config_timeout(kdc->reach->settings) / (int)servers->len, 1);
        g_autoptr(GByteArray) body =
            ask(kdc->reach, &g_array_index(servers, Address, i), share, request, &kdc->problem);
        if (body)
            return krb5_copy_data(context, &(krb5_data){.length = body->len, .data = (char *)body->data}, reply);
    }
    return kdc->problem ? KRB5_KDC_UNREACH : 0;
}

static krb5_error_code open_context(const char *path, krb5_context *context)
{
    if (!path)
        return krb5_init_context(context);
    profile_t profile = NULL;
    krb5_error_code code = (krb5_error_code)profile_init((const char *[]){path, NULL}, &profile);
    code = code ? code : krb5_init_context_profile(profile, 0, context);
    profile_release(profile);
    return code;
}

Kdc *kdc_new(const Reach *reach, GError **error)
{
    const char *path = json_text(reach->settings, "krb5_conf");
    g_autofree Kdc *kdc = g_new(Kdc, 1);
    *kdc = (Kdc){.reach = reach};
    krb5_error_code code = open_context(path, &kdc->context);
    if (code) {
        kdc_fail(kdc, code, error, "Cannot read %s", path ? path : "krb5.conf");
        (*error)->code = ERROR_USAGE;
        return NULL;
    }
    krb5_set_kdc_send_hook(kdc->context, exchange, kdc);
    return g_steal_pointer(&kdc);
}

void kdc_free(Kdc *kdc)
{
    krb5_free_context(kdc->context);
    g_clear_error(&kdc->problem);
    g_free(kdc);
}
