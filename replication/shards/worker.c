#include "replication/shards/worker.h"

#include "base/interrupt.h"
#include "files/hdfs/delegation.h"
#include "replication/export/checksums.h"
#include "replication/shards/order.h"

#define STREAMING_INDEX "mapreduce_task_partition"

enum { BEAT_SECONDS = 2, SILENCE_SECONDS = 10, MAX_LIST_SIZE = 256 << 20 };

typedef struct {
    Console console; /* the transfer's, whose progress drives the beats */
    const Session *session;
    Run run;
    Marker marker;
    gint64 last_beat;
    bool is_ousted;
} Worker;

/* Streaming kills a task that prints nothing for long, and shows such a line as the task's status. */
static void tell_streaming(const Worker *worker, const char *doing)
{
    if (g_getenv(STREAMING_INDEX))
        session_notice(worker->session, "reporter:status:%s, %" G_GUINT64_FORMAT " files done", doing,
                       worker->marker.files);
}

static void beat(Console *console, const Progress *progress)
{
    Worker *worker = (Worker *)console;
    worker->session->console->progress(worker->session->console, progress);
    gint64 now = g_get_monotonic_time();
    if (!progress || now - worker->last_beat < BEAT_SECONDS * G_TIME_SPAN_SECOND)
        return;
    worker->last_beat = now;
    g_autoptr(GError) error = NULL;
    Marker next = {.state = SHARD_BUSY, progress->files_done, progress->bytes_done};
    if (!marker_change(&worker->run, &worker->marker, next, &error) && error_is(error, ERROR_NOT_FOUND)) {
        worker->is_ousted = true;
        interrupt_raise();
    }
    tell_streaming(worker, "Copying");
}

/* Returns once the shard is this attempt's, or done. Silence is timed here, so no two clocks have to agree. */
static bool await_turn(Worker *worker, unsigned shard, GError **error)
{
    for (gint64 heard = 0; !heard || interrupt_sleep(G_TIME_SPAN_SECOND, error);) {
        g_autoptr(GArray) markers = markers_read(&worker->run, error);
        if (!markers || shard >= markers->len)
            return markers && fail(error, ERROR_CORRUPT, "The marker of shard %u is missing.", shard);
        Marker seen = g_array_index(markers, Marker, shard);
        gint64 now = g_get_monotonic_time();
        heard = heard && seen.beat == worker->marker.beat ? heard : now;
        worker->marker = seen;
        if (seen.state == SHARD_DONE)
            return true;
        if (seen.state == SHARD_IDLE || now - heard > SILENCE_SECONDS * G_TIME_SPAN_SECOND) {
            Marker next = {.state = SHARD_BUSY, seen.files, seen.bytes};
            if (marker_change(&worker->run, &worker->marker, next, error) || !error_forgive(error, ERROR_NOT_FOUND))
                return !*error;
        }
        tell_streaming(worker, "Waiting for another attempt");
    }
    return false;
}

/* Gives the new path of the shard's files. */
static char *take_directory(const Worker *worker, GError **error)
{
    const Run *run = &worker->run;
    unsigned shard = worker->marker.shard;
    g_autofree char *parent = run_path(run, shard, NULL);
    g_autoptr(GPtrArray) entries = file_list(run->files, parent, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const char *name = ((FileEntry *)entries->pdata[i])->name;
        if (!g_str_has_prefix(name, SHARD_FILES_PREFIX))
            continue;
        g_autofree char *unique = g_uuid_string_random();
        g_autofree char *from = run_path(run, shard, name);
        g_autofree char *to = g_strconcat(parent, "/" SHARD_FILES_PREFIX, unique, NULL);
        return file_rename_strictly(run->files, from, to, FILE_KEEP_EXISTING, error) ? g_steal_pointer(&to) : NULL;
    }
    return entries ? fail_null(error, ERROR_CORRUPT, "The directory of shard %u is missing.", shard) : NULL;
}

/* The list of checksums says that every file beside it is whole. So it goes before any is touched, and appears in one
 * step, which an attempt that has lost the directory cannot take. */
static bool send_shard(Worker *worker, Export *export, GError **error)
{
    const Run *run = &worker->run;
    g_autofree char *list_path = run_path(run, worker->marker.shard, SHARD_LIST);
    g_autoptr(GByteArray) text = file_load(run->files, list_path, MAX_LIST_SIZE, error);
    json_auto_t *list = text ? order_parse_list(bytes_of_array(text), export, error) : NULL;
    if (!list || !(export->staging = take_directory(worker, error)))
        return false;
    g_autofree char *path = g_build_filename(export->staging, SHARD_CHECKSUMS, NULL);
    g_autofree char *draft = g_strconcat(path, ".new", NULL);
    if (!file_remove(run->files, path, error) || !export_find_started(export, error) || !export_transfer(export, error))
        return false;
    g_autoptr(GString) checksums = checksums_format(export->plan, 0);
    PlanTotal total = plan_total(export->plan);
    return run_save(run, draft, bytes_of_buffer(checksums), error) &&
           file_rename_strictly(run->files, draft, path, FILE_KEEP_EXISTING, error) &&
           marker_change(run, &worker->marker, (Marker){.state = SHARD_DONE, total.files, total.bytes}, error);
}

/* Lets the next attempt start at once, and leaves the reason where the job can quote it. */
static void give_up(Worker *worker, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    g_autoptr(GError) problem = NULL;
    Marker next = {.state = SHARD_IDLE, worker->marker.files, worker->marker.bytes};
    g_autofree char *path = run_path(&worker->run, worker->marker.shard, SHARD_ERROR);
    if (worker->is_ousted || !marker_change(&worker->run, &worker->marker, next, &problem)) {
        if (worker->is_ousted || error_is(problem, ERROR_NOT_FOUND))
            error_set(error, ERROR_BUSY, "Shard %u was taken from this attempt: by another, or as its export ended.",
                      worker->marker.shard);
    } else if (!error_is(*error, ERROR_INTERRUPTED)) {
        g_autofree char *note = g_strdup_printf("On %s: %s", g_get_host_name(), (*error)->message);
        run_save(&worker->run, path, bytes_of_string(note), &problem);
    }
}

static Location *open_end(const Session *session, const json_t *end, GError **error)
{
    FileStore *files = delegation_open(session->config, json_object_get(end, "files"), error);
    return files ? g_memdup2(&(Location){g_strdup(json_text(end, "name")), files}, sizeof(Location)) : NULL;
}

static bool attempt(const Session *session, const json_t *order, unsigned shard, PlanTotal *sent, GError **error)
{
    g_autoptr(Location) from = open_end(session, json_object_get(order, "from"), error);
    g_autoptr(Location) to = from ? open_end(session, json_object_get(order, "to"), error) : NULL;
    if (!to)
        return false;
    Worker worker = {{.progress = beat}, session, {to->files, json_text(order, "table"), json_text(order, "run")}};
    if (!await_turn(&worker, shard, error) || worker.marker.state == SHARD_DONE)
        return !*error;
    Session beating = {.console = &worker.console};
    g_autoptr(Export) export = g_new(Export, 1);
    *export = (Export){
        .session = &beating,
        .from = from,
        .to = to,
        .plan = plan_new(NULL),
        .workers = (unsigned)json_int(order, "workers"),
        .deep = json_flag(order, "deep"),
        .is_shard = true,
    };
    if (!send_shard(&worker, export, error))
        give_up(&worker, error);
    *sent = export->sent;
    return !*error;
}

static bool find_number(const json_t *args, gint64 count, guint64 *shard, GError **error)
{
    static const char *const variables[] = {STREAMING_INDEX, "JOB_COMPLETION_INDEX", "SLURM_ARRAY_TASK_ID"};
    g_autofree char *typed = json_object_get(args, "shard") ? g_strdup_printf("%ld", json_int(args, "shard")) : NULL;
    const char *number = typed;
    for (size_t i = 0; !number && i < G_N_ELEMENTS(variables); i++)
        number = g_getenv(variables[i]);
    if (!number)
        return fail(error, ERROR_USAGE, "The shard's number is missing, and no scheduler has set one.");
    return g_ascii_string_to_unsigned(number, 10, 0, (guint64)CLAMP(count, 1, MAX_SHARDS) - 1, shard, NULL) ||
           fail(error, ERROR_USAGE, "The plan has shards 0 to %ld, and none called '%.20s'.", count - 1, number);
}

json_t *worker_run(Session *session, const json_t *args, GError **error)
{
    json_auto_t *order = order_load(json_text(args, "plan"), error);
    guint64 shard;
    if (!order || !find_number(args, json_int(order, "shards"), &shard, error))
        return NULL;
    PlanTotal sent = {};
    if (session->plan)
        session_plan(session, "Send the files of shard %u.", (unsigned)shard);
    else if ((gint64)shard < json_int(order, "used") && !attempt(session, order, (unsigned)shard, &sent, error))
        return NULL;
    return json_pack("{si sI sI}", "shard", (int)shard, "files_sent", (json_int_t)sent.files, "bytes_sent",
                     (json_int_t)sent.bytes);
}
