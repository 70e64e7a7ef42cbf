#include "net/login.h"

#include "net/reach.h"

struct Login {
    const char *user;
};

Login *login_new(const Reach *reach, GError **error)
{
    const json_t *settings = reach->settings;
    g_autofree char *authentication = site_get(reach->site, "hbase.security.authentication", "simple");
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
