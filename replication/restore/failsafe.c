#include "replication/restore/failsafe.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "hbase/capture.h"
#include "replication/regions.h"
#include "replication/restore/inspect.h"
#include "replication/snapshot.h"
#include "replication/staging.h"

enum { PLAN_SECONDS = 7 * FAILSAFE_SECONDS };

char *failsafe_work_path(const char *table, const char *name)
{
    g_autofree char *table_path = layout_table_path(table);
    return g_build_filename(OWN_DIRECTORY, "restores", table_path, name, NULL);
}

static Manifest *capture(const Restore *restore, const char *name, GError **error)
{
    json_auto_t *schema = admin_table_schema(restore->cluster, restore->table, error);
    json_auto_t *regions = schema ? regions_list(restore->cluster, restore->table, error) : NULL;
    g_autoptr(Manifest) manifest =
        regions ? capture_table(restore->root->files, restore->table, schema, regions, name, error) : NULL;
    g_autoptr(GHashTable) infos = restore->infos ? g_hash_table_ref(restore->infos) : inspect_new_infos();
    /* A damaged file may be the very reason for the restore. */
    return manifest && inspect_manifest(restore->session, restore->root, manifest, infos, INSPECT_WHAT_IS_THERE, error)
               ? g_steal_pointer(&manifest)
               : NULL;
}

bool failsafe_prepare(const Restore *restore, GError **error)
{
    g_autoptr(GError) unflushed = NULL;
    if (text_equal(restore->state, "ENABLED"))
        admin_do(restore->cluster, ADMIN_FLUSH, json_pack("{ss}", "table", restore->table), &unflushed);
    g_autofree char *path = NULL;
    FileStore *working = staging_working_copy(restore->root, job_id(restore->job), &path);
    g_autoptr(Manifest) manifest = capture(restore, job_id(restore->job), error);
    return manifest && job_step(restore->job, "prepare", undo_remove_working_copy(job_id(restore->job)), error) &&
           manifest_write(working, path, manifest, error);
}

static bool publish(const Restore *restore, Manifest *manifest, gint64 seconds, GError **error)
{
    Pb__SnapshotDescription *description = manifest->description;
    description->has_creation_time = description->has_ttl = true;
    description->creation_time = g_get_real_time() / 1000;
    description->ttl = seconds;
    FileStore *files = restore->root->files;
    g_autofree char *draft = failsafe_work_path(restore->table, "draft");
    g_autofree char *published = layout_snapshot_path(description->name);
    g_auto(Shield) shield = shield_raise();
    return manifest_write(files, draft, manifest, error) &&
           file_rename(files, draft, published, FILE_KEEP_EXISTING, error);
}

bool failsafe_take(const Restore *restore, const char *name, GError **error)
{
    g_autoptr(Manifest) manifest = capture(restore, name, error);
    if (manifest && publish(restore, manifest, FAILSAFE_SECONDS, error))
        return true;
    g_prefix_error(error, "Cannot take the failsafe of %s: ", restore->table);
    return false;
}

bool failsafe_publish_plan(const Restore *restore, Manifest *manifest, GError **error)
{
    g_autofree char *name = snapshot_new_name("plan", restore->table);
    manifest_set_name(manifest, name);
    if (restore->job)
        job_add_leftover(restore->job, undo_delete_snapshot(restore->cluster, name));
    return (!restore->job || job_step(restore->job, "plan", NULL, error)) &&
           publish(restore, manifest, PLAN_SECONDS, error);
}
