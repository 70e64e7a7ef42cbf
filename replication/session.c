#include "replication/session.h"

#include "base/text.h"
#include "hbase/cluster_key.h"
#include "net/known_hosts.h"
#include "replication/location.h"

static Cluster *open_cluster(Session *session, json_t *settings)
{
    Cluster *cluster = g_hash_table_lookup(session->clusters, json_text(settings, "name"));
    if (!cluster) {
        cluster = cluster_new(session->config, settings);
        cluster_set_plan(cluster, session->plan);
        g_hash_table_insert(session->clusters, g_strdup(cluster_name(cluster)), cluster);
    }
    return cluster;
}

/* Settings that say where HBase is make another cluster of it, which must not pass under the old name. The others tune
 * the Java client. */
static bool override_site(json_t *settings, json_t *overrides, GError **error)
{
    g_autoptr(Site) site = site_load(json_text(settings, "conf"), error);
    if (!site)
        return false;
    g_autofree char *before = cluster_key_of_site(site);
    const char *key;
    json_t *value;
    json_object_foreach (overrides, key, value) {
        if (g_regex_match_simple("^(hbase\\.(masters|master\\.hostname|rootdir)|fs\\.default.*)$", key, G_REGEX_RAW, 0))
            return fail(error, ERROR_USAGE, "hbsh cannot apply -D%s. Put that setting in the site files.", key);
        site_set(site, key, json_string_value(value));
    }
    g_autofree char *after = cluster_key_of_site(site);
    bool is_moved = !text_equal(before, after);
    if (json_text(settings, "rest") && (is_moved || json_text(overrides, "hbase.zookeeper.quorum")))
        return fail(error, ERROR_USAGE, "-D cannot move cluster %s, which is reached through REST.",
                    json_text(settings, "name"));
    if (is_moved) {
        json_object_set_new(settings, "name", json_valid_string(after));
        json_object_set_new(settings, "cluster_key", json_valid_string(after));
        /* The site files' masters and root are the other cluster's. */
        json_object_del(settings, "conf");
        json_object_del(settings, "root");
    }
    return true;
}

static char *ask_in_person(void *console, const char *question)
{
    return ((Console *)console)->ask_in_person(console, question);
}

Session *session_new(const SessionOptions *options, Console *console, GError **error)
{
    g_autoptr(Session) session = g_new(Session, 1);
    *session = (Session){
        .config = config_load(options->config_file, error),
        .console = console,
        .assume_yes = options->assume_yes,
        .plan = options->dry_run ? json_array() : NULL,
        .clusters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)cluster_free),
        .locations = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)location_free),
    };
    json_auto_t *settings = session->config ? config_resolve_cluster(session->config, options->cluster, error) : NULL;
    if (!settings || (options->site && !override_site(settings, options->site, error)))
        return NULL;
    known_hosts_ask_with(session->config, ask_in_person, console);
    session->cluster = open_cluster(session, settings);
    return g_steal_pointer(&session);
}

void session_free(Session *session)
{
    g_hash_table_unref(session->locations);
    g_hash_table_unref(session->clusters);
    json_decref(session->plan);
    g_clear_pointer(&session->config, config_free);
    g_free(session);
}

Cluster *session_cluster(const Session *session)
{
    return session->cluster;
}

Cluster *session_find_cluster(Session *session, const char *name, GError **error)
{
    Cluster *known = name ? g_hash_table_lookup(session->clusters, name) : NULL;
    json_auto_t *settings = known ? NULL : config_resolve_cluster(session->config, name, error);
    return settings ? open_cluster(session, settings) : known;
}

bool session_use(Session *session, const char *name, GError **error)
{
    Cluster *cluster = session_find_cluster(session, name, error);
    session->cluster = cluster ? cluster : session->cluster;
    return cluster;
}

void session_notice(const Session *session, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    session->console->notice(session->console, text);
}

void session_plan(const Session *session, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    json_array_append_new(session->plan, json_pack("{so}", "step", json_valid_string(text)));
}

static bool is_protected(const Cluster *cluster)
{
    return cluster && json_flag(cluster_settings(cluster), "protected");
}

bool session_confirm(const Session *session, const Cluster *cluster, const char *consequence, GError **error)
{
    if (session->assume_yes || session->plan)
        return true;
    g_autofree char *question =
        is_protected(cluster) ? g_strdup_printf("%s\nCluster %s is protected. Type its name to go on: ", consequence,
                                                cluster_name(cluster))
                              : g_strdup_printf("%s\nGo on? [y/N] ", consequence);
    g_autofree char *answer = session->console->ask_in_person(session->console, question);
    if (!answer)
        return fail(error, ERROR_USAGE, "%s There is no terminal to ask at: pass --yes.", consequence);
    g_strstrip(answer);
    bool agreed = is_protected(cluster)
                      ? text_equal(answer, cluster_name(cluster))
                      : g_ascii_strcasecmp(answer, "y") == 0 || g_ascii_strcasecmp(answer, "yes") == 0;
    return agreed || fail(error, ERROR_INTERRUPTED, "Not confirmed, so nothing was changed.");
}

bool session_confirm_if_protected(const Session *session, const Cluster *cluster, const char *consequence,
                                  GError **error)
{
    return !is_protected(cluster) || session_confirm(session, cluster, consequence, error);
}
