#include "net/login.h"

struct Login {
    const char *user;
};

Login *login_new(const json_t *settings, const Site *site, GError **error)
{
    g_autofree char *authentication = site_get(site, "hbase.security.authentication", "simple");
    if (g_ascii_strcasecmp(authentication, "simple") != 0 || json_text(settings, "principal") ||
        json_text(settings, "keytab"))
        return fail_null(error, ERROR_USAGE, "The cluster uses kerberos, which this release does not support.");
    Login *login = g_new(Login, 1);
    login->user = config_hadoop_user(settings);
    return login;
}

void login_free(Login *login)
{
    g_free(login);
}

const char *login_user(const Login *login)
{
    return login->user;
}
