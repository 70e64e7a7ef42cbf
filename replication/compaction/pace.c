/* Starting compactions as the servers have room, and telling when one has really been done. */
#include "base/text.h"
#include "replication/compaction/need.h"
#include "replication/compaction/run.h"
#include "replication/regions.h"

enum { DEFAULT_MAX_QUEUE = 3, DEFAULT_DEADLINE = 6 * 60 * 60, MAX_REQUESTS = 3, ABSENCE_SECONDS = 180 };

/* What one look at the servers showed. */
typedef struct {
    Run *run;
    json_t *loads; /* by server, then by the region's whole name */
    json_t *busy;  /* by server: {"major": those that count against the cap, "others": all that are not ours} */
    json_t *stale; /* the tables with a region that is not where it was */
} Look;

static const json_t *load_of(const Look *look, const Task *task)
{
    return json_object_get(json_object_get(look->loads, task->server ? task->server : ""), task->name);
}

static void count_on(const Look *look, const char *server, const char *key, gint64 step)
{
    if (!json_object_get(look->busy, server))
        json_object_set_new(look->busy, server, json_object());
    json_t *counts = json_object_get(look->busy, server);
    json_object_set_new(counts, key, json_integer(json_int(counts, key) + step));
}

/* Anyone's major compaction counts against the cap, a killed run's too. One that was given up on does not. */
static void count_busy(const Look *look)
{
    const char *server;
    json_t *regions;
    json_object_foreach (look->loads, server, regions) {
        const char *name;
        json_t *load;
        json_object_foreach (regions, name, load) {
            g_autofree char *encoded = region_encoded_name(name);
            const Task *task = g_hash_table_lookup(look->run->known, encoded);
            gint64 state = json_int(load, "compaction_state");
            if (!state || (task && (task->state == TASK_FAILED || task->state == TASK_RUNNING)))
                continue;
            count_on(look, server, "others", 1);
            count_on(look, server, "major", (state & COMPACTING_MAJOR) != 0);
        }
    }
}

static bool has_waited(Task *task, gint64 seconds)
{
    gint64 now = g_get_monotonic_time();
    task->began = task->began ? task->began : now;
    return now - task->began > seconds * G_TIME_SPAN_SECOND;
}

static gint64 deadline_of(const Run *run)
{
    return json_int_or(run->args, "deadline", DEFAULT_DEADLINE);
}

static json_t *fetch_files(const Run *run, const Task *task, GError **error)
{
    json_auto_t *reply = admin_call_new(
        run->cluster, ADMIN_STORE_FILES,
        json_pack("{ss ss ss}", "table", task->table, "region", task->region, "row", task->start), error);
    return reply ? need_chosen_files(&(Need){.options = run->args},
                                     json_object_get(json_object_get(reply, "regions"), task->region))
                 : NULL;
}

/* The files may also have gone into a minor compaction. The region's time is that of its oldest family, so it tells
 * only when all were asked for, and not in a load that is late. */
static bool was_rewritten(const Run *run, const Task *task, const json_t *load, const json_t *files)
{
    json_each (file, task->files) {
        if (json_has_string(files, json_string_value(file)))
            return false;
    }
    return json_array_size(files) == 0 ||
           (task->files && (json_text(run->args, "family") || json_flag(load, "late") ||
                            json_int(load, "last_major_compaction_ts") > task->last_major_ms));
}

/* The region is not compacting. A server picks the files before it answers, so a request that it took shows at once. */
static bool advance(Run *run, Task *task, const json_t *load, bool may_start, GError **error)
{
    json_auto_t *files = fetch_files(run, task, error);
    if (!files)
        return false;
    if (was_rewritten(run, task, load, files)) {
        task->state = TASK_DONE;
    } else if (task->requests == MAX_REQUESTS) {
        run_fail(run, task->table, task, "%s drops its compaction. Is compaction_switch off, or a space quota full?",
                 server_host(task->server));
    } else if (!may_start) {
        task->state = TASK_WAITING;
    } else {
        task->requests++;
        task->last_major_ms = json_int(load, "last_major_compaction_ts");
        json_decref(task->files);
        task->files = json_incref(files);
        return admin_do(run->cluster, ADMIN_MAJOR_COMPACT,
                        json_pack("{ss s[s] ss sO*}", "table", task->table, "regions", task->region, "row", task->start,
                                  "family", json_object_get(run->args, "family")),
                        error);
    }
    return true;
}

static void note_absent(const Look *look, Task *task)
{
    json_object_set_new(look->stale, task->table, json_true());
    if (task->state == TASK_RUNNING) {
        task->state = TASK_WAITING;
        task->began = 0;
    }
    task->requests = 0;
    if (has_waited(task, MIN(deadline_of(look->run), ABSENCE_SECONDS)))
        run_fail(look->run, task->table, task, "it is not open.");
}

static bool tend(const Look *look, Task *task, bool may_start, GError **error)
{
    Run *run = look->run;
    const json_t *load = load_of(look, task);
    g_autoptr(GError) problem = NULL;
    if (!json_int(load, "compaction_state") && !advance(run, task, load, may_start, &problem)) {
        if (error_is(problem, ERROR_INTERRUPTED))
            return fail(error, ERROR_INTERRUPTED, "%s", problem->message);
        if (error_traits(problem)->passing || error_is(problem, ERROR_NOT_FOUND) || error_is(problem, ERROR_DISABLED))
            json_object_set_new(look->stale, task->table, json_true());
        else
            run_fail(run, task->table, task, "%s", problem->message);
    }
    if (task->state == TASK_RUNNING && has_waited(task, deadline_of(run))) {
        run_fail(run, task->table, task, "it is still compacting on %s after %" G_GINT64_FORMAT " s.",
                 server_host(task->server), deadline_of(run));
        json_object_set_new(json_array_get(run->failures, json_array_size(run->failures) - 1), "stuck", json_true());
    }
    if (task->state == TASK_RUNNING)
        count_on(look, task->server, "ours", 1);
    return true;
}

/* A region that someone else is compacting is watched, which adds no work, and is then judged by its files. */
static bool start_if_room(const Look *look, Task *task, GError **error)
{
    const json_t *args = look->run->args;
    const json_t *busy = json_object_get(look->busy, task->server);
    gint64 state = json_int(load_of(look, task), "compaction_state");
    bool has_room = json_int(busy, "ours") + json_int(busy, "major") < json_int_or(args, "per_server", 1) &&
                    json_int(busy, "others") < json_int_or(args, "max_queue", DEFAULT_MAX_QUEUE);
    if (state & COMPACTING_MAJOR) {
        g_autoptr(GError) unlisted = NULL;
        task->files = task->files ? task->files : fetch_files(look->run, task, &unlisted);
        count_on(look, task->server, "major", -1);
        count_on(look, task->server, "others", -1);
    } else if (!has_room) {
        /* Waiting behind our own is no fault. */
        task->began = json_int(busy, "ours") ? 0 : task->began;
        if (!json_int(busy, "ours") && has_waited(task, deadline_of(look->run)))
            run_fail(look->run, task->table, task, "%s has stayed busy with other compactions.",
                     server_host(task->server));
        return true;
    }
    task->state = TASK_RUNNING;
    task->began = 0;
    return tend(look, task, true, error);
}

static json_t *fetch_loads(const Run *run, GError **error)
{
    json_auto_t *servers = json_array();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < run->tasks->len; i++) {
        const Task *task = run->tasks->pdata[i];
        if (task->state <= TASK_RUNNING && task->server && g_hash_table_add(seen, (void *)task->server))
            json_array_append_new(servers, json_string(task->server));
    }
    return regions_fetch_loads(run->cluster, servers, error);
}

bool run_step(Run *run, bool may_start, GError **error)
{
    json_auto_t *loads = fetch_loads(run, error);
    json_auto_t *busy = json_object();
    json_auto_t *stale = json_object();
    Look look = {run, loads, busy, stale};
    count_busy(&look);
    for (int starting = 0; loads && starting <= may_start; starting++) {
        for (guint i = 0; i < run->tasks->len && !*error; i++) {
            Task *task = run->tasks->pdata[i];
            if (task->state != (starting ? TASK_WAITING : TASK_RUNNING))
                continue;
            if (!load_of(&look, task))
                note_absent(&look, task);
            else if (starting)
                start_if_room(&look, task, error);
            else
                tend(&look, task, may_start, error);
        }
    }
    const char *table;
    json_t *unused;
    json_object_foreach (stale, table, unused) {
        if (*error || !run_refresh(run, table, error))
            return false;
    }
    return !*error;
}
