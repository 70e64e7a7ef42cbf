#include "commands/copying/copying.h"

#include "base/text.h"
#include "commands/groups.h"
#include "commands/restoring/restoring.h"
#include "commands/snapshots/snapshots.h"
#include "commands/units.h"
#include "replication/copy.h"
#include "replication/export/export.h"
#include "replication/export/verify.h"
#include "replication/shards/external.h"
#include "replication/shards/run.h"
#include "replication/shards/worker.h"

static json_t *export_snapshot(Session *session, const json_t *args, GError **error)
{
    json_auto_t *own = stock_export_translate(args, error);
    return own ? export_run(session, own, error) : NULL;
}

static void append_amounts(GString *out, const json_t *result)
{
    g_autofree char *size = text_of_size((guint64)json_int(result, "bytes"));
    g_autofree char *sent = text_of_size((guint64)json_int(result, "bytes_sent"));
    g_string_append_printf(out, ": sent %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " files, %s of %s.\n",
                           json_int(result, "files_sent"), json_int(result, "files"), sent, size);
}

static void render_export(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "Exported %s to %s", json_text(result, "name"), json_text(result, "to"));
    append_amounts(out, result);
    if (json_object_get(result, "expires")) {
        units_append_time(g_string_append(out, "The copy expires at "), json_int(result, "expires"));
        g_string_append(out, ".\n");
    }
}

static void render_plan(GString *out, const json_t *args, const json_t *result)
{
    g_autofree char *size = text_of_size((guint64)json_int(result, "bytes_sent"));
    g_string_append_printf(
        out, "Job %s waits for %ld files, %s. Run export_shard '%s' for shards 0 to %ld, and then commit_export.\n",
        json_text(result, "job"), json_int(result, "files_sent"), size, json_text(args, "plan"),
        json_int(result, "shards") - 1);
}

static void render_shard(GString *out, const json_t *, const json_t *result)
{
    g_autofree char *size = text_of_size((guint64)json_int(result, "bytes_sent"));
    g_string_append_printf(out, "Shard %ld is done. This attempt sent %ld files, %s.\n", json_int(result, "shard"),
                           json_int(result, "files_sent"), size);
}

static void render_copy(GString *out, const json_t *args, const json_t *result)
{
    g_string_append_printf(out, "Copied %s to %s as snapshot %s", json_text(result, "source_table"),
                           json_text(result, "to"), json_text(result, "snapshot"));
    append_amounts(out, result);
    snapshot_render_kind(out, result);
    if (json_object_get(result, "regions"))
        restore_render(out, args, result);
}

static void render_verify(GString *out, const json_t *, const json_t *result)
{
    g_autofree char *size = text_of_size((guint64)json_int(result, "bytes"));
    g_string_append_printf(out, "Snapshot %s is whole: %" G_GINT64_FORMAT " files, %s.\n",
                           json_text(result, "snapshot"), json_int(result, "files"), size);
    if (json_int(result, "files_checked_by_size_only") > 0)
        g_string_append_printf(out,
                               "hbsh did not export it, so %" G_GINT64_FORMAT
                               " files have no checksum and were checked by size only.\n",
                               json_int(result, "files_checked_by_size_only"));
}

// clang-format off
#define WORKERS_OPTION {"workers", PARAM_INT, "How many files to work on at once. The default is 8.", .min = 1, .max = MAX_WORKERS}
#define SHARDS_OPTION {"shards", PARAM_INT, "How many parts to send at once, each with its own WORKERS. The default is one for each 8 GiB, up to 200.", .min = 1, .max = MAX_SHARDS}
#define PLAN_PARAM {"plan", PARAM_STRING}
// clang-format on

static const Param transfer_options[] = {
    {"as", PARAM_TABLE, "The table's name at the target."},
    {"families", PARAM_BYTES, "Copy only these column families.", COMPLETE_FAMILY, .list = true},
    WORKERS_OPTION,
    {"bandwidth", PARAM_INT,
     "A cap on the whole job, in MiB a second, or 0 for none. The default is the clusters' bandwidth setting.",
     .max = 1000000},
    {"deep", PARAM_BOOL, "Check the target's files by reading every byte, and send again those that are damaged."},
    {},
};

static const Param engine_options[] = {
    {"engine", PARAM_STRING,
     "What sends the files: this process, which is the default, or a job on this cluster's YARN.",
     .choices = "local|yarn"},
    SHARDS_OPTION,
    {"queue", PARAM_STRING, "The YARN queue."},
    {},
};

static const Param export_options[] = {
    {"to", PARAM_STRING, "A cluster or a location. The default is this cluster.", COMPLETE_CLUSTER},
    {"from", PARAM_STRING, "Likewise.", COMPLETE_CLUSTER},
    {"target", PARAM_SNAPSHOT, "The snapshot's name at the target."},
    {"overwrite", PARAM_BOOL, "Replace another snapshot of that name, once the new one is whole."},
    {"ttl", PARAM_DURATION,
     "When the copy expires, counted from now, or 0 for never. The default is the snapshot's own expiry."},
    {"chuser", PARAM_STRING, "The owner of new files. The default is that of the target's root."},
    {"chgroup", PARAM_STRING, "Their group, likewise."},
    {"chmod", PARAM_STRING, "Their mode in octal, as in '750', likewise."},
    {},
};

static const Command commands[] = {
    {
        .name = "copy_table",
        .summary = "Copy a table to another cluster",
        .details = "It takes a snapshot, sends the files that the target lacks, restores the table there with a "
                   "failsafe, checks it, and tidies up. If anything fails, the target's table stays as it was. At a "
                   "plain location, the copy stays a snapshot.",
        .params = PARAMS(TABLE_PARAM),
        .options = OPTIONS(
            PARAMS({"to", PARAM_STRING, "A cluster or a location.", COMPLETE_CLUSTER, .required = true},
                   {"replace", PARAM_BOOL,
                    "Replace a table that is not a copy of this one, or that would shrink by more than half."},
                   {"keep", PARAM_INT,
                    "How many copied snapshots the target keeps. The default is 1 on a cluster, and all at a location.",
                    .min = 1},
                   {"restore_window", PARAM_STRING,
                    "Restore only at these times of day, as in '05:00-06:00'. At any other, the job waits for "
                    "resume_job."},
                   TIME_ZONE_OPTION),
            transfer_options, engine_options, snapshot_options, restore_options, online_options),
        .example = "copy_table 'orders', TO => 'dr', ONLINE => true\ncopy_table 'orders', TO => "
                   "'sftp://backup.example/srv/hbase', KEEP => 7",
        .run = copy_run,
        .render = render_copy,
        .asks = true,
    },
    {
        .name = "export_snapshot",
        .summary = "Copy a snapshot between clusters and locations",
        .details =
            "Files that the target holds are not sent again, and an export that was cut off goes on where it stopped.",
        .params = PARAMS({"name", PARAM_SNAPSHOT, .complete = COMPLETE_SNAPSHOT, .optional = true}),
        .options = OPTIONS(export_options, transfer_options, engine_options, stock_export_options),
        .example = "export_snapshot 'orders-0102', TO => 'dr'\nexport_snapshot 'orders-0102', FROM => "
                   "'sftp://backup.example/srv/hbase'",
        .run = export_snapshot,
        .render = render_export,
        .asks = true,
        .takes_java_flags = true,
    },
    {
        .name = "plan_export",
        .summary = "Cut an export into shards, for a scheduler such as Kubernetes or Slurm to run",
        .details =
            "It writes the file PLAN, which holds no secret. Its job then waits for commit_export or cancel_job. "
            "Both ends must be on HDFS.",
        .params = PARAMS(SNAPSHOT_PARAM, PLAN_PARAM),
        .options = OPTIONS(export_options, transfer_options, PARAMS(SHARDS_OPTION)),
        .example = "plan_export 'orders-0102', 'plan.json', TO => 'dr', SHARDS => 50",
        .run = external_plan_run,
        .render = render_plan,
        .asks = true,
    },
    {
        .name = "export_shard",
        .summary = "Send one shard of a planned export",
        .details =
            "It needs only the plan, and may be run again, or twice at once. Shards count from 0. The default is "
            "$JOB_COMPLETION_INDEX or $SLURM_ARRAY_TASK_ID.",
        .params = PARAMS(PLAN_PARAM, {"shard", PARAM_INT, .optional = true}),
        .example = "export_shard 'plan.json', 7",
        .run = worker_run,
        .render = render_shard,
    },
    {
        .name = "commit_export",
        .summary = "Publish a planned export whose shards are all done",
        .params = PARAMS(PLAN_PARAM),
        .example = "commit_export 'plan.json'",
        .run = external_commit_run,
        .render = render_export,
        .asks = true,
    },
    {
        .name = "verify_snapshot",
        .summary = "Check that a snapshot's files are all there, with the right contents",
        .details = "At a location, it needs neither the source nor a running cluster.",
        .params = PARAMS(SNAPSHOT_PARAM),
        .options = OPTIONS(PARAMS(AT_OPTION, {"deep", PARAM_BOOL, "Read every byte."}, WORKERS_OPTION)),
        .example = "verify_snapshot 'orders-0102', AT => 'file:///backup', DEEP => true",
        .run = verify_run,
        .render = render_verify,
    },
    {},
};

const Command *const copying_tables[] = {commands, NULL};
