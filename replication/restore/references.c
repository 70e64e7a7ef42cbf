#include "replication/restore/references.h"

#include "base/interrupt.h"
#include "replication/compaction/rewrite.h"
#include "replication/snapshot.h"

void references_compact(Session *session, Cluster *cluster, const char *table)
{
    g_autoptr(GError) problem = NULL;
    json_auto_t *found = compaction_find(cluster, table, NULL, compaction_is_linked_reference, &problem);
    if (json_object_size(found) > 0)
        session_notice(session, "Compacting %zu regions of %s that come from a fresh split or merge.",
                       json_object_size(found), table);
    if (!found || !compaction_run(cluster, table, found, &problem))
        session_notice(
            session,
            "Until it is compacted, table %s may need its snapshot for regions that had just split or merged. %s",
            table, problem->message);
}

bool references_outlast(Session *session, Cluster *cluster, const char *table, const char *snapshot, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    json_auto_t *description = admin_find_snapshot(cluster, snapshot, error);
    if (!json_object_get(description, "expires"))
        return description != NULL;
    g_autoptr(GError) unknown = NULL;
    json_auto_t *dependents =
        admin_call_new(cluster, ADMIN_SNAPSHOT_DEPENDENTS, json_pack("{ss}", "name", snapshot), &unknown);
    if (dependents && !json_has_string(json_object_get(dependents, "tables"), table))
        return true;
    /* A TTL of 0 would mean the server's default. This one is too long to count as an expiry. */
    g_autofree char *name = snapshot_new_name("keep", table);
    json_auto_t *options = json_pack("{sI}", "ttl", (json_int_t)(G_MAXINT64 / 1000));
    json_auto_t *kept = snapshot_take(session, NULL, cluster, table, name, options, error);
    if (kept)
        session_notice(session,
                       "Snapshot %s expires, so %s keeps the files that %s needs. Delete it after a major_compact.",
                       snapshot, name, table);
    return kept != NULL;
}
