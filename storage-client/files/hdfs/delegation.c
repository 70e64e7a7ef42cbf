#include "files/hdfs/delegation.h"

#include "base/interrupt.h"
#include "files/hdfs/login.h"
#include "files/hdfs/sasl.pb-c.h"
#include "files/hdfs/tokens.h"

/* What a client reads beside the NameNodes' addresses. Site files may hold passwords, so nothing else is passed on. */
static const char *const client_keys[] = {"hadoop.rpc.protection", "dfs.namenode.kerberos.principal",
                                          "dfs.namenode.kerberos.principal.pattern", "dfs.client.use.datanode.hostname",
                                          "ignore.secure.ports.for.testing"};

static const char *find_obstacle(const FileStore *store)
{
    static const char *const obstacles[][2] = {
        {"file:", "it is a directory of this machine"},
        {"sftp:", "they are given no SSH keys"},
        {"s3a:", "they are given no S3 keys"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(obstacles); i++) {
        if (g_str_has_prefix(store->url, obstacles[i][0]))
            return obstacles[i][1];
    }
    if (!g_str_has_prefix(store->url, "hdfs:"))
        return "they take only hdfs:// locations";
    if (store->reach->tunnel)
        return "it lies behind a gateway, and they are given no SSH keys";
    return json_text(store->reach->settings, "hosts") ? "its cluster's hosts setting is for this machine alone" : NULL;
}

bool delegation_check(const FileStore *store, GError **error)
{
    const char *obstacle = find_obstacle(store);
    return !obstacle ||
           fail(error, ERROR_USAGE, "Workers on other machines cannot reach %s: %s.", store->url, obstacle);
}

json_t *delegation_describe(const FileStore *store)
{
    const HdfsStore *self = (const HdfsStore *)store;
    json_t *site = hdfs_site_export(store->reach->site);
    for (size_t i = 0; i < G_N_ELEMENTS(client_keys); i++) {
        g_autofree char *value = site_get(store->reach->site, client_keys[i], NULL);
        if (value)
            json_object_set_new(site, client_keys[i], json_valid_string(value));
    }
    return json_pack("{ss so sb si ss* ss* si so}", "url", store->url, "user", json_valid_string(self->user),
                     "is_secure", hdfs_uses_kerberos(self), "timeout", store->timeout_seconds, "owner", store->owner,
                     "group", store->group, "mode", store->mode, "site", site);
}

FileStore *delegation_open(const Config *config, const json_t *description, GError **error)
{
    const json_t *site = json_object_get(description, "site");
    const char *url = json_text(description, "url");
    if (!url || !g_str_has_prefix(url, "hdfs://"))
        return fail_null(error, ERROR_CORRUPT, "Workers take only hdfs:// locations.");
    g_autoptr(FileStore) store = file_store_open(url, &(FileStoreOptions){config, description, site}, error);
    if (!store)
        return NULL;
    Reach *reach = store->reach;
    for (size_t i = 0; i < G_N_ELEMENTS(client_keys); i++)
        site_set(reach->site, client_keys[i], json_text(site, client_keys[i]));
    site_set(reach->site, "hadoop.security.authentication", json_flag(description, "is_secure") ? "kerberos" : NULL);
    /* A login reads its settings when it is made. */
    login_free(reach->login);
    reach->login = login_new(reach, error);
    file_store_set_defaults(store, &(FileAttributes){json_text(description, "owner"), json_text(description, "group"),
                                                     json_int(description, "mode") & 0777});
    return reach->login ? g_steal_pointer(&store) : NULL;
}

struct Delegation {
    GPtrArray *stores, *tokens; /* side by side */
    gint64 next_renewal;
};

static bool fetch_token(Delegation *delegation, HdfsStore *store, GError **error)
{
    g_autofree char *self = login_principal(store->base.reach->login, error);
    if (!self)
        return false;
    Hdfs__GetDelegationTokenRequest request = HDFS__GET_DELEGATION_TOKEN_REQUEST__INIT;
    request.renewer = self;
    pb_auto Hdfs__GetDelegationTokenResponse *reply =
        namenode_call(store, "getDelegationToken", &request, &hdfs__get_delegation_token_response__descriptor, error);
    if (!reply || !reply->token)
        return reply && fail(error, ERROR_FAILED, "%s gives out no delegation tokens.", store->base.url);
    g_ptr_array_add(delegation->stores, store);
    g_ptr_array_add(delegation->tokens, g_steal_pointer(&reply->token));
    return true;
}

Delegation *delegation_new(FileStore *const *stores, GError **error)
{
    g_autoptr(Delegation) delegation = g_new(Delegation, 1);
    *delegation = (Delegation){g_ptr_array_new(), g_ptr_array_new_with_free_func(wire_free_message)};
    for (; *stores; stores++) {
        if (hdfs_uses_kerberos((HdfsStore *)*stores) && !fetch_token(delegation, (HdfsStore *)*stores, error))
            return NULL;
    }
    return delegation_keep_alive(delegation, error) ? g_steal_pointer(&delegation) : NULL;
}

GByteArray *delegation_format(const Delegation *delegation)
{
    g_autoptr(GPtrArray) labelled = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < delegation->tokens->len; i++) {
        Hdfs__Token *token = g_memdup2(delegation->tokens->pdata[i], sizeof *token);
        token->kind = OWN_TOKEN_KIND;
        token->service = ((FileStore *)delegation->stores->pdata[i])->url;
        g_ptr_array_add(labelled, token);
    }
    return labelled->len > 0 ? tokens_format(labelled) : NULL;
}

bool delegation_keep_alive(Delegation *delegation, GError **error)
{
    if (g_get_real_time() < delegation->next_renewal)
        return true;
    gint64 rest_ms = G_TIME_SPAN_HOUR / 1000;
    for (guint i = 0; i < delegation->tokens->len; i++) {
        Hdfs__RenewDelegationTokenRequest request = HDFS__RENEW_DELEGATION_TOKEN_REQUEST__INIT;
        request.token = delegation->tokens->pdata[i];
        pb_auto Hdfs__RenewDelegationTokenResponse *reply =
            namenode_call(delegation->stores->pdata[i], "renewDelegationToken", &request,
                          &hdfs__renew_delegation_token_response__descriptor, error);
        if (!reply)
            return false;
        gint64 left_ms = (gint64)MIN(reply->new_expiry_time, G_MAXINT64) - g_get_real_time() / 1000;
        rest_ms = CLAMP(left_ms / 2, 0, rest_ms);
    }
    delegation->next_renewal = g_get_real_time() + rest_ms * 1000;
    return true;
}

/* A token that cannot be cancelled expires. */
void delegation_free(Delegation *delegation)
{
    g_auto(Shield) shield = shield_raise();
    for (guint i = 0; i < delegation->tokens->len; i++) {
        g_autoptr(GError) ignored = NULL;
        Hdfs__CancelDelegationTokenRequest request = HDFS__CANCEL_DELEGATION_TOKEN_REQUEST__INIT;
        request.token = delegation->tokens->pdata[i];
        namenode_do(delegation->stores->pdata[i], "cancelDelegationToken", &request, &ignored);
    }
    g_ptr_array_unref(delegation->tokens);
    g_ptr_array_unref(delegation->stores);
    g_free(delegation);
}
