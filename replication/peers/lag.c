#include "replication/peers/lag.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "replication/peers/peers.h"

/* The first report to arrive after some moment may have been made before it. */
enum { REPORTS_TO_BELIEVE = 2, POLL_MS = 150 };

/* For each live server: {"name", "reported", "queues": the peer's ReplicationLoadSource messages}. */
static json_t *select_reports(const json_t *reply, const char *id)
{
    json_t *reports = json_array();
    json_each (server, json_object_get(reply, "servers")) {
        json_t *queues = json_array();
        json_each (queue, json_object_get(server, "queues")) {
            if (text_equal(json_text(queue, "peer_id"), id))
                json_array_append(queues, queue);
        }
        json_t *report = json_copy(server);
        json_object_set_new(report, "queues", queues);
        json_array_append_new(reports, report);
    }
    return reports;
}

/* Between two batches the lag reads as 0, however many WALs wait. */
static json_t *describe_queue(const json_t *server, const json_t *queue, bool enabled)
{
    gint64 wals = json_int(queue, "size_of_log_queue");
    gint64 shipped = json_int(queue, "time_stamp_of_last_shipped_op");
    gint64 age = json_int(queue, "replication_lag");
    if (age == 0 && (wals > 1 || json_flag(queue, "recovered")))
        age = json_int(queue, "age_of_last_shipped_op");
    bool is_known = enabled && (wals == 0 || !json_is_false(json_object_get(queue, "running")));
    return json_pack("{ss sb sI so? so?}", "server", json_text(server, "name"), "recovered",
                     json_flag(queue, "recovered"), "wals", (json_int_t)wals, "age_ms",
                     is_known ? json_integer(age) : NULL, "last_shipped", shipped ? json_integer(shipped) : NULL);
}

static json_t *describe_peer(const json_t *peer, const json_t *reply)
{
    json_auto_t *reports = select_reports(reply, json_text(peer, "id"));
    json_t *queues = json_array();
    json_each (server, reports) {
        json_each (queue, json_object_get(server, "queues"))
            json_array_append_new(queues, describe_queue(server, queue, json_flag(peer, "enabled")));
    }
    json_int_t wals = 0;
    json_int_t recovered = 0;
    json_int_t age = 0;
    json_int_t shipped = 0;
    bool is_known = json_array_size(queues) > 0;
    json_each (queue, queues) {
        wals += json_int(queue, "wals");
        recovered += json_flag(queue, "recovered");
        age = MAX(age, json_int(queue, "age_ms"));
        shipped = MAX(shipped, json_int(queue, "last_shipped"));
        is_known &= json_is_integer(json_object_get(queue, "age_ms"));
    }
    return json_pack("{ss sb sI sI so? so? so}", "id", json_text(peer, "id"), "enabled", json_flag(peer, "enabled"),
                     "wals", wals, "recovered_queues", recovered, "age_ms", is_known ? json_integer(age) : NULL,
                     "last_shipped", shipped ? json_integer(shipped) : NULL, "queues", queues);
}

json_t *lag_describe(Cluster *cluster, const char *id, GError **error)
{
    json_auto_t *peers = id ? json_pack("[o]", peers_find(cluster, id, error)) : peers_list(cluster, error);
    json_auto_t *reply = peers ? admin_call(cluster, ADMIN_REPLICATION_REPORTS, NULL, error) : NULL;
    json_t *result = reply ? json_array() : NULL;
    json_each (peer, reply ? peers : NULL)
        json_array_append_new(result, describe_peer(peer, reply));
    json_sort_by(result, "id");
    return result;
}

/* A mark is {"name" of a server, "time" by its clock, "wals" that were queued then, "open": how many it writes to}. */
typedef bool Condition(json_t *mark, const json_t *report, const json_t *queue);

static const json_t *find_queue(const json_t *report, bool recovered)
{
    json_each (queue, json_object_get(report, "queues")) {
        if (json_flag(queue, "recovered") == recovered)
            return queue;
    }
    return NULL;
}

/* Counts each new report of a server that meets the condition, and gives the name of a server that has too few. */
static const char *observe(json_t *marks, const json_t *reports, Condition *condition, GError **error)
{
    const char *behind = NULL;
    json_each (mark, marks) {
        const json_t *report = json_find(reports, "name", json_text(mark, "name"));
        if (!report)
            return fail_null(error, ERROR_BUSY, "Server %s has gone, and another must take over its WALs.",
                             json_text(mark, "name"));
        const json_t *queue = find_queue(report, false);
        bool is_new = json_int(report, "reported") != json_int(mark, "reported");
        if (is_new && json_int(mark, "count") < REPORTS_TO_BELIEVE)
            json_object_set_new(
                mark, "count", json_integer(queue && condition(mark, report, queue) ? json_int(mark, "count") + 1 : 0));
        json_object_set(mark, "reported", json_object_get(report, "reported"));
        behind = json_int(mark, "count") < REPORTS_TO_BELIEVE ? json_text(mark, "name") : behind;
    }
    return behind;
}

typedef struct {
    Cluster *cluster;
    const char *id;
    json_t *marks;
    gint64 seconds;
} Watch;

static json_t *fetch_reports(const Watch *watch, GError **error)
{
    json_auto_t *reply = admin_call(watch->cluster, ADMIN_REPLICATION_REPORTS, NULL, error);
    return reply ? select_reports(reply, watch->id) : NULL;
}

static bool has_passed(json_t *mark, const json_t *report, const json_t *queue);

static bool await_all(const Watch *watch, Condition *condition, const char *complaint, GError **error)
{
    json_each (mark, watch->marks)
        json_object_del(mark, "count");
    for (Retry retry = retry_within(watch->seconds);;) {
        json_auto_t *reports = fetch_reports(watch, error);
        const char *behind = reports ? observe(watch->marks, reports, condition, error) : NULL;
        /* A queue that was taken over from a dead server is older than any mark. */
        json_each (report, condition == has_passed ? reports : NULL)
            behind = find_queue(report, true) ? json_text(report, "name") : behind;
        if (*error || !behind)
            return !*error;
        if (retry_expired(&retry))
            return fail(error, ERROR_BUSY, "After %" G_GINT64_FORMAT " s, server %s %s peer %s.", watch->seconds,
                        behind, complaint, watch->id);
        if (!interrupt_sleep(POLL_MS * G_TIME_SPAN_MILLISECOND, error) || !retry_pause(&retry, error))
            return false;
    }
}

static bool note_start(json_t *mark, const json_t *report, const json_t *queue)
{
    json_object_set(mark, "time", json_object_get(report, "reported"));
    json_object_set(mark, "wals", json_object_get(queue, "size_of_log_queue"));
    return true;
}

/* A roll adds one WAL for each that the server writes to. */
static bool note_growth(json_t *mark, const json_t *, const json_t *queue)
{
    gint64 growth = json_int(queue, "size_of_log_queue") - json_int(mark, "wals");
    json_object_set_new(mark, "open", json_integer(MAX(growth, 1)));
    return true;
}

/* A server that has never had a region has no WAL to roll. */
static bool has_grown(json_t *mark, const json_t *report, const json_t *queue)
{
    return note_growth(mark, report, queue) &&
           (json_int(mark, "wals") == 0 || json_int(queue, "size_of_log_queue") > json_int(mark, "wals"));
}

/* A busy server has shipped a later edit. A quiet one has read its old WALs, and has nothing in flight. */
static bool has_passed(json_t *mark, const json_t *, const json_t *queue)
{
    return json_int(queue, "time_stamp_of_last_shipped_op") > json_int(mark, "time") ||
           (json_int(queue, "size_of_log_queue") <= json_int(mark, "open") && json_int(queue, "replication_lag") == 0);
}

json_t *lag_set_marks(Cluster *cluster, const char *id, bool is_disabled, GError **error)
{
    Watch watch = {cluster, id, .seconds = cluster_patience(cluster)};
    json_auto_t *marks = watch.marks = fetch_reports(&watch, error);
    if (!marks || !await_all(&watch, note_start, "reports no queue for", error))
        return NULL;
    json_each (mark, marks) {
        if (!admin_do(cluster, ADMIN_ROLL_WAL, json_pack("{ss}", "server", json_text(mark, "name")), error))
            return NULL;
    }
    return await_all(&watch, is_disabled ? has_grown : note_growth, "has queued no new WAL for", error)
               ? json_incref(marks)
               : NULL;
}

bool lag_await_marks(Cluster *cluster, const char *id, json_t *marks, gint64 seconds, GError **error)
{
    return await_all(&(Watch){cluster, id, marks, seconds}, has_passed, "still has older edits for", error);
}
