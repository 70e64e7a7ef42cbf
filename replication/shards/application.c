#include "replication/shards/application.h"

#include "base/text.h"
#include "replication/shards/bundle.h"

#define PLAN_FILE "plan.json"
#define TOKENS_FILE "tokens"

enum { ID, NAME, TYPE, USER, QUEUE, STATE, OUTCOME, COLUMNS };

static void add_setting(GStrvBuilder *args, const char *key, const char *value)
{
    g_autofree char *setting = value ? g_strdup_printf("-Dmapreduce.%s=%s", key, value) : NULL;
    if (setting)
        g_strv_builder_add(args, setting);
}

/* Streaming insists on input and output, which the workers do not use. An empty file gives one task, whose number is
 * the shard's, and the output directory lies in a container's own. So the job needs no place on any HDFS. */
static void add_tasks(GStrvBuilder *args, const char *program, gint64 count)
{
    g_autofree char *mapper = g_strconcat(program, " --config /dev/null -C localhost export_shard " PLAN_FILE, NULL);
    add_setting(args, "job.reduces", "0");
    add_setting(args, "map.speculative", "false");
    add_setting(args, "job.running.map.limit", "0");
    add_setting(args, "job.ubertask.enable", "false");
    add_setting(args, "fileoutputcommitter.algorithm.version", "2");
    g_strv_builder_add_many(args, "-files", PLAN_FILE, "-archives", BUNDLE_ARCHIVE "#" BUNDLE_DIRECTORY, "-background",
                            "-mapper", mapper, "-output", "file:///proc/self/cwd/output", "-outputformat",
                            "org.apache.hadoop.mapred.lib.NullOutputFormat", NULL);
    for (gint64 i = 0; i < count; i++)
        g_strv_builder_add_many(args, "-input", "file:///dev/null", NULL);
}

static char *tag_of(const char *run)
{
    return g_strconcat("hbsh-", run, NULL);
}

bool application_submit(const Session *session, const json_t *order, const GByteArray *tokens, const char *queue,
                        GError **error)
{
    g_autoptr(Scratch) scratch = scratch_new(error);
    g_autofree char *plan = json_dumps(order, JSON_INDENT(1));
    const char *program = scratch ? bundle_pack(scratch, error) : NULL;
    if (!program || !scratch_save(scratch, PLAN_FILE, bytes_of_string(plan), error) ||
        (tokens && !scratch_save(scratch, TOKENS_FILE, bytes_of_array(tokens), error)))
        return false;
    g_autofree char *tag = tag_of(json_text(order, "run"));
    g_autofree char *name = g_strjoin(" ", tag, json_text(order, "table"), NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    add_setting(builder, "job.name", name);
    add_setting(builder, "job.tags", tag);
    add_setting(builder, "job.queuename", queue);
    add_setting(builder, "job.credentials.binary", tokens ? TOKENS_FILE : NULL);
    add_tasks(builder, program, json_int(order, "used"));
    g_auto(GStrv) args = g_strv_builder_end(builder);
    g_autofree char *output =
        programs_run_hadoop(session, session->cluster, HADOOP_STREAMING, scratch, (const char *const *)args, error);
    return output != NULL;
}

/* Only a line with the run's name counts, so that no one else's application is ever taken for it. */
json_t *application_parse(const char *listing, const char *run)
{
    g_autofree char *tag = tag_of(run);
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, "\t", -1);
        for (char **cell = cells; *cell; cell++)
            g_strstrip(*cell);
        if (g_strv_length(cells) < COLUMNS || !g_str_has_prefix(cells[ID], "application_") ||
            !g_str_has_prefix(cells[NAME], tag))
            continue;
        bool has_ended = !text_equal(cells[OUTCOME], "UNDEFINED");
        return json_pack("{ss sb ss}", "id", cells[ID], "has_ended", has_ended, "outcome", cells[OUTCOME]);
    }
    return NULL;
}

static char *ask_yarn(const Session *session, const Cluster *cluster, const char *const *args, GError **error)
{
    g_autoptr(Scratch) scratch = scratch_new(error);
    return scratch ? programs_run_hadoop(session, cluster, HADOOP_YARN, scratch, args, error) : NULL;
}

json_t *application_find(const Session *session, const Cluster *cluster, const char *run, GError **error)
{
    g_autofree char *tag = tag_of(run);
    const char *args[] = {"application", "-list", "-appStates", "ALL", "-appTags", tag, NULL};
    g_autofree char *listing = ask_yarn(session, cluster, args, error);
    json_t *application = listing ? application_parse(listing, run) : NULL;
    if (listing && !application)
        error_set(error, ERROR_NOT_FOUND,
                  "YARN has no application with the tag %s. Is mapreduce.framework.name set to yarn?", tag);
    return application;
}

bool application_kill(const Session *session, const Cluster *cluster, const char *run, GError **error)
{
    json_auto_t *application = application_find(session, cluster, run, error);
    if (!application || json_flag(application, "has_ended"))
        return application || error_forgive(error, ERROR_NOT_FOUND);
    const char *args[] = {"application", "-kill", json_text(application, "id"), NULL};
    g_autofree char *output = ask_yarn(session, cluster, args, error);
    return output != NULL;
}
