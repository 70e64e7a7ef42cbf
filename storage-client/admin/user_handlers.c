/* Who hbsh is to the cluster. */
#include "admin/handlers.h"

#include <grp.h>
#include <pwd.h>

enum { MAX_GROUPS = 1024, ACCOUNT_SIZE = 1 << 20 };

/* Those on this machine, as in Hadoop's clients. */
static json_t *list_groups(const char *user)
{
    g_autofree char *buffer = g_malloc(ACCOUNT_SIZE);
    struct passwd account;
    struct passwd *known = NULL;
    getpwnam_r(user, &account, buffer, ACCOUNT_SIZE, &known);
    gid_t ids[MAX_GROUPS];
    int count = known ? MAX_GROUPS : 0;
    if (known)
        getgrouplist(user, account.pw_gid, ids, &count);
    json_t *groups = json_array();
    for (int i = 0; i < MIN(count, MAX_GROUPS); i++) {
        struct group group;
        struct group *found = NULL;
        if (getgrgid_r(ids[i], &group, buffer, ACCOUNT_SIZE, &found) == 0 && found)
            json_array_append_new(groups, json_valid_string(group.gr_name));
    }
    return groups;
}

/* Only the master can tell whether it demands Kerberos, and accepts the ticket. */
json_t *handle_whoami(HBase *hbase, const json_t *, GError **error)
{
    json_auto_t *accepted = handle_cluster(hbase, NULL, error);
    if (!accepted)
        return NULL;
    Login *login = hbase->reach->login;
    bool is_simple = !login_uses_kerberos(login, LOGIN_HBASE);
    g_autofree char *user = is_simple ? g_strdup(login_user(login)) : login_principal(login, error);
    if (!user)
        return NULL;
    g_autofree char *account = is_simple ? g_strdup(user) : g_strndup(user, strcspn(user, "/@"));
    return json_pack("{so ss so}", "user", json_valid_string(user), "authentication", is_simple ? "SIMPLE" : "KERBEROS",
                     "groups", list_groups(account));
}
