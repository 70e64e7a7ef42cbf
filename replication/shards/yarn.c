#include "replication/shards/yarn.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "files/hdfs/delegation.h"
#include "replication/journal.h"
#include "replication/shards/application.h"
#include "replication/shards/deal.h"
#include "replication/shards/programs.h"

enum { FIRST_QUESTION_SECONDS = 10, LAST_QUESTION_SECONDS = 60, ENDING_SECONDS = 30, MAX_NOTE_SIZE = 1 << 16 };

bool yarn_is_chosen(const json_t *options)
{
    return text_equal(json_text(options, "engine"), "yarn");
}

bool yarn_check(const Session *session, const Location *from, const Location *to, const json_t *options, GError **error)
{
    bool is_chosen = yarn_is_chosen(options);
    if (!is_chosen && !json_text(options, "plan"))
        return (!json_object_get(options, "shards") && !json_object_get(options, "queue")) ||
               fail(error, ERROR_USAGE, "SHARDS and QUEUE need ENGINE => 'yarn'.");
    if (!delegation_check(from->files, error) || !delegation_check(to->files, error))
        return false;
    g_auto(GStrv) streaming = is_chosen ? programs_find_hadoop(session->cluster, HADOOP_STREAMING, error) : NULL;
    g_auto(GStrv) yarn [[maybe_unused]] = streaming ? programs_find_hadoop(session->cluster, HADOOP_YARN, error) : NULL;
    return !*error;
}

typedef struct {
    Export *export;
    Run run;
    json_t *application; /* as last seen */
    Progress progress;
    unsigned shards, shards_done;
    guint32 beats; /* changes whenever a worker shows life */
} Watch;

static bool read_markers(Watch *watch, GError **error)
{
    g_autoptr(GArray) markers = markers_read(&watch->run, error);
    if (!markers)
        return false;
    Progress *progress = &watch->progress;
    progress->bytes_done = progress->files_done = watch->beats = watch->shards_done = 0;
    for (guint i = 0; i < markers->len; i++) {
        const Marker *marker = &g_array_index(markers, Marker, i);
        progress->bytes_done += marker->bytes;
        progress->files_done += marker->files;
        watch->beats += marker->beat;
        watch->shards_done += marker->state == SHARD_DONE;
    }
    progress->bytes_done = CLAMP(progress->bytes_done, progress->bytes_skipped, progress->bytes_total);
    Console *console = watch->export->session->console;
    console->progress(console, progress);
    return true;
}

static bool ask_after_application(Watch *watch, GError **error)
{
    const Session *session = watch->export->session;
    json_t *application = application_find(session, session->cluster, watch->run.id, error);
    if (!application)
        return false;
    if (!watch->application)
        session_notice(session, "YARN runs %u shard(s) as %s.", watch->shards, json_text(application, "id"));
    json_object_set(watch->export->report, "application", json_object_get(application, "id"));
    json_decref(watch->application);
    watch->application = application;
    return true;
}

static bool explain_end(const Watch *watch, GError **error)
{
    const char *id = json_text(watch->application, "id");
    error_set(error, ERROR_FAILED, "YARN's %s has ended as %s, with %u of %u shards done.", id,
              json_text(watch->application, "outcome"), watch->shards_done, watch->shards);
    g_autoptr(GError) ignored = NULL;
    g_autoptr(GArray) markers = markers_read(&watch->run, &ignored);
    for (guint i = 0; markers && i < markers->len; i++) {
        g_autofree char *path = run_path(&watch->run, i, SHARD_ERROR);
        g_autoptr(GError) missing = NULL;
        bool is_done = g_array_index(markers, Marker, i).state == SHARD_DONE;
        g_autoptr(GByteArray) note = is_done ? NULL : file_load(watch->run.files, path, MAX_NOTE_SIZE, &missing);
        if (note && note->len > 0) {
            g_autofree char *text = g_utf8_make_valid((char *)note->data, note->len);
            error_append(error, "Shard %u failed. %s", i, text);
            return false;
        }
    }
    error_append(error, "See yarn logs -applicationId %s.", id);
    return false;
}

/* Each question to YARN starts a JVM, so it is asked only while no worker shows life, and ever less often. */
static bool look(Watch *watch, Retry *quiet, GError **error)
{
    guint32 before = watch->beats;
    if (!read_markers(watch, error))
        return false;
    if (watch->beats != before)
        *quiet = retry_within(FIRST_QUESTION_SECONDS);
    if (watch->shards_done == watch->shards)
        return true;
    if (json_flag(watch->application, "has_ended"))
        return explain_end(watch, error);
    if (!retry_expired(quiet))
        return interrupt_sleep(G_TIME_SPAN_SECOND / 2, error);
    if (!ask_after_application(watch, error))
        return false;
    gint64 now = g_get_monotonic_time();
    quiet->deadline = now + MIN((now - quiet->started) / 2, LAST_QUESTION_SECONDS * G_TIME_SPAN_SECOND);
    return true;
}

/* The workers need neither this process nor the ResourceManager, so a server that is away is long waited for. */
static bool await_shards(Watch *watch, Delegation *delegation, GError **error)
{
    gint64 patience = cluster_patience(watch->export->session->cluster);
    Retry quiet = retry_within(FIRST_QUESTION_SECONDS);
    for (Retry retry = retry_within(patience); watch->shards_done < watch->shards;) {
        if (delegation_keep_alive(delegation, error) && look(watch, &quiet, error))
            retry = retry_within(patience);
        else if (!retry_again(&retry, error))
            break;
    }
    Console *console = watch->export->session->console;
    console->progress(console, NULL);
    return !*error;
}

/* An application that is about to succeed is let be. One that waits for word of a lost node is not. */
static bool await_end(Watch *watch)
{
    g_autoptr(GError) ignored = NULL;
    Retry retry = retry_within(ENDING_SECONDS);
    while (!json_flag(watch->application, "has_ended") && !retry_expired(&retry) &&
           ask_after_application(watch, &ignored))
        continue;
    return json_flag(watch->application, "has_ended");
}

static bool submit(Watch *watch, const json_t *order, const Delegation *delegation, GError **error)
{
    const Export *export = watch->export;
    g_autoptr(GByteArray) tokens = delegation_format(delegation);
    return application_submit(export->session, order, tokens, json_text(export->options, "queue"), error) &&
           ask_after_application(watch, error);
}

bool yarn_transfer(Export *export, Job *job, GError **error)
{
    g_autofree char *id = journal_new_id();
    PlanTotal missing = plan_total_in(export->plan, PLAN_MISSING);
    Watch watch = {export, {export->to->files, export->table, id}};
    guint64 sent_before = export->sent.bytes;
    size_t depth = job_undo_depth(job);
    json_object_set_new(job_facts(job), "run", json_string(id));
    if (!job_step(job, "copy", undo_stop_shards(export->session->cluster, export->table, id), error))
        return false;
    json_auto_t *order = shards_deal(export, job, &watch.run, error);
    g_autoptr(Delegation) delegation =
        order ? delegation_new((FileStore *[]){export->from->files, export->to->files, NULL}, error) : NULL;
    watch.shards = (unsigned)json_int(order, "used");
    watch.progress = (Progress){"Copying on YARN", .bytes_total = missing.bytes, .files_total = missing.files,
                                .bytes_skipped = missing.bytes - (export->sent.bytes - sent_before)};
    json_object_set_new(export->report, "shards", json_integer(watch.shards));
    bool done = delegation && submit(&watch, order, delegation, error) && await_shards(&watch, delegation, error);
    bool has_ended = done && await_end(&watch);
    json_decref(watch.application);
    return done && (has_ended ? job_keep_changes : job_unwind)(job, depth, error) && shards_collect(export, id, error);
}

/* Once the run is closed its workers can do nothing, and soon fail. So YARN being out of reach holds up no job. */
bool yarn_stop(Session *session, const Location *home, const char *table, const char *run, const char *cluster,
               GError **error)
{
    g_autoptr(GError) unknown = NULL;
    g_autoptr(GError) problem = NULL;
    const Cluster *named = cluster ? session_find_cluster(session, cluster, &unknown) : NULL;
    bool is_closed = run_close(&(Run){home->files, table, run}, error);
    if (!application_kill(session, named ? named : session->cluster, run, &problem))
        session_notice(session, "Cannot kill the YARN application hbsh-%s: %s", run, problem->message);
    return is_closed;
}
