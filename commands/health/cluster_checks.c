/* Checks of the cluster's own state. */
#include "base/text.h"
#include "commands/health/findings.h"
#include "replication/peers/peers.h"
#include "replication/regions.h"

enum { DEFAULT_MAX_TRANSITION = 300, DEFAULT_MAX_LAG = 600 };

static const double DEFAULT_MIN_LOCALITY = 0.7;

static json_t *fetch_servers(const Checkup *checkup, GError **error)
{
    return command_fetch(checkup->session, ADMIN_STATUS, NULL, "servers", error);
}

/* The master goes on listing a server that has since come back under a new start code. */
bool check_servers(const Checkup *checkup, GError **error)
{
    json_auto_t *status = admin_call(session_cluster(checkup->session), ADMIN_STATUS, NULL, error);
    json_each (dead, json_object_get(status, "dead_servers")) {
        const char *name = json_string_value(dead);
        g_autofree char *address = g_strndup(name, strrchr(name, ',') ? (gsize)(strrchr(name, ',') - name + 1) : 0);
        bool is_back = false;
        json_each (live, json_object_get(status, "servers"))
            is_back |= g_str_has_prefix(json_text(live, "name"), address);
        if (!is_back)
            checkup_add(checkup, SEVERITY_WARNING, name, g_strdup("hbase-daemon.sh start regionserver, on that host"),
                        "Server %s is dead.", name);
    }
    return status != NULL;
}

bool check_balancer(const Checkup *checkup, GError **error)
{
    json_auto_t *state = admin_call_new(session_cluster(checkup->session), ADMIN_GET_SWITCH,
                                        json_pack("{ss}", "switch", "balancer"), error);
    if (state && !json_flag(state, "on"))
        checkup_add(checkup, SEVERITY_WARNING, "", g_strdup("balance_switch true"), "The balancer is off.");
    return state != NULL;
}

static json_t *find_closed(Cluster *cluster, const char *table, GError **error)
{
    json_auto_t *regions = regions_list(cluster, table, error);
    json_auto_t *all = regions_with_replicas(regions);
    json_t *closed = regions ? json_object() : NULL;
    json_each (region, all) {
        const char *state = json_text(region, "state");
        if (text_equal(state, "CLOSED") || text_equal(state, "OFFLINE") || text_equal(state, "FAILED_OPEN"))
            json_object_set(closed, json_text(region, "name"), region);
    }
    return closed;
}

/* A region is closed for a moment whenever it moves or splits, so those that the master is working on are left out. */
static bool check_table_regions(const Checkup *checkup, const char *table, GError **error)
{
    Cluster *cluster = session_cluster(checkup->session);
    const char *state = admin_table_state(cluster, table, error);
    json_auto_t *closed = text_equal(state, "ENABLED") ? find_closed(cluster, table, error) : NULL;
    if (json_object_size(closed) == 0)
        return !*error || error_forgive(error, ERROR_NOT_FOUND);
    json_auto_t *moving = regions_in_transition(cluster, table, error);
    json_auto_t *locked = moving ? command_fetch(checkup->session, ADMIN_LIST_LOCKS, NULL, "regions", error) : NULL;
    json_auto_t *still = locked ? find_closed(cluster, table, error) : NULL;
    size_t count = 0;
    const char *name;
    json_t *region;
    json_object_foreach (still, name, region)
        count += json_object_get(closed, name) && !json_object_get(moving, name) &&
                 !json_object_get(locked, json_text(region, "encoded"));
    if (count > 0)
        checkup_add(checkup, SEVERITY_CRITICAL, table,
                    g_strdup_printf("resume_job if a job on it has died, and otherwise disable '%s'; enable '%s'",
                                    table, table),
                    "Table %s is enabled, and %zu of its regions are closed.", table, count);
    return still != NULL;
}

bool check_regions(const Checkup *checkup, GError **error)
{
    json_auto_t *tables = checkup_list_tables(checkup, error);
    json_each (table, tables) {
        if (!check_table_regions(checkup, json_string_value(table), error))
            return false;
    }
    return tables != NULL;
}

bool check_transitions(const Checkup *checkup, GError **error)
{
    json_auto_t *regions = command_fetch(checkup->session, ADMIN_TRANSITIONS, NULL, "regions", error);
    json_each (region, regions) {
        gint64 seconds = (g_get_real_time() / 1000 - json_int(region, "since")) / 1000;
        if (json_int(region, "since") &&
            seconds >= json_int_or(checkup->args, "max_transition", DEFAULT_MAX_TRANSITION))
            checkup_add(checkup, SEVERITY_CRITICAL, json_text(region, "name"),
                        g_strdup("status 'detailed' to find its server; read that one's log, and restart it"),
                        "Region %s has been %s for %" G_GINT64_FORMAT " s.", json_text(region, "name"),
                        json_text(region, "state"), seconds);
    }
    return regions != NULL;
}

/* By the servers' own figures, which cost the NameNode nothing. Where files lie on no host, all of those are 0. */
bool check_locality(const Checkup *checkup, GError **error)
{
    json_auto_t *tables = checkup_list_tables(checkup, error);
    json_auto_t *servers = tables ? fetch_servers(checkup, error) : NULL;
    json_auto_t *sizes = json_object();
    json_auto_t *local = json_object();
    const char *root = servers ? json_text(cluster_identity(session_cluster(checkup->session), error), "root") : NULL;
    bool has_hosts = root && g_str_has_prefix(root, "hdfs:");
    json_each (server, servers) {
        json_each (load, json_object_get(server, "regions")) {
            g_autofree char *table = region_table_name(json_text(load, "name"));
            double share = json_number_value(json_object_get(load, "data_locality"));
            gint64 size = json_int(load, "storefile_size_mb");
            has_hosts |= share > 0;
            json_object_set_new(sizes, table, json_integer(json_int(sizes, table) + size));
            json_object_set_new(local, table,
                                json_real(json_number_value(json_object_get(local, table)) + share * (double)size));
        }
    }
    const json_t *chosen = json_object_get(checkup->args, "min_locality");
    json_each (name, has_hosts ? tables : NULL) {
        const char *table = json_string_value(name);
        double locality = json_number_value(json_object_get(local, table)) / (double)MAX(json_int(sizes, table), 1);
        if (json_int(sizes, table) > 0 && locality < (chosen ? json_number_value(chosen) : DEFAULT_MIN_LOCALITY))
            checkup_add(checkup, SEVERITY_WARNING, table, g_strdup_printf("locality '%s', FIX => true", table),
                        "Table %s has a locality of %.2f.", table, locality);
    }
    return servers != NULL;
}

/* HBase gives a disabled peer a lag of 0. Only an administrator may list the peers. */
static bool check_peers_enabled(const Checkup *checkup, GError **error)
{
    json_auto_t *peers = peers_list(session_cluster(checkup->session), error);
    json_each (peer, peers) {
        const char *id = json_text(peer, "id");
        if (!json_flag(peer, "enabled"))
            checkup_add(checkup, SEVERITY_WARNING, id, g_strdup_printf("enable_peer '%s'", id),
                        "Peer %s is disabled, and WALs pile up for it.", id);
    }
    return peers || error_forgive(error, ERROR_DENIED);
}

bool check_replication(const Checkup *checkup, GError **error)
{
    json_auto_t *servers = fetch_servers(checkup, error);
    json_auto_t *lags = json_object();
    json_each (server, servers) {
        json_each (source, json_object_get(server, "replication")) {
            const char *peer = json_text(source, "peer");
            json_object_set_new(lags, peer, json_integer(MAX(json_int(lags, peer), json_int(source, "lag_ms") / 1000)));
        }
    }
    const char *peer;
    json_t *lag;
    json_object_foreach (lags, peer, lag) {
        if (json_integer_value(lag) >= json_int_or(checkup->args, "max_lag", DEFAULT_MAX_LAG))
            checkup_add(checkup, SEVERITY_WARNING, peer,
                        g_strdup_printf("replication_lag '%s', and check on that cluster", peer),
                        "Replication to peer %s is %" G_GINT64_FORMAT " s behind.", peer,
                        (gint64)json_integer_value(lag));
    }
    return servers && check_peers_enabled(checkup, error);
}
