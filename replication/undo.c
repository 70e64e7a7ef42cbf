#include "replication/undo.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "replication/clone.h"
#include "replication/regions.h"
#include "replication/restore/by_master.h"
#include "replication/restore/pause.h"
#include "replication/restore/swap.h"
#include "replication/shards/yarn.h"
#include "replication/snapshot.h"
#include "replication/staging.h"

json_t *undo_refer_to(Cluster *cluster)
{
    g_autoptr(GError) ignored = NULL;
    return json_pack("{ss ss*}", "cluster", cluster_name(cluster), "cluster_id",
                     json_text(cluster_identity(cluster, &ignored), "id"));
}

static json_t *on_cluster(Cluster *cluster, json_t *action)
{
    json_object_update_new(action, undo_refer_to(cluster));
    return action;
}

json_t *undo_switch_on(Cluster *cluster, const char *name)
{
    return on_cluster(cluster, json_pack("{ss ss}", "action", "switch_on", "name", name));
}

json_t *undo_enable_table(Cluster *cluster, const char *table)
{
    return on_cluster(cluster, json_pack("{ss ss}", "action", "enable_table", "table", table));
}

json_t *undo_roll_back(Cluster *cluster, const char *table, const char *failsafe)
{
    return on_cluster(cluster, json_pack("{ss ss ss}", "action", "roll_back", "table", table, "name", failsafe));
}

json_t *undo_settle_swap(Cluster *cluster, const char *table)
{
    return on_cluster(cluster, json_pack("{ss ss}", "action", "settle_swap", "table", table));
}

json_t *undo_delete_snapshot(Cluster *cluster, const char *snapshot)
{
    return on_cluster(cluster, json_pack("{ss ss}", "action", "delete_snapshot", "name", snapshot));
}

json_t *undo_allow_writes(Cluster *cluster, const char *table)
{
    return on_cluster(cluster, json_pack("{ss ss}", "action", "allow_writes", "table", table));
}

json_t *undo_drop_clone(Cluster *cluster, const char *clone)
{
    return on_cluster(cluster, json_pack("{ss ss}", "action", "drop_clone", "table", clone));
}

json_t *undo_remove_staging(const char *table)
{
    return json_pack("{ss ss}", "action", "remove_staging", "table", table);
}

json_t *undo_remove_working_copy(const char *job)
{
    return json_pack("{ss ss}", "action", "remove_working_copy", "name", job);
}

json_t *undo_put_back_snapshot(const char *table, const char *snapshot)
{
    return json_pack("{ss ss ss}", "action", "put_back_snapshot", "table", table, "name", snapshot);
}

json_t *undo_stop_shards(const Cluster *cluster, const char *table, const char *run)
{
    return json_pack("{ss ss ss ss}", "action", "stop_shards", "table", table, "name", run, "cluster",
                     cluster_name(cluster));
}

Cluster *undo_find_cluster(Session *session, const json_t *reference, GError **error)
{
    const char *name = json_text(reference, "cluster");
    const char *id = json_text(reference, "cluster_id");
    Cluster *named = name ? session_find_cluster(session, name, error) : NULL;
    const json_t *identity = named ? cluster_identity(named, error) : NULL;
    if (identity && (!id || text_equal(json_text(identity, "id"), id)))
        return named;
    g_autoptr(GError) ignored = NULL;
    if (id && text_equal(json_text(cluster_identity(session->cluster, &ignored), "id"), id)) {
        g_clear_error(error);
        return session->cluster;
    }
    if (!*error || error_is(*error, ERROR_USAGE))
        error_set(error, ERROR_USAGE,
                  "The job ran on the cluster that it knew as %s, with id %s. Choose that one with -C.", name, id);
    return NULL;
}

typedef struct {
    Session *session;
    const Location *home;
    Cluster *cluster;
    const char *table, *name;
    const json_t *action;
    bool stale;
} Undo;

static bool switch_on(const Undo *undo, GError **error)
{
    return admin_do(undo->cluster, ADMIN_SET_SWITCH, json_pack("{ss sb}", "switch", undo->name, "on", true), error);
}

/* A dead process's last request may still be on its way. */
static bool let_request_arrive(const Undo *undo, GError **error)
{
    return !undo->stale || interrupt_sleep(G_TIME_SPAN_SECOND / 2, error);
}

static bool enable_table(const Undo *undo, GError **error)
{
    return let_request_arrive(undo, error) && pause_open(&(Pause){undo->cluster, undo->table}, error);
}

static bool allow_writes(const Undo *undo, GError **error)
{
    return let_request_arrive(undo, error) &&
           (table_allow_writes(undo->cluster, undo->table, true, error) || error_forgive(error, ERROR_NOT_FOUND));
}

static bool drop_clone(const Undo *undo, GError **error)
{
    return let_request_arrive(undo, error) && clone_remove(undo->cluster, undo->table, error);
}

static bool settle_swap(const Undo *undo, GError **error)
{
    return swap_settle(undo->session, undo->home, undo->cluster, undo->table, error);
}

/* A table that serves, after its job has died, holds the whole of the old data or the new. It is left to serve. */
static bool roll_back(const Undo *undo, GError **error)
{
    const char *state = table_await_settled(undo->cluster, undo->table, cluster_patience(undo->cluster), error);
    if (!state || (undo->stale && !text_equal(state, "DISABLED")))
        return state != NULL;
    return master_roll_back(undo->session, undo->home, undo->cluster, undo->table, undo->name,
                            undo->stale || json_flag(undo->action, "served"), error);
}

static bool delete_snapshot(const Undo *undo, GError **error)
{
    return admin_do(undo->cluster, ADMIN_DELETE_SNAPSHOT, json_pack("{ss}", "name", undo->name), error) ||
           error_forgive(error, ERROR_NOT_FOUND);
}

static bool remove_staging(const Undo *undo, GError **error)
{
    return staging_remove(undo->home, undo->table, error);
}

static bool remove_working_copy(const Undo *undo, GError **error)
{
    g_autofree char *path = NULL;
    FileStore *files = staging_working_copy(undo->home, undo->name, &path);
    return file_remove(files, path, error);
}

static bool put_back_snapshot(const Undo *undo, GError **error)
{
    return staging_put_back(undo->home, undo->table, undo->name, error);
}

static bool stop_shards(const Undo *undo, GError **error)
{
    return yarn_stop(undo->session, undo->home, undo->table, undo->name, json_text(undo->action, "cluster"), error);
}

bool undo_run(Session *session, const Location *home, const json_t *action, bool stale, GError **error)
{
    static const struct {
        const char *name;
        bool has_cluster, has_table, has_name;
        bool (*run)(const Undo *undo, GError **error);
    } actions[] = {
        {"switch_on", true, false, true, switch_on},
        {"enable_table", true, true, false, enable_table},
        {"allow_writes", true, true, false, allow_writes},
        {"roll_back", true, true, true, roll_back},
        {"settle_swap", true, true, false, settle_swap},
        {"delete_snapshot", true, false, true, delete_snapshot},
        {"drop_clone", true, true, false, drop_clone},
        {"remove_staging", false, true, false, remove_staging},
        {"remove_working_copy", false, false, true, remove_working_copy},
        {"put_back_snapshot", false, true, true, put_back_snapshot},
        {"stop_shards", false, true, true, stop_shards},
    };
    Undo undo = {session, home, NULL, json_text(action, "table"), json_text(action, "name"), action, stale};
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        /* The names become paths, and anyone who can write the root can write a journal. */
        if (!text_equal(actions[i].name, json_text(action, "action")) ||
            (actions[i].has_table && !(undo.table && name_check_table(undo.table, error))) ||
            (actions[i].has_name && !(undo.name && name_check_snapshot(undo.name, error))))
            continue;
        undo.cluster = actions[i].has_cluster ? undo_find_cluster(session, action, error) : NULL;
        return !*error && actions[i].run(&undo, error);
    }
    return fail(error, ERROR_CORRUPT, "The journal holds a step that cannot be understood.");
}
