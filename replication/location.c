#include "replication/location.h"

#include "base/text.h"
#include "hbase/hfile_search.h"

void location_free(Location *location)
{
    g_clear_pointer(&location->working, file_store_close);
    g_clear_pointer(&location->files, file_store_close);
    g_free(location->name);
    g_free(location);
}

static Location *keep(Session *session, const char *key, Location *location)
{
    g_hash_table_insert(session->locations, g_strdup(key), location);
    return location;
}

static Location *of_url(Session *session, const char *url, GError **error)
{
    FileStoreOptions options = {session->config, cluster_settings(session->cluster)};
    g_autoptr(FileStore) files = file_store_open(url, &options, error);
    if (!files)
        return NULL;
    /* HDFS is reached through the current cluster's gateway. */
    const char *gateway = strstr(file_store_url(files), "hdfs://") ? json_text(options.cluster, "ssh") : NULL;
    g_autofree char *key = g_strjoin("\n", file_store_url(files), gateway, NULL);
    Location *known = g_hash_table_lookup(session->locations, key);
    if (known)
        return known;
    Location *location = g_new(Location, 1);
    *location = (Location){.name = g_strdup(file_store_url(files))};
    location->files = g_steal_pointer(&files);
    return keep(session, key, location);
}

static size_t origin_length(const char *url)
{
    const char *server = strstr(url, "://");
    return server ? (size_t)(server + 3 - url) + strcspn(server + 3, "/") : 0;
}

/* Where it lies in the same HDFS as the root, it is reached in the same way. */
static char *working_url(const json_t *identity, const char *root)
{
    const char *working = json_text(identity, "working_directory");
    const char *usual_root = json_text(identity, "root");
    if (!working || !g_str_has_prefix(working, "hdfs:"))
        return NULL;
    size_t length = origin_length(working);
    if (usual_root && strncmp(working, usual_root, length + 1) == 0 && g_regex_match_simple("^\\w*hdfs:", root, 0, 0))
        return g_strdup_printf("%.*s%s", (int)origin_length(root), root, working + length);
    return g_strdup(working);
}

Location *location_of_cluster(Session *session, Cluster *cluster, GError **error)
{
    Location *known = g_hash_table_lookup(session->locations, cluster_name(cluster));
    if (known)
        return known;
    const json_t *identity = cluster_identity(cluster, error);
    if (!identity)
        return NULL;
    const json_t *settings = cluster_settings(cluster);
    const char *url = json_text(settings, "root") ? json_text(settings, "root") : json_text(identity, "root");
    /* A server's local directory is not this machine's. */
    bool remote = !json_text(settings, "root") && json_text(settings, "rest") && url && g_str_has_prefix(url, "file:");
    if (!url || remote)
        return fail_null(error, ERROR_USAGE, "The files of cluster %s cannot be found: set root in hbsh.conf.",
                         cluster_name(cluster));

    FileStoreOptions options = {session->config, settings, json_object_get(identity, "hdfs_site")};
    g_autoptr(Location) location = g_new(Location, 1);
    *location = (Location){g_strdup(cluster_name(cluster)), file_store_open(url, &options, error), cluster, true};
    bool is_root = false;
    if (!location->files || !file_exists(location->files, "hbase.id", &is_root, error))
        return NULL;
    if (!is_root)
        return fail_null(error, ERROR_USAGE, "%s is not the root of cluster %s: it has no hbase.id.", url,
                         location->name);
    g_autofree char *working = working_url(identity, url);
    if (working && !(location->working = file_store_open(working, &options, error)))
        return NULL;
    return keep(session, cluster_name(cluster), g_steal_pointer(&location));
}

Location *location_find(Session *session, const char *name, GError **error)
{
    if (name && file_is_location(name)) {
        Location *location = of_url(session, name, error);
        return location && file_exists(location->files, "hbase.id", &location->is_live, error) ? location : NULL;
    }
    Cluster *cluster = name ? session_find_cluster(session, name, error) : session->cluster;
    Location *location = cluster ? location_of_cluster(session, cluster, error) : NULL;
    if (!location && name && name[0] == '/' && error_is(*error, ERROR_USAGE))
        error_append(error, "For a plain directory, write file://%s.", name);
    return location;
}

Location *location_of_state(Session *session, const Cluster *cluster, const char *subdirectory, GError **error)
{
    const char *chosen = json_text(cluster_settings(cluster), "state");
    g_autofree char *usual = g_build_filename(g_get_user_state_dir(), "hbsh", NULL);
    g_autofree char *url = g_strconcat(chosen ? chosen : usual, "/", subdirectory, NULL);
    Location *state = of_url(session, url, error);
    if (state)
        state->is_state = true;
    return state;
}

/* Makes a file to see whose it is, and whether it can be given away. Clears what needs no changing. */
static bool probe_ownership(const Location *location, FileAttributes *wanted, bool required, GError **error)
{
    FileStore *files = location->files;
    g_autofree char *path = g_strdup_printf(OWN_DIRECTORY "-probe-%08x", g_random_int());
    FileInfo made;
    if (!file_save(files, path, (Bytes){}, error) || !file_stat(files, path, &made, error))
        return false;
    wanted->owner = text_equal(wanted->owner, made.owner) ? NULL : wanted->owner;
    wanted->group = text_equal(wanted->group, made.group) ? NULL : wanted->group;
    FileAttributes change = {wanted->owner, wanted->group};
    if ((change.owner || change.group) && !file_set_attributes(files, path, &change, error)) {
        if (!required && error_forgive(error, ERROR_DENIED))
            wanted->owner = wanted->group = NULL;
        else
            g_prefix_error(error, "Files in %s must belong to %s:%s. ", location->name,
                           change.owner ? change.owner : made.owner, change.group ? change.group : made.group);
    }
    g_autoptr(GError) ignored = NULL;
    file_remove(files, path, &ignored);
    return !*error;
}

bool location_adopt(Location *location, const FileAttributes *chosen, unsigned new_mode, GError **error)
{
    FileStore *files = location->files;
    FileInfo root;
    file_store_set_defaults(files, &(FileAttributes){.mode = (new_mode & 0755) | 0700});
    if (!file_stat(files, "", &root, error) &&
        !(error_forgive(error, ERROR_NOT_FOUND) && file_make_directories(files, "", error) &&
          file_stat(files, "", &root, error)))
        return false;
    if (!root.is_directory)
        return fail(error, ERROR_USAGE, "%s is not a directory.", location->name);

    /* A directory needs search permission wherever it may be read. */
    unsigned mode = chosen->mode ? chosen->mode | (chosen->mode & 0444) >> 2 : root.mode & ~2U;
    FileAttributes wanted = {chosen->owner ? chosen->owner : root.owner, chosen->group ? chosen->group : root.group,
                             mode | 0700};
    if (!probe_ownership(location, &wanted, location->is_live || chosen->owner || chosen->group, error))
        return false;
    file_store_set_defaults(files, &wanted);
    if (location->working)
        file_store_set_defaults(location->working, &wanted);
    return true;
}

/* A root has many URLs: by each NameNode and each protocol. A copy of a root has its hbase.id, but a newer one. */
static bool has_same_id(FileStore *a, FileStore *b)
{
    enum { MAX_ID_SIZE = 4096 };
    g_autoptr(GError) ignored = NULL;
    FileInfo first;
    FileInfo second;
    if (!file_stat(a, "hbase.id", &first, &ignored) || !file_stat(b, "hbase.id", &second, &ignored) ||
        first.modified_ms != second.modified_ms)
        return false;
    g_autoptr(GByteArray) one = file_load(a, "hbase.id", MAX_ID_SIZE, &ignored);
    g_autoptr(GByteArray) other = one ? file_load(b, "hbase.id", MAX_ID_SIZE, &ignored) : NULL;
    return !other || bytes_compare(bytes_of_array(one), bytes_of_array(other)) == 0;
}

static bool has_root(const Session *session, const json_t *settings, const Location *location)
{
    g_autoptr(GError) ignored = NULL;
    HBase *hbase = hbase_new(session->config, settings, &ignored);
    g_autofree char *root = hbase ? hbase_root_url(hbase) : g_strdup(json_text(settings, "root"));
    g_clear_pointer(&hbase, hbase_free);
    g_autoptr(FileStore) files =
        root ? file_store_open(root, &(FileStoreOptions){session->config, settings}, &ignored) : NULL;
    /* Settings that cannot be used leave the URL protected. */
    if (root && !files) {
        g_clear_error(&ignored);
        files = file_store_open(root, &(FileStoreOptions){session->config}, &ignored);
    }
    bool is_given_by_url = !location->cluster || json_text(cluster_settings(location->cluster), "root");
    return files && (text_equal(file_store_url(files), file_store_url(location->files)) ||
                     (location->is_live && is_given_by_url && has_same_id(location->files, files)));
}

bool location_check_unprotected(const Session *session, const Location *location, GError **error)
{
    const char *name;
    json_t *settings;
    json_object_foreach (config_sections(session->config, "cluster"), name, settings) {
        if (json_flag(settings, "protected") &&
            (text_equal(name, location->name) || has_root(session, settings, location)))
            return fail(error, ERROR_USAGE,
                        "Cluster %s is protected, so nothing is copied to it or deleted from its files.", name);
    }
    return true;
}

char *location_find_hfile(const Location *location, const char *key, FileInfo *info, GError **error)
{
    if (location->is_live)
        return hfile_find(location->files, key, info, error);
    g_autofree char *path = g_build_filename(ARCHIVE_DIRECTORY, key, NULL);
    return file_stat(location->files, path, info, error) ? g_steal_pointer(&path) : NULL;
}
