/* rebuild_table. The files are rewritten in a clone, so that the table itself changes only once the rows match. */
#include "base/text.h"
#include "commands/compare/compare.h"
#include "commands/restoring/restoring.h"
#include "hbase/schema.h"
#include "replication/clone.h"
#include "replication/compaction/rewrite.h"
#include "replication/encoding.h"
#include "replication/regions.h"
#include "replication/restore/restore.h"
#include "replication/snapshot.h"

typedef struct {
    Session *session;
    Cluster *cluster;
    const json_t *args;
    const char *table;
    json_t *schema; /* as it is to be */
    Job *job;
} Rebuild;

/* Without FAMILIES, it goes to those that have PREFIX_TREE; if none has, to all. */
static bool change_encodings(const json_t *args, json_t *schema, GError **error)
{
    const json_t *families = json_object_get(schema, "families");
    const json_t *named = json_object_get(args, "families");
    json_each (name, named) {
        if (!json_find(families, "name", json_string_value(name)))
            return fail(error, ERROR_USAGE, "Table %s has no column family '%s'.", json_text(args, "table"),
                        json_string_value(name));
    }
    bool any_dropped = schema_find_family_with(schema, ENCODING_SETTING, DROPPED_ENCODING) != NULL;
    g_autofree char *encoding = g_ascii_strup(json_text(args, "data_block_encoding"), -1);
    json_each (family, families) {
        bool is_dropped = schema_setting_is(family, ENCODING_SETTING, DROPPED_ENCODING);
        if (named ? json_has_string(named, json_text(family, "name")) : is_dropped || !any_dropped)
            json_object_set_new(json_object_get(family, "attributes"), ENCODING_SETTING, json_string(encoding));
        else if (is_dropped)
            return fail(error, ERROR_USAGE, "Family %s would keep " DROPPED_ENCODING ". Add it to FAMILIES.",
                        json_text(family, "name"));
    }
    return true;
}

/* The table's schema as it is to be, if the table can be rebuilt with it. */
static json_t *choose_schema(const Rebuild *rebuild, GError **error)
{
    json_auto_t *schema = admin_table_schema(rebuild->cluster, rebuild->table, error);
    if (schema_find_family_with(schema, "IS_MOB", "true"))
        return fail_null(error, ERROR_FAILED, "A compaction would not rewrite the MOB files of %s.", rebuild->table);
    bool is_sound = schema && change_encodings(rebuild->args, schema, error) &&
                    admin_do(rebuild->cluster, ADMIN_CHECK_SCHEMA,
                             json_pack("{ss sO}", "table", rebuild->table, "schema", schema), error);
    return is_sound ? json_incref(schema) : NULL;
}

static bool set_schema(const Rebuild *rebuild, const char *table, const json_t *schema, GError **error)
{
    return admin_do(rebuild->cluster, ADMIN_MODIFY_TABLE, json_pack("{ss sO}", "table", table, "schema", schema),
                    error);
}

static char *take_snapshot(const Rebuild *rebuild, const char *table, GError **error)
{
    g_autofree char *name = snapshot_new_name("source", table);
    job_add_leftover(rebuild->job, undo_delete_snapshot(rebuild->cluster, name));
    json_auto_t *taken = job_step(rebuild->job, "snapshot", NULL, error)
                             ? snapshot_take(rebuild->session, rebuild->job, rebuild->cluster, table, name, NULL, error)
                             : NULL;
    return taken ? g_steal_pointer(&name) : NULL;
}

/* The clone must compact, whatever the table does, and must not split, which would leave references to its files. */
static bool rewrite_clone(const Rebuild *rebuild, const char *clone, GError **error)
{
    json_auto_t *working = json_deep_copy(rebuild->schema);
    json_object_update_new(json_object_get(working, "attributes"),
                           json_pack("{ss ss ss}", "READONLY", "false", "COMPACTION_ENABLED", "true", "SPLIT_POLICY",
                                     "org.apache.hadoop.hbase.regionserver.DisabledRegionSplitPolicy"));
    json_auto_t *files = set_schema(rebuild, clone, working, error) && job_step(rebuild->job, "compact", NULL, error)
                             ? compaction_find(rebuild->cluster, clone, NULL, NULL, error)
                             : NULL;
    return files && (json_object_size(files) == 0 || compaction_run(rebuild->cluster, clone, files, error));
}

static json_t *compare(const Rebuild *rebuild, const char *clone, GError **error)
{
    json_auto_t *args =
        json_pack("{ss ss si si}", "table", rebuild->table, "as", clone, "versions", G_MAXINT32, "limit", 1);
    json_t *match =
        job_step(rebuild->job, "compare", NULL, error) ? compare_run(rebuild->session, NULL, args, error) : NULL;
    if (error_is(*error, ERROR_FAILED))
        g_prefix_error(error,
                       "Table %s stays as it was, since its rewritten copy is not proved equal: ", rebuild->table);
    return match;
}

/* Writes come back while the table is disabled, so that the failsafe has its schema as it was. */
static json_t *replace(const Rebuild *rebuild, const Location *root, const char *clone, bool took_writes,
                       GError **error)
{
    g_autofree char *snapshot =
        admin_do(rebuild->cluster, ADMIN_DISABLE_TABLE, json_pack("{ss}", "table", clone), error) &&
                set_schema(rebuild, clone, rebuild->schema, error)
            ? take_snapshot(rebuild, clone, error)
            : NULL;
    if (!snapshot || !job_step(rebuild->job, "disable", undo_enable_table(rebuild->cluster, rebuild->table), error) ||
        !admin_do(rebuild->cluster, ADMIN_DISABLE_TABLE, json_pack("{ss}", "table", rebuild->table), error) ||
        (took_writes && !table_allow_writes(rebuild->cluster, rebuild->table, true, error)))
        return NULL;
    json_auto_t *options = json_object();
    g_auto(Restore)
        restore = {rebuild->session, rebuild->cluster, root, snapshot, rebuild->table, options, .is_rebuild = true};
    return restore_in_job(&restore, rebuild->job, error);
}

static json_t *rebuild_in_job(Rebuild *rebuild, const Location *root, GError **error)
{
    /* Only now is the schema final: the lease is held, and a killed run's READONLY has been undone. */
    json_auto_t *schema = rebuild->schema = choose_schema(rebuild, error);
    bool takes_writes = !schema_setting_is(schema, "READONLY", "true");
    if (!schema ||
        (takes_writes && (!job_step(rebuild->job, "hold", undo_allow_writes(rebuild->cluster, rebuild->table), error) ||
                          !table_allow_writes(rebuild->cluster, rebuild->table, false, error))))
        return NULL;
    g_autofree char *snapshot = take_snapshot(rebuild, rebuild->table, error);
    g_autofree char *clone = clone_new_name(rebuild->table);
    if (!snapshot || !job_step(rebuild->job, "clone", undo_drop_clone(rebuild->cluster, clone), error) ||
        !admin_do(rebuild->cluster, ADMIN_CLONE_SNAPSHOT, json_pack("{ss ss}", "name", snapshot, "table", clone),
                  error))
        return NULL;
    json_auto_t *match = rewrite_clone(rebuild, clone, error) ? compare(rebuild, clone, error) : NULL;
    json_t *result = match ? replace(rebuild, root, clone, takes_writes, error) : NULL;
    json_object_del(result, "snapshot");
    json_object_set(result, "rows", json_object_get(match, "matching"));
    return result;
}

static json_t *rebuild_table(Session *session, const json_t *args, GError **error)
{
    Rebuild rebuild = {session, session_cluster(session), args, json_text(args, "table")};
    if (!json_text(args, "data_block_encoding"))
        return fail_null(error, ERROR_USAGE, "Name the new encoding, as in " ENCODING_SETTING " => 'FAST_DIFF'.");
    json_auto_t *possible = choose_schema(&rebuild, error);
    Location *root = possible ? job_choose_home(session, rebuild.cluster, NULL, error) : NULL;
    g_autofree char *consequence = g_strdup_printf(
        "Table %s will refuse writes while it is rewritten, and be disabled for a moment at the end.", rebuild.table);
    if (!root || !session_confirm(session, rebuild.cluster, consequence, error))
        return NULL;
    if (session->plan) {
        session_plan(session, "Make %s read-only, compact a clone of it, and compare their rows.", rebuild.table);
        session_plan(session, "Take a failsafe snapshot of %s, and restore the clone over it.", rebuild.table);
        return json_object();
    }
    rebuild.job = job_begin(session, &(JobStart){"rebuild_table", args, rebuild.cluster, root, rebuild.table}, error);
    return rebuild.job ? job_end(rebuild.job, rebuild_in_job(&rebuild, root, error), error) : NULL;
}

static void render(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "Rewrote %s, and its %" G_GINT64_FORMAT " row(s) match. The old files are in %s.\n",
                           json_text(result, "table"), json_int(result, "rows"), json_text(result, "failsafe"));
}

const Command rebuild_commands[] = {
    {
        .name = "rebuild_table",
        .summary = "Rewrite a table's files in another block encoding",
        .details = "This rids a table of PREFIX_TREE. The table serves reads and refuses writes while a clone of it is "
                   "compacted. If every version of every cell matches, the clone is restored over it.",
        .params = PARAMS(TABLE_PARAM),
        .options = OPTIONS(PARAMS(
            {"data_block_encoding", PARAM_STRING, "The new encoding.", .choices = BLOCK_ENCODINGS},
            {"families", PARAM_BYTES, "The families to change. The default is those with PREFIX_TREE, or else all.",
             COMPLETE_FAMILY, .list = true})),
        .example = "rebuild_table 'orders', DATA_BLOCK_ENCODING => 'FAST_DIFF'",
        .run = rebuild_table,
        .render = render,
        .asks = true,
    },
    {},
};
