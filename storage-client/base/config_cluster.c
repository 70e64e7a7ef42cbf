/* From a CLUSTER argument, or the lack of one, to that cluster's settings. */
#include "base/config.h"
#include "base/suggestion.h"
#include "base/text.h"

static const char *nonempty_variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static json_t *named_cluster(const char *name, const json_t *section)
{
    json_t *settings = json_deep_copy(section);
    json_object_set_new(settings, "name", json_string(name));
    return settings;
}

/* A cluster that is given by its directory or URL keeps the settings of its section, protection included. */
static json_t *cluster_at(const Config *config, const char *key, const char *value, GError **error)
{
    const char *name;
    json_t *section;
    json_object_foreach (config_sections(config, "cluster"), name, section) {
        if (text_equal(json_text(section, key), value))
            return named_cluster(name, section);
    }
    json_t *settings = json_pack("{ss ss}", "name", value, key, value);
    return settings ? settings : fail_null(error, ERROR_USAGE, "A cluster's directory or URL must be UTF-8.");
}

static json_t *cluster_in_directory(const Config *config, const char *directory, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(directory, NULL);
    return cluster_at(config, "conf", path, error);
}

static json_t *default_cluster(const Config *config, GError **error)
{
    const char *chosen = NULL;
    const char *name;
    json_t *section;
    json_object_foreach (config_sections(config, "cluster"), name, section) {
        if (chosen && json_flag(section, "default"))
            return fail_null(error, ERROR_USAGE, "%s: both %s and %s are the default.", config_path(config), chosen,
                             name);
        chosen = json_flag(section, "default") ? name : chosen;
    }
    if (chosen)
        return named_cluster(chosen, config_section(config, "cluster", chosen));
    if (nonempty_variable("HBASE_CONF_DIR"))
        return cluster_in_directory(config, g_getenv("HBASE_CONF_DIR"), error);
    if (nonempty_variable("HBASE_HOME")) {
        g_autofree char *directory = g_build_filename(g_getenv("HBASE_HOME"), "conf", NULL);
        return cluster_in_directory(config, directory, error);
    }
    if (g_file_test("/etc/hbase/conf", G_FILE_TEST_IS_DIR))
        return cluster_in_directory(config, "/etc/hbase/conf", error);
    return json_pack("{ss}", "name", "localhost");
}

json_t *config_resolve_cluster(const Config *config, const char *cluster, GError **error)
{
    cluster = cluster ? cluster : nonempty_variable("HBSH_CLUSTER");
    if (!cluster)
        return default_cluster(config, error);
    if (config_section(config, "cluster", cluster))
        return named_cluster(cluster, config_section(config, "cluster", cluster));
    const char *scheme = g_uri_peek_scheme(cluster);
    if (text_equal(scheme, "http") || text_equal(scheme, "https")) {
        if (strchr(cluster, '@'))
            return fail_null(error, ERROR_USAGE, "A cluster's URL takes no user or password. Set token_file.");
        return cluster_at(config, "rest", cluster, error);
    }
    if (text_equal(cluster, "localhost"))
        return json_pack("{ss}", "name", cluster);
    if (g_file_test(cluster, G_FILE_TEST_IS_DIR))
        return cluster_in_directory(config, cluster, error);

    error_set(error, ERROR_USAGE, "Unknown cluster '%s': it is not in %s, a directory or an http(s) URL.", cluster,
              config_path(config) ? config_path(config) : "a configuration file");
    Suggestion suggestion = {.word = cluster};
    const char *name;
    json_t *section;
    json_object_foreach (config_sections(config, "cluster"), name, section)
        suggestion_consider(&suggestion, name);
    suggestion_offer(&suggestion, error);
    return NULL;
}

int config_timeout(const json_t *cluster)
{
    return (int)json_int_or(cluster, "timeout", DEFAULT_TIMEOUT_SECONDS);
}

const char *config_hadoop_user(const json_t *cluster)
{
    const char *user = json_text(cluster, "user") ? json_text(cluster, "user") : nonempty_variable("HADOOP_USER_NAME");
    return user ? user : g_get_user_name();
}
