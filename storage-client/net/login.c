#include "net/login.h"

#include "base/text.h"
#include "net/kerberos/context.h"

struct Login {
    const Reach *reach;
    int uses_kerberos[2]; /* by scope */
    char *hadoop_realm;
    Tickets *tickets;
};

static bool read_method(const Site *site, const char *key, bool usual, int *uses_kerberos, GError **error)
{
    g_autofree char *method = site_get(site, key, usual ? "kerberos" : "simple");
    *uses_kerberos = g_ascii_strcasecmp(method, "kerberos") == 0;
    return *uses_kerberos || g_ascii_strcasecmp(method, "simple") == 0 ||
           fail(error, ERROR_USAGE, "%s is '%s', and hbsh knows only simple and kerberos.", key, method);
}

Login *login_new(const Reach *reach, GError **error)
{
    const char *cluster = json_text(reach->settings, "name");
    bool named = json_text(reach->settings, "principal") != NULL;
    if (!named && json_text(reach->settings, "keytab"))
        return fail_null(error, ERROR_USAGE, "Cluster %s sets keytab, and so needs principal too.", cluster);
    int hbase;
    int hadoop;
    /* A directory may hold hbase-site.xml alone, and a secure HBase lies on a secure HDFS. */
    if (!read_method(reach->site, "hbase.security.authentication", named, &hbase, error) ||
        !read_method(reach->site, "hadoop.security.authentication", named || hbase, &hadoop, error))
        return NULL;
    if (named && !hbase && !hadoop)
        return fail_null(error, ERROR_USAGE,
                         "Cluster %s sets principal, but its site files ask for simple authentication.", cluster);
    g_autofree char *namenode = site_get(reach->site, "dfs.namenode.kerberos.principal", "");
    const char *at = strrchr(namenode, '@');
    Login *login = g_new(Login, 1);
    *login = (Login){
        .reach = reach,
        .uses_kerberos = {[LOGIN_HBASE] = hbase, [LOGIN_HADOOP] = hadoop},
        .hadoop_realm = at ? g_strdup(at + 1) : NULL,
        .tickets = tickets_new(reach),
    };
    return login;
}

void login_free(Login *login)
{
    tickets_free(login->tickets);
    g_free(login->hadoop_realm);
    g_free(login);
}

const char *login_user(const Login *login)
{
    return config_hadoop_user(login->reach->settings);
}

bool login_uses_kerberos(const Login *login, LoginScope scope)
{
    return g_atomic_int_get(&login->uses_kerberos[scope]);
}

void login_insist_on_kerberos(Login *login, LoginScope scope)
{
    g_atomic_int_set(&login->uses_kerberos[scope], 1);
}

Tickets *login_tickets(const Login *login)
{
    return login->tickets;
}

const char *login_hadoop_realm(const Login *login)
{
    return login->hadoop_realm;
}

char *login_principal(Login *login, GError **error)
{
    g_auto(TicketView) view = {};
    return tickets_view(login->tickets, &view, error) ? kdc_name(view.kdc, view.client) : NULL;
}

bool login_lend_ticket(Login *login, const char *path, GError **error)
{
    g_auto(TicketView) view = {};
    if (!tickets_view(login->tickets, &view, error))
        return false;
    krb5_context context = view.kdc->context;
    g_autofree char *name = g_strconcat("FILE:", path, NULL);
    krb5_ccache cache = NULL;
    krb5_error_code code = krb5_cc_resolve(context, name, &cache);
    code = code ? code : krb5_cc_initialize(context, cache, view.client);
    code = code ? code : krb5_cc_copy_creds(context, view.cache, cache);
    if (cache)
        krb5_cc_close(context, cache);
    return !code || kdc_fail(view.kdc, code, error, "Cannot write the ticket cache %s", path);
}

/* Behind a gateway, this machine's DNS knows nothing of the cluster's hosts. */
static bool takes_names_as_given(const Reach *reach)
{
    return reach->tunnel || site_flag(reach->site, "hbase.unsafe.client.kerberos.hostname.disable.reversedns");
}

char *login_name_server(Login *login, const char *principal, const char *host, GError **error)
{
    g_auto(TicketView) view = {};
    if (!tickets_view(login->tickets, &view, error))
        return NULL;
    char *expanded = NULL;
    if (!takes_names_as_given(login->reach))
        krb5_expand_hostname(view.kdc->context, host, &expanded);
    g_autofree char *lower = g_ascii_strdown(expanded ? expanded : host, -1);
    krb5_free_string(view.kdc->context, expanded);
    if (strpbrk(lower, "/@\\"))
        return fail_null(error, ERROR_FAILED, "'%s' is not a host's name.", host);
    GString *name = g_string_new(principal);
    g_string_replace(name, "_HOST", lower, 1);
    return g_string_free(name, FALSE);
}

char *login_negotiate(Login *login, const char *host, GError **error)
{
    g_autofree char *server = login_name_server(login, "HTTP/_HOST", host, error);
    g_autoptr(GByteArray) token = g_byte_array_new();
    ContextRequest request = {server, login->hadoop_realm, .for_http = true};
    g_auto(Context) context = {};
    if (!server || !context_start(&context, login->tickets, &request, token, error))
        return NULL;
    g_autofree char *text = g_base64_encode(token->data, token->len);
    return g_strconcat("Negotiate ", text, NULL);
}
