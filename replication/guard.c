#include "replication/guard.h"

#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/program.h"
#include "replication/job.h"
#include "replication/journal.h"
#include "replication/restore/swap.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* The two share a socket, whose closing tells of a death at once. Each message is one byte. */
enum { LINE = 3, READY = 'r', BEAT = 'b', DISMISSED = 'd' };
enum { BEATS_PER_SECOND = 4, LEASE_SECONDS = 5 };

struct Guard {
    int line;
    GThread *heart;
    GAsyncQueue *dismissal;
};

static void say(int line, char message)
{
    send(line, &message, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* Gives 0 after one beat's time with no word, and -1 once the other side has gone. */
static int hear(int line)
{
    char message;
    if (poll(&(struct pollfd){line, POLLIN}, 1, 1000 / BEATS_PER_SECOND) <= 0)
        return 0;
    return read(line, &message, 1) == 1 ? message : -1;
}

static void *beat(void *data)
{
    const Guard *guard = data;
    while (!g_async_queue_timeout_pop(guard->dismissal, G_TIME_SPAN_SECOND / BEATS_PER_SECOND))
        say(guard->line, BEAT);
    return NULL;
}

static void leave_session(void *)
{
    setsid();
}

static bool spawn(const Session *session, const Location *home, const char *job, gint64 silence, int line,
                  GError **error)
{
    g_autofree char *seconds = g_strdup_printf("%" G_GINT64_FORMAT, silence);
    const char *config = config_path(session->config);
    g_autofree char *program = program_path();
    const char *argv[] = {
        program, "hbsh-guard", "-C", home->name, "guard_job", job, seconds, config ? "--config" : NULL, config, NULL};
    GSpawnFlags flags = G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    g_autoptr(GError) problem = NULL;
    return g_spawn_async_with_pipes_and_fds(NULL, argv, NULL, flags, leave_session, NULL, -1, -1, -1, &line,
                                            &(int){LINE}, 1, NULL, NULL, NULL, NULL, &problem) ||
           fail(error, ERROR_FAILED, "%s", problem->message);
}

static bool await_ready(int line, int seconds, GError **error)
{
    int heard = 0;
    for (Retry retry = retry_within(seconds); !heard && !retry_expired(&retry); heard = hear(line)) {
        if (!interrupt_check(error))
            return false;
    }
    return heard == READY || fail(error, ERROR_FAILED, "It could not reach the journal. Does hbsh.conf still read?");
}

Guard *guard_start(const Session *session, const Location *home, const char *job, gint64 silence, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_set_errno(error, "Cannot start the job's guard");
        return NULL;
    }
    bool started = spawn(session, home, job, silence, ends[1], error);
    close(ends[1]);
    if (!started || !await_ready(ends[0], 3 * file_store_timeout(home->files), error)) {
        say(ends[0], DISMISSED);
        close(ends[0]);
        g_prefix_error(error, "Cannot start the job's guard: ");
        return NULL;
    }
    Guard *guard = g_new(Guard, 1);
    *guard = (Guard){.line = ends[0], .dismissal = g_async_queue_new()};
    guard->heart = parallel_spawn(beat, guard);
    return guard;
}

void guard_dismiss(Guard *guard)
{
    g_async_queue_push(guard->dismissal, guard);
    g_thread_join(guard->heart);
    g_async_queue_unref(guard->dismissal);
    say(guard->line, DISMISSED);
    close(guard->line);
    g_free(guard);
}

/* Returns whether the job's process is dead. Silence is counted in beats, so that a frozen machine is no alarm. */
static bool watch(const Location *home, const char *table, pid_t owner, gint64 silence)
{
    for (gint64 missed = 0;;) {
        int heard = hear(LINE);
        if (heard == DISMISSED || heard < 0)
            return heard < 0;
        missed = heard ? 0 : missed + 1;
        /* It must never wake up and go on from where it stood. */
        if (missed >= silence * BEATS_PER_SECOND && swap_is_under_way(home, table))
            kill(owner, SIGKILL);
    }
}

json_t *guard_run(Session *session, const json_t *args, GError **error)
{
    g_auto(Shield) shield = shield_raise();
    const char *id = json_text(args, "id");
    struct ucred owner;
    if (getsockopt(LINE, SOL_SOCKET, SO_PEERCRED, &owner, &(socklen_t){sizeof owner}) != 0 || owner.pid <= 0)
        return fail_null(error, ERROR_USAGE, "hbsh starts guard_job by itself. To finish a job, use resume_job.");
    Location *home = journal_check_id(id, error) ? location_find(session, NULL, error) : NULL;
    json_auto_t *record =
        home && location_adopt(home, &(FileAttributes){}, 0700, error) ? journal_read(home->files, id, error) : NULL;
    if (!record)
        return NULL;
    /* Whoever kills every hbsh by name must leave this one to put the table back. */
    prctl(PR_SET_NAME, "guard");
    say(LINE, READY);
    if (!watch(home, json_text(record, "table"), owner.pid, json_int(args, "silence")))
        return json_object();
    /* A lease that stays taken is that of someone who is putting the table back. */
    Retry for_lease = retry_within(LEASE_SECONDS);
    Retry for_servers = retry_within(cluster_patience(session_cluster(session)));
    while (!job_put_back_dead(session, home, id, error)) {
        if (!retry_again(lease_is_in_the_way(*error) ? &for_lease : &for_servers, error))
            return NULL;
    }
    return json_object();
}
