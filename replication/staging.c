#include "replication/staging.h"

static char *path_in(const char *table, const char *name)
{
    g_autofree char *table_path = layout_table_path(table);
    return g_build_filename(OWN_DIRECTORY, "staging", table_path, name, NULL);
}

char *staging_directory(const char *table)
{
    return path_in(table, NULL);
}

char *staging_file_name(const char *key)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, key, -1);
}

char *staging_draft_path(const char *table)
{
    return path_in(table, "draft");
}

char *staging_replaced_path(const char *table)
{
    return path_in(table, "replaced");
}

bool staging_remove(const Location *location, const char *table, GError **error)
{
    g_autofree char *path = staging_directory(table);
    return file_remove(location->files, path, error);
}

bool staging_put_back(const Location *location, const char *table, const char *snapshot, GError **error)
{
    g_autofree char *aside = staging_replaced_path(table);
    g_autofree char *published = layout_snapshot_path(snapshot);
    bool is_aside;
    if (!file_exists(location->files, aside, &is_aside, error))
        return false;
    return !is_aside || file_rename(location->files, aside, published, FILE_KEEP_EXISTING, error) ||
           error_forgive(error, ERROR_EXISTS);
}

/* The name is the job's, so it is never in the way of a snapshot that HBase or ExportSnapshot is making. */
FileStore *staging_working_copy(const Location *location, const char *job, char **path)
{
    *path = g_strdup_printf("%shbsh-%s", location->working ? "" : WORKING_DIRECTORY "/", job);
    return location->working ? location->working : location->files;
}
