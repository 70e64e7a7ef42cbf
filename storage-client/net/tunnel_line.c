#include "net/tunnel_line.h"

#include "base/parallel.h"

#include <sys/eventfd.h>
#include <unistd.h>

/* Streams are not read while this much waits to be sent. */
enum { MAX_BACKLOG = 256 << 10 };
enum { TICK_MS = 250 };
enum { POLL_SESSION, POLL_BELL, POLL_STREAMS };

struct Line {
    Ssh *ssh;
    GThread *thread;
    int bell;
    GPtrArray *streams;
    GArray *polled; /* of pollfd */
    gint64 last_heard, probed;
    _Atomic bool must_stop;

    Exchange *exchange; /* whose lock guards the rest */
    LineState state;
    Stream *dialled; /* NULL if what is being opened is a probe */
    Address address;
    DialOutcome *outcome;
};

/* Call with the lock. */
static void end_opening(Line *line, DialOutcome outcome)
{
    if (line->outcome)
        *line->outcome = outcome;
    g_clear_pointer(&line->dialled, stream_free);
    line->outcome = NULL;
    line->state.is_opening = false;
    line->state.streams = line->streams->len;
    g_cond_broadcast(&line->exchange->changed);
}

/* The keep-alive asks for a kind of channel that there is not, which a server must refuse. libssh2's own would leave
 * every answer in memory, and nothing in it reads a session that has no channel. */
static LIBSSH2_CHANNEL *request_channel(const Line *line)
{
    static const char probe[] = "keepalive@openssh.com";
    LIBSSH2_SESSION *session = line->ssh->session;
    if (line->dialled)
        return libssh2_channel_direct_tcpip(session, line->address.host, line->address.port);
    return libssh2_channel_open_ex(session, probe, sizeof probe - 1, 0, LIBSSH2_CHANNEL_PACKET_DEFAULT, NULL, 0);
}

static void go_on_opening(Line *line)
{
    LIBSSH2_CHANNEL *channel = request_channel(line);
    char *message;
    int cause = libssh2_session_last_error(line->ssh->session, &message, NULL, 0);
    if (!channel && cause == LIBSSH2_ERROR_EAGAIN)
        return;
    if (!channel && cause != LIBSSH2_ERROR_CHANNEL_FAILURE && cause != LIBSSH2_ERROR_TIMEOUT) {
        ssh_cut(line->ssh, NULL);
        return;
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&line->exchange->lock);
    if (channel && line->dialled) {
        stream_attach(line->dialled, channel, line->outcome);
        g_ptr_array_add(line->streams, g_steal_pointer(&line->dialled));
    }
    end_opening(line, channel ? DIAL_CONNECTED : strstr(message, "prohibited") ? DIAL_FORBIDDEN : DIAL_FAILED);
}

/* Starts a probe if one is due, and cuts the line if one has had no answer. Call with the lock. */
static void keep_alive(Line *line)
{
    gint64 now = g_get_monotonic_time();
    gint64 timeout = line->ssh->timeout_seconds * G_TIME_SPAN_SECOND;
    bool has_unread = line->streams->len == 0 && !line->ssh->is_drained;
    if (!line->state.is_opening && (has_unread || now - line->last_heard > timeout / 2)) {
        line->state.is_opening = true;
        line->probed = line->probed > line->last_heard ? line->probed : now;
    } else if (line->probed > line->last_heard && line->ssh->is_drained && now - line->probed > timeout) {
        ssh_cut(line->ssh, "it fell silent");
    }
}

static void pump_streams(Line *line)
{
    for (guint i = line->streams->len; i-- > 0;) {
        guint place = POLL_STREAMS + i;
        short events = place < line->polled->len ? g_array_index(line->polled, struct pollfd, place).revents : 0;
        if (!stream_pump(line->streams->pdata[i], line->ssh, events))
            g_ptr_array_remove_index(line->streams, i);
    }
}

static void await_work(Line *line, int milliseconds)
{
    g_array_set_size(line->polled, POLL_STREAMS + line->streams->len);
    struct pollfd *polled = (struct pollfd *)line->polled->data;
    polled[POLL_BELL] = (struct pollfd){line->bell, POLLIN};
    for (guint i = 0; i < line->streams->len; i++)
        polled[POLL_STREAMS + i] = stream_interest(line->streams->pdata[i], ssh_backlog(line->ssh) < MAX_BACKLOG);
    ssh_poll(line->ssh, polled, line->polled->len, milliseconds);
    eventfd_t rings;
    if (polled[POLL_BELL].revents)
        eventfd_read(line->bell, &rings);
}

static void *run_line(void *data)
{
    g_auto(SshCipherScope) scope = ssh_cipher_enter();
    Line *line = data;
    Ssh *ssh = line->ssh;
    for (bool is_last = false; !is_last && !ssh->problem;) {
        g_mutex_lock(&line->exchange->lock);
        keep_alive(line);
        line->state.streams = line->streams->len;
        bool is_opening = line->state.is_opening;
        is_last = line->must_stop;
        g_mutex_unlock(&line->exchange->lock);

        guint64 received = ssh->received;
        if (is_opening)
            go_on_opening(line);
        pump_streams(line);
        /* A call for one channel takes in what has come for all, so then each needs another look. */
        bool has_heard = ssh->received != received;
        line->last_heard = has_heard ? g_get_monotonic_time() : line->last_heard;
        await_work(line, has_heard || is_last ? 0 : TICK_MS);
    }
    /* The line must count as ended before any user sees its socket close, and dials again. */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&line->exchange->lock);
    line->state.has_ended = true;
    g_ptr_array_set_size(line->streams, 0);
    end_opening(line, DIAL_CUT);
    ssh_hang_up(ssh);
    return NULL;
}

Line *line_new(Ssh *ssh, Exchange *exchange, GError **error)
{
    int bell = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (bell < 0) {
        error_set_errno(error, "Cannot start a tunnel");
        ssh_close(ssh);
        return NULL;
    }
    Line *line = g_new(Line, 1);
    *line = (Line){
        .ssh = ssh,
        .bell = bell,
        .streams = g_ptr_array_new_with_free_func((GDestroyNotify)stream_free),
        .polled = g_array_new(FALSE, TRUE, sizeof(struct pollfd)),
        .last_heard = g_get_monotonic_time(),
        .exchange = exchange,
    };
    line->thread = parallel_spawn(run_line, line);
    return line;
}

void line_free(Line *line)
{
    line->must_stop = true;
    eventfd_write(line->bell, 1);
    g_thread_join(line->thread);
    ssh_close(line->ssh);
    close(line->bell);
    g_ptr_array_unref(line->streams);
    g_array_unref(line->polled);
    g_free(line);
}

LineState line_state(const Line *line)
{
    return line->state;
}

void line_dial(Line *line, Stream *stream, const Address *address, DialOutcome *outcome)
{
    line->state.is_opening = true;
    line->dialled = stream;
    line->address = *address;
    line->outcome = outcome;
    eventfd_write(line->bell, 1);
}

void line_abandon(Line *line)
{
    line->outcome = NULL;
}
