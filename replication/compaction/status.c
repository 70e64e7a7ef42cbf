/* The compactions command. */
#include "base/text.h"
#include "replication/compaction/run.h"
#include "replication/journal.h"
#include "replication/lease.h"
#include "replication/policy_state.h"
#include "replication/regions.h"

static json_t *read_run(Session *session, GError **error)
{
    const Location *home = policy_home(session, session_cluster(session), error);
    json_auto_t *run = home ? journal_load(home->files, RUN_RECORD, error) : NULL;
    if (!run)
        return home && (error_forgive(error, ERROR_NOT_FOUND) || error_forgive(error, ERROR_CORRUPT)) ? json_null()
                                                                                                      : NULL;
    json_auto_t *alive = lease_list_holders(home->files, error);
    const char *if_open = json_has_string(alive, json_text(run, "id")) ? "running" : "died";
    json_object_set_new(run, "state", json_string(json_flag(run, "ended") ? "ended" : if_open));
    json_object_del(run, "ended");
    json_object_del(run, "format");
    return alive ? json_incref(run) : NULL;
}

/* A server counts cells only in the compactions that have begun. */
static json_t *describe(const char *server, const json_t *load, const json_t *run)
{
    const char *name = json_text(load, "name");
    g_autofree char *table = region_table_name(name);
    g_autofree char *region = region_encoded_name(name);
    gint64 total = json_int(load, "total_compacting_kvs");
    const char *state = total > 0 ? "running" : "queued";
    bool is_stuck = json_flag(json_find(json_object_get(run, "failures"), "region", region), "stuck");
    return json_pack("{ss ss ss ss ss sf}", "table", table, "region", region, "server", server, "kind",
                     json_int(load, "compaction_state") & COMPACTING_MAJOR ? "major" : "minor", "state",
                     is_stuck ? "stuck" : state, "progress",
                     total > 0 ? MIN((double)json_int(load, "current_compacted_kvs") / (double)total, 1) : 0);
}

json_t *compactions_run(Session *session, const json_t *, GError **error)
{
    json_auto_t *run = read_run(session, error);
    json_auto_t *loads = run ? regions_fetch_loads(session_cluster(session), NULL, error) : NULL;
    if (!loads)
        return NULL;
    json_t *compacting = json_array();
    const char *server;
    json_t *regions;
    json_object_foreach (loads, server, regions) {
        const char *name;
        json_t *load;
        json_object_foreach (regions, name, load) {
            if (json_int(load, "compaction_state"))
                json_array_append_new(compacting, describe(server, load, run));
        }
    }
    json_sort_by(compacting, "server");
    return json_pack("{sO so}", "run", run, "regions", compacting);
}
