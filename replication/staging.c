#include "replication/staging.h"

#include "replication/directories.h"
#include "replication/journal.h"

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

char *staging_runs_path(const char *table)
{
    return path_in(table, "runs");
}

char *staging_claim_path(const char *table, guint32 manifest_crc)
{
    g_autofree char *name = g_strdup_printf("claim-%08x", manifest_crc);
    return path_in(table, name);
}

/* On a flat store, a staged file is a note, and each directory holds a manifest whose files may be in the archive. */
static bool let_go(FileStore *files, const char *table, const FileEntry *entry, GError **error)
{
    g_autofree char *path = path_in(table, entry->name);
    if (!entry->info.is_directory)
        return file_abandon(files, path, error);
    g_autofree char *id = journal_new_id();
    g_autofree char *trashed = g_build_filename(TRASH_DIRECTORY, id, NULL);
    bool stands;
    return directory_stands(files, path, &stands, error) && (!stands || directory_move(files, path, trashed, error));
}

bool staging_remove(const Location *location, const char *table, GError **error)
{
    FileStore *files = location->files;
    g_autofree char *path = staging_directory(table);
    g_autoptr(GPtrArray) entries =
        file_store_can(files, FILE_IS_FLAT) ? file_list(files, path, error) : g_ptr_array_new();
    for (guint i = 0; entries && i < entries->len; i++) {
        if (!let_go(files, table, entries->pdata[i], error))
            return false;
    }
    return entries && file_remove(files, path, error);
}

bool staging_put_back(const Location *location, const char *table, const char *snapshot, GError **error)
{
    g_autofree char *aside = staging_replaced_path(table);
    g_autofree char *published = layout_snapshot_path(snapshot);
    bool is_aside;
    if (!directory_stands(location->files, aside, &is_aside, error))
        return false;
    return !is_aside || directory_move(location->files, aside, published, error) || error_forgive(error, ERROR_EXISTS);
}

/* The name is the job's, so it is never in the way of a snapshot that HBase or ExportSnapshot is making. */
FileStore *staging_working_copy(const Location *location, const char *job, char **path)
{
    *path = g_strdup_printf("%shbsh-%s", location->working ? "" : WORKING_DIRECTORY "/", job);
    return location->working ? location->working : location->files;
}
