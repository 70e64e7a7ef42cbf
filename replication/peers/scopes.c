/* Turning a table's replication on and off. */
#include "base/text.h"
#include "hbase/cluster_key.h"
#include "hbase/peers.h"
#include "hbase/schema.h"
#include "replication/peers/peers.h"
#include "replication/regions.h"

static const char *scope_of(const json_t *family)
{
    return schema_setting(family, SCOPE_SETTING) ? schema_setting(family, SCOPE_SETTING) : "0";
}

json_t *scopes_apply(const json_t *schema, const json_t *model, const char *fallback)
{
    json_t *copy = json_deep_copy(schema);
    json_each (family, json_object_get(copy, "families")) {
        const json_t *namesake = json_find(json_object_get(model, "families"), "name", json_text(family, "name"));
        json_object_set_new(json_object_get(family, "attributes"), SCOPE_SETTING,
                            json_string(namesake ? scope_of(namesake) : fallback));
    }
    return copy;
}

bool scopes_are(const json_t *schema, const char *scope)
{
    json_each (family, json_object_get(schema, "families")) {
        if (!text_equal(scope_of(family), scope))
            return false;
    }
    return true;
}

bool table_store_schema(Cluster *cluster, const char *table, const json_t *schema, GError **error)
{
    return admin_do(cluster, ADMIN_MODIFY_TABLE, json_pack("{ss sO}", "table", table, "schema", schema), error);
}

bool table_create_like(Cluster *source, Cluster *target, const char *table, const json_t *schema, GError **error)
{
    json_auto_t *regions = regions_list(source, table, error);
    json_auto_t *splits = json_array();
    json_each (region, regions) {
        if (region_index > 0)
            json_array_append(splits, json_object_get(region, "start"));
    }
    return regions && admin_do(target, ADMIN_CREATE_TABLE,
                               json_pack("{ss sO sO}", "table", table, "schema", schema, "splits", splits), error);
}

/* One from the configuration is reached by its own route and user. Any other is reached as the servers reach it. */
static Cluster *find_cluster(Session *session, const char *key)
{
    const char *name;
    json_t *section;
    json_object_foreach (config_sections(session->config, "cluster"), name, section) {
        g_autoptr(GError) away = NULL;
        Cluster *cluster = session_find_cluster(session, name, &away);
        json_auto_t *its_key = cluster ? peers_key_of(cluster, &away) : NULL;
        if (cluster_key_is_same(json_string_value(its_key), key))
            return cluster;
    }
    Cluster *cluster = g_hash_table_lookup(session->clusters, key);
    if (!cluster) {
        const json_t *own = cluster_settings(session_cluster(session));
        json_auto_t *settings =
            json_pack("{ss ss ss si ss* ss* ss*}", "name", key, "cluster_key", key, "user", config_hadoop_user(own),
                      "timeout", config_timeout(own), "principal", json_text(own, "principal"), "keytab",
                      json_text(own, "keytab"), "krb5_conf", json_text(own, "krb5_conf"));
        cluster = cluster_new(session->config, settings);
        cluster_set_plan(cluster, session->plan);
        g_hash_table_insert(session->clusters, g_strdup(key), cluster);
    }
    return cluster;
}

/* Adds the peer to `lacking` if its cluster has no such table. */
static bool check_peer(Cluster *there, const char *table, const json_t *schema, GPtrArray *lacking, GError **error)
{
    json_auto_t *theirs = admin_table_schema(there, table, error);
    if (!theirs && !error_forgive(error, ERROR_NOT_FOUND))
        return false;
    if (!theirs && !g_ptr_array_find(lacking, there, NULL))
        g_ptr_array_add(lacking, there);
    json_auto_t *alike = theirs ? scopes_apply(theirs, NULL, "0") : NULL;
    json_auto_t *ours = scopes_apply(schema, NULL, "0");
    return !theirs || json_equal(alike, ours) ||
           fail(error, ERROR_FAILED, "Table %s exists there, but its schema is not the same as here.", table);
}

/* Edits for a table that a peer lacks would hold up those of every other table. All are checked before any is changed.
 */
static bool prepare_peers(Session *session, const char *table, const json_t *schema, GError **error)
{
    json_auto_t *peers = peers_list(session_cluster(session), error);
    if (json_array_size(peers) == 0)
        return peers && fail(error, ERROR_FAILED, "Found no peer cluster for replication.");
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();
    json_each (peer, peers) {
        const char *key = json_text(peer, "cluster_key");
        if (key && peer_takes(peer, table, NULL) &&
            !check_peer(find_cluster(session, key), table, schema, lacking, error)) {
            g_prefix_error(error, "Peer %s: ", json_text(peer, "id"));
            return false;
        }
    }
    for (guint i = 0; i < lacking->len; i++) {
        if (!table_create_like(session_cluster(session), lacking->pdata[i], table, schema, error) &&
            !error_forgive(error, ERROR_EXISTS)) {
            g_prefix_error(error, "Cannot create %s on %s: ", table, cluster_name(lacking->pdata[i]));
            return false;
        }
    }
    return true;
}

json_t *scopes_switch_run(Session *session, const json_t *args, GError **error)
{
    const char *table = json_text(args, "table");
    const char *scope = json_flag(args, "on") ? "1" : "0";
    json_auto_t *schema = admin_table_schema(session_cluster(session), table, error);
    if (error_is(*error, ERROR_NOT_FOUND))
        error_set(error, ERROR_NOT_FOUND, "Unknown table %s!", table);
    if (!schema || (json_flag(args, "on") && !prepare_peers(session, table, schema, error)))
        return NULL;
    json_auto_t *changed = scopes_apply(schema, NULL, scope);
    return scopes_are(schema, scope) || table_store_schema(session_cluster(session), table, changed, error)
               ? json_object()
               : NULL;
}
