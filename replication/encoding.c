#include "replication/encoding.h"

#include "base/text.h"
#include "hbase/schema.h"
#include "replication/restore/inspect.h"

bool encoding_allow_dropped(Cluster *cluster, const char *table, GError **error)
{
    if (cluster_is_before(cluster, "2.0", error) || *error)
        return !*error;
    return fail(error, ERROR_FAILED,
                "HBase 2 cannot read the " DROPPED_ENCODING " encoding that %s would have. At the source, run "
                "rebuild_table with another " ENCODING_SETTING ", and take a new snapshot.",
                table);
}

static gboolean has_dropped_encoding(void *, void *info, void *)
{
    return text_equal(((const HFileInfo *)info)->encoding, DROPPED_ENCODING);
}

bool encoding_check_snapshot(const Session *session, const Location *from, const Location *to, const Manifest *manifest,
                             GError **error)
{
    if (!to->cluster)
        return true;
    json_auto_t *schema = schema_to_json(manifest->data->table_schema);
    bool found = schema_find_family_with(schema, ENCODING_SETTING, DROPPED_ENCODING) != NULL;
    if (!found && from->cluster && cluster_is_before(from->cluster, "2.0", error)) {
        g_autoptr(Manifest) own = manifest_copy(manifest);
        g_autoptr(GHashTable) infos = inspect_new_infos();
        found = inspect_manifest(session, from, own, infos, INSPECT_WHAT_IS_THERE, error) &&
                g_hash_table_find(infos, has_dropped_encoding, NULL);
    }
    return found ? encoding_allow_dropped(to->cluster, manifest->description->table, error) : !*error;
}
