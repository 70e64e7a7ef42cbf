#include "replication/locality/locality.h"

#include "base/text.h"
#include "replication/compaction/rewrite.h"
#include "replication/locality/blocks.h"
#include "replication/regions.h"

enum { MOVES_AT_ONCE = 16, MOVE_ROUNDS = 3 };

typedef struct {
    Cluster *cluster;
    const Location *root;
    const char *table;
    Spread spread;
    json_t *regions;
    Blocks *blocks; /* with a Placement for each of those */
} Survey;

static void survey_clear(Survey *survey)
{
    g_clear_pointer(&survey->regions, json_decref);
    g_clear_pointer(&survey->blocks, blocks_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

static bool look(Survey *survey, GError **error)
{
    survey_clear(survey);
    json_auto_t *files = regions_list_files(survey->cluster, survey->table, error);
    survey->regions = files ? regions_list(survey->cluster, survey->table, error) : NULL;
    survey->blocks = survey->regions ? blocks_new(survey->cluster, survey->table, error) : NULL;
    json_each (region, survey->blocks ? survey->regions : NULL) {
        blocks_add_region(survey->blocks, json_text(region, "server"));
        json_each (file, json_object_get(files, json_text(region, "encoded"))) {
            g_autofree char *key =
                region_file_key(survey->table, json_text(region, "encoded"), json_string_value(file));
            if (key)
                blocks_add_file(survey->blocks, key);
        }
    }
    return survey->blocks &&
           blocks_place(survey->blocks, survey->root ? survey->root->files : NULL, survey->spread, error);
}

/* Maps encoded names to servers. A replica makes way for its primary, so that they stay apart. */
static json_t *plan_moves(const Survey *survey)
{
    json_t *moves = json_object();
    json_each (region, survey->regions) {
        const Placement *placement = blocks_region(survey->blocks, region_index);
        if (placement->chosen == placement->current)
            continue;
        const char *server = blocks_server(survey->blocks, placement->chosen);
        json_object_set_new(moves, json_text(region, "encoded"), json_string(server));
        const json_t *replica = json_find(json_object_get(region, "replicas"), "server", server);
        if (replica && placement->current != NO_SERVER)
            json_object_set(moves, json_text(replica, "encoded"), json_object_get(region, "server"));
    }
    return moves;
}

/* A region that the master is already working on is refused, and the others go on. */
static bool make_moves(Cluster *cluster, json_t *moves, GError **error)
{
    for (void *next = json_object_iter(moves); next && !error_is(*error, ERROR_INTERRUPTED);) {
        json_t *batch = json_object();
        for (; next && json_object_size(batch) < MOVES_AT_ONCE; next = json_object_iter_next(moves, next))
            json_object_set(batch, json_object_iter_key(next), json_object_iter_value(next));
        g_autoptr(GError) problem = NULL;
        json_t *input = json_pack("{so sI}", "moves", batch, "timeout", (json_int_t)cluster_patience(cluster));
        if (!admin_do(cluster, ADMIN_MOVE_REGIONS, input, &problem))
            error_set(error, (ErrorKind)problem->code, "%s", problem->message);
    }
    return !*error;
}

/* Leaves the survey up to date. */
static bool move_regions(Survey *survey, json_int_t *moved, GError **error)
{
    for (int round = 1; look(survey, error); round++) {
        json_auto_t *moves = plan_moves(survey);
        if (json_object_size(moves) == 0)
            return true;
        g_autoptr(GError) problem = NULL;
        if (make_moves(survey->cluster, moves, &problem)) {
            *moved += (json_int_t)json_object_size(moves);
            return look(survey, error);
        }
        if (round == MOVE_ROUNDS || error_is(problem, ERROR_INTERRUPTED))
            return fail(error, (ErrorKind)problem->code, "Cannot move a region: %s", problem->message);
    }
    return false;
}

/* For one server, or for all. */
static json_t *summarise(const Survey *survey, const char *server)
{
    double local = 0;
    guint64 bytes = 0;
    json_int_t count = 0;
    json_each (region, survey->regions) {
        const Placement *placement = blocks_region(survey->blocks, region_index);
        if (server && !text_equal(json_text(region, "server"), server))
            continue;
        count++;
        bytes += placement->bytes;
        local += (double)placement->bytes * placement_locality(placement, placement->current);
    }
    return json_pack("{ss* sI sI sf}", "server", server, "regions", count, "bytes", (json_int_t)bytes, "locality",
                     bytes ? MIN(local / (double)bytes, 1) : 1.0);
}

/* The encoded names of the regions, up to a size, that will not be local where they are to be. */
static json_t *find_remote(const Survey *survey, bool after_moves, guint64 most_bytes)
{
    json_t *remote = json_array();
    json_each (region, survey->regions) {
        const Placement *placement = blocks_region(survey->blocks, region_index);
        if (placement->bytes <= most_bytes &&
            placement_locality(placement, after_moves ? placement->chosen : placement->current) < GOOD_LOCALITY)
            json_array_append(remote, json_object_get(region, "encoded"));
    }
    return remote;
}

static bool preview_fix(const Session *session, Survey *survey, GError **error)
{
    if (!look(survey, error))
        return false;
    json_auto_t *moves = plan_moves(survey);
    json_auto_t *remote = find_remote(survey, true, G_MAXUINT64);
    session_plan(session, "Move %zu regions of %s to their blocks.", json_object_size(moves), survey->table);
    session_plan(session, "Compact %zu regions that moving cannot mend.", json_array_size(remote));
    return true;
}

/* A server writes its own files on its own host. */
static bool fix(const Session *session, Survey *survey, guint64 most_bytes, json_t *result, GError **error)
{
    json_int_t moved = 0;
    if (!move_regions(survey, &moved, error))
        return false;
    json_auto_t *remote = find_remote(survey, false, most_bytes);
    json_object_update_new(result,
                           json_pack("{sI sI}", "moved", moved, "compacted", (json_int_t)json_array_size(remote)));
    if (json_array_size(remote) == 0)
        return true;
    session_notice(session, "Compacting %zu regions of %s that moving cannot mend.", json_array_size(remote),
                   survey->table);
    json_auto_t *found = compaction_find(survey->cluster, survey->table, remote, NULL, error);
    return found && compaction_run(survey->cluster, survey->table, found, error) && look(survey, error);
}

bool locality_settle(const Session *session, const Location *root, const char *table, guint64 most_to_compact,
                     json_t *result, GError **error)
{
    g_auto(Survey) survey = {root->cluster, root, table, SPREAD_LOOSELY};
    json_auto_t *counts = json_object();
    if (!fix(session, &survey, most_to_compact, counts, error))
        return false;
    json_auto_t *summary = summarise(&survey, NULL);
    json_object_del(summary, "bytes");
    return json_object_update(result, summary) == 0;
}

json_t *locality_run(Session *session, const json_t *args, GError **error)
{
    Cluster *cluster = session_cluster(session);
    g_auto(Survey)
        survey = {cluster, location_of_cluster(session, cluster, error), json_text(args, "table"), SPREAD_EXACTLY};
    if (survey.root && !file_store_can(survey.root->files, FILE_CAN_LOCATE))
        return fail_null(error, ERROR_FAILED, "The files in %s do not lie on hosts, so they have no locality.",
                         file_store_url(survey.root->files));
    json_auto_t *result = json_pack("{ss s[]}", "table", survey.table, "servers");
    if (!survey.root || !(!json_flag(args, "fix") ? look(&survey, error)
                          : session->plan         ? preview_fix(session, &survey, error)
                                                  : fix(session, &survey, G_MAXUINT64, result, error)))
        return NULL;
    json_object_update_new(result, summarise(&survey, NULL));
    json_t *servers = json_object_get(result, "servers");
    json_each (server, survey.blocks->servers)
        json_array_append_new(servers, summarise(&survey, json_string_value(server)));
    json_sort_by(servers, "server");
    return json_incref(result);
}

/* Locality is only a preference here, so the files need not be in reach. */
json_t *locality_balance_run(Session *session, const json_t *args, GError **error)
{
    Cluster *cluster = session_cluster(session);
    g_autoptr(GError) no_files = NULL;
    const Location *root = cluster_identity(cluster, error) ? location_of_cluster(session, cluster, &no_files) : NULL;
    g_auto(Survey) survey = {cluster, root && file_store_can(root->files, FILE_CAN_LOCATE) ? root : NULL,
                             json_text(args, "table"), SPREAD_CHEAPLY};
    json_int_t moved = 0;
    if (*error || !(session->plan ? look(&survey, error) : move_regions(&survey, &moved, error)))
        return NULL;
    json_auto_t *moves = session->plan ? plan_moves(&survey) : NULL;
    if (moves)
        session_plan(session, "Move %zu regions of %s.", json_object_size(moves), survey.table);
    return json_pack("{ss sI sI}", "table", survey.table, "regions", (json_int_t)json_array_size(survey.regions),
                     "moved", moved);
}
