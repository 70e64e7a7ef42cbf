#include "admin/cluster.h"

#include "admin/gateway/gateway.h"
#include "admin/http_client.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "hbase/release.h"

struct Cluster {
    const Config *config;
    json_t *settings, *identity, *plan;
    HBase *hbase;
    Remote *remote;
    HttpClient *http;
};

Cluster *cluster_new(const Config *config, json_t *settings)
{
    Cluster *cluster = g_new(Cluster, 1);
    *cluster = (Cluster){.config = config, .settings = json_incref(settings)};
    return cluster;
}

void cluster_free(Cluster *cluster)
{
    g_clear_pointer(&cluster->hbase, hbase_free);
    g_clear_pointer(&cluster->http, http_client_free);
    g_clear_pointer(&cluster->remote, remote_free);
    json_decref(cluster->identity);
    json_decref(cluster->settings);
    g_free(cluster);
}

const json_t *cluster_settings(const Cluster *cluster)
{
    return cluster->settings;
}

const char *cluster_name(const Cluster *cluster)
{
    return json_text(cluster->settings, "name");
}

gint64 cluster_patience(const Cluster *cluster)
{
    return json_int_or(cluster->settings, "procedure_timeout", DEFAULT_PROCEDURE_SECONDS);
}

/* Finds out what answers at the cluster's rest setting, if it has one. */
static bool find_route(Cluster *cluster, GError **error)
{
    if (cluster->remote || !json_text(cluster->settings, "rest"))
        return true;
    g_autoptr(Remote) remote = remote_new(cluster->config, cluster->settings, error);
    if (remote && remote_identify(remote, error))
        cluster->remote = g_steal_pointer(&remote);
    return cluster->remote != NULL;
}

static bool is_gateway(const Cluster *cluster)
{
    return cluster->remote && cluster->remote->is_gateway;
}

/* A gateway tells no id, and so no job can begin on it. */
const json_t *cluster_identity(Cluster *cluster, GError **error)
{
    if (!find_route(cluster, error))
        return NULL;
    if (is_gateway(cluster))
        return gateway_lacks(cluster->remote, error, "This command");
    if (!cluster->identity)
        cluster->identity = admin_call(cluster, ADMIN_CLUSTER, NULL, error);
    return cluster->identity;
}

bool cluster_is_before(Cluster *cluster, const char *release, GError **error)
{
    return release_is_before(json_text(cluster_identity(cluster, error), "version"), release);
}

bool cluster_is_same(Cluster *a, Cluster *b)
{
    g_autoptr(GError) away = NULL;
    const json_t *first = a == b ? NULL : cluster_identity(a, &away);
    const json_t *second = first ? cluster_identity(b, &away) : NULL;
    /* A cluster made from another's files has its id, but not its master. */
    return a == b || (second && text_equal(json_text(first, "id"), json_text(second, "id")) &&
                      text_equal(json_text(first, "master"), json_text(second, "master")));
}

void cluster_set_plan(Cluster *cluster, json_t *plan)
{
    cluster->plan = plan;
}

static json_t *add_to_plan(Cluster *cluster, const Operation *operation, json_t *input)
{
    json_object_del(input, "nonce");
    json_array_append_new(cluster->plan, json_pack("{ss ss sO}", "cluster", cluster_name(cluster), "operation",
                                                   operation->name, "input", input));
    return json_object();
}

json_t *admin_start(Cluster *cluster, AdminOperation operation, const json_t *input, GError **error)
{
    const Operation *entry = &admin_operations[operation];
    json_auto_t *prepared = interrupt_check(error) ? operation_prepare(entry, input, error) : NULL;
    if (!prepared || !find_route(cluster, error) ||
        (is_gateway(cluster) && !gateway_check(cluster->remote, operation, prepared, error)))
        return NULL;
    if (cluster->plan && entry->effect != EFFECT_READS)
        return add_to_plan(cluster, entry, prepared);
    if (is_gateway(cluster))
        return gateway_call(cluster->remote, operation, prepared, error);
    if (cluster->remote) {
        if (!cluster->http)
            cluster->http = http_client_new(cluster->remote, error);
        return cluster->http ? http_client_call(cluster->http, entry, prepared, error) : NULL;
    }
    if (!cluster->hbase)
        cluster->hbase = hbase_new(cluster->config, cluster->settings, error);
    return cluster->hbase ? entry->handler(cluster->hbase, prepared, error) : NULL;
}

/* A procedure outlives its master, so one that is away is waited for. */
bool admin_await(Cluster *cluster, AdminOperation poll, const json_t *input, gint64 seconds, GError **error)
{
    for (Retry retry = retry_within(seconds); !retry_expired(&retry);) {
        json_auto_t *progress = admin_start(cluster, poll, input, error);
        if (json_flag(progress, "done"))
            return true;
        if (progress ? retry_pause(&retry, error) : retry_again(&retry, error))
            continue;
        if (error_is(*error, ERROR_INTERRUPTED) || error_traits(*error)->passing)
            error_set(error, ERROR_UNKNOWN, "%s The master may still finish what it was asked.", (*error)->message);
        return false;
    }
    return fail(error, ERROR_UNKNOWN, "The master has not finished after %" G_GINT64_FORMAT " s, but may still do so.",
                seconds);
}

json_t *admin_call(Cluster *cluster, AdminOperation operation, const json_t *input, GError **error)
{
    json_auto_t *result = admin_start(cluster, operation, input, error);
    if (json_object_get(result, "procedure") &&
        !admin_await(cluster, ADMIN_PROCEDURE, result, cluster_patience(cluster), error))
        return NULL;
    json_object_del(result, "procedure");
    return json_incref(result);
}

json_t *admin_call_new(Cluster *cluster, AdminOperation operation, json_t *input, GError **error)
{
    json_auto_t *owned = input;
    return admin_call(cluster, operation, owned, error);
}

bool admin_do(Cluster *cluster, AdminOperation operation, json_t *input, GError **error)
{
    json_auto_t *result = admin_call_new(cluster, operation, input, error);
    return result != NULL;
}

const char *admin_table_state(Cluster *cluster, const char *table, GError **error)
{
    json_auto_t *result = admin_call_new(cluster, ADMIN_TABLE_STATE, json_pack("{ss}", "table", table), error);
    if (result && !json_text(result, "state"))
        return fail_null(error, ERROR_FAILED, "The server gave no state for %s.", table);
    return g_intern_string(json_text(result, "state"));
}

json_t *admin_table_schema(Cluster *cluster, const char *table, GError **error)
{
    return admin_call_new(cluster, ADMIN_GET_SCHEMA, json_pack("{ss}", "table", table), error);
}

json_t *admin_find_snapshot(Cluster *cluster, const char *name, GError **error)
{
    json_auto_t *list = admin_call(cluster, ADMIN_LIST_SNAPSHOTS, NULL, error);
    json_t *found = json_find(json_object_get(list, "snapshots"), "name", name);
    if (list && !found)
        error_set(error, ERROR_NOT_FOUND, "Unknown snapshot %s!", name);
    return json_incref(found);
}
