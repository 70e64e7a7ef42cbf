#include "net/tunnel.h"

#include "base/interrupt.h"
#include "net/ssh.h"
#include "net/tunnel_line.h"

#include <curl/curl.h>
#include <unistd.h>

/* A command needs one login. A copy gets a few, since each is encrypted by one thread. Any more are for when all are
 * held up by hosts that do not answer. */
enum { STREAMS_PER_LINE = 6, BUSY_LINES = 4, MAX_LINES = 16 };
enum { MAX_CONNECT_SECONDS = 10 };

static const gint64 HELD_UP = G_TIME_SPAN_SECOND;
/* For this long, a refused login stands for the next ones. Gateways ban those who try too often. */
static const gint64 REFUSAL_STANDS = 2 * G_TIME_SPAN_SECOND;

struct Tunnel {
    const Config *config;
    char *route;
    Exchange exchange; /* whose lock guards the rest */
    GPtrArray *lines;
    GThread *joiner; /* which is logging in */
    bool is_full;    /* the gateway took no further login */
    GError *refusal;
    gint64 refused_at;
};

static void free_tunnel(void *data)
{
    Tunnel *tunnel = data;
    g_ptr_array_unref(tunnel->lines);
    g_mutex_clear(&tunnel->exchange.lock);
    g_cond_clear(&tunnel->exchange.changed);
    g_clear_error(&tunnel->refusal);
    g_free(tunnel->route);
    g_free(tunnel);
}

Tunnel *tunnel_find(const Config *config, const char *route)
{
    Tunnel *tunnel = g_new(Tunnel, 1);
    *tunnel = (Tunnel){config, g_strdup(route), .lines = g_ptr_array_new_with_free_func((GDestroyNotify)line_free)};
    g_mutex_init(&tunnel->exchange.lock);
    g_cond_init(&tunnel->exchange.changed);
    g_autofree char *key = g_strconcat("tunnel ", route, NULL);
    return config_keep(config, key, tunnel, free_tunnel);
}

static bool await_change(Tunnel *tunnel, GError **error)
{
    gint64 end = g_get_monotonic_time() + INTERRUPT_POLL_MS * G_TIME_SPAN_MILLISECOND;
    g_cond_wait_until(&tunnel->exchange.changed, &tunnel->exchange.lock, end);
    return interrupt_check(error);
}

/* Lets go of the lock meanwhile. */
static bool add_line(Tunnel *tunnel, GError **error)
{
    if (tunnel->refusal && g_get_monotonic_time() - tunnel->refused_at < REFUSAL_STANDS)
        return fail(error, ERROR_DENIED, "%s", tunnel->refusal->message);
    tunnel->joiner = g_thread_self();
    g_mutex_unlock(&tunnel->exchange.lock);
    Ssh *ssh = ssh_connect(tunnel->config, "the SSH gateway", tunnel->route, error);
    g_mutex_lock(&tunnel->exchange.lock);
    tunnel->joiner = NULL;
    g_cond_broadcast(&tunnel->exchange.changed);

    Line *line = ssh ? line_new(ssh, &tunnel->exchange, error) : NULL;
    if (line) {
        g_ptr_array_add(tunnel->lines, line);
    } else if (error_is(*error, ERROR_LOST)) {
        (*error)->code = ERROR_UNREACHABLE; /* nothing has gone to the cluster */
    } else if (error_is(*error, ERROR_DENIED)) {
        error_set(&tunnel->refusal, ERROR_DENIED, "%s", (*error)->message);
        tunnel->refused_at = g_get_monotonic_time();
    }
    return line;
}

/* Drops those that have ended, and gives the one with the fewest streams among those that are free to dial. */
static Line *best_line(Tunnel *tunnel)
{
    Line *best = NULL;
    for (guint i = tunnel->lines->len; i-- > 0;) {
        Line *line = tunnel->lines->pdata[i];
        LineState state = line_state(line);
        if (state.has_ended) {
            g_ptr_array_remove_index(tunnel->lines, i);
            tunnel->is_full = false;
        } else if (!state.is_opening && (!best || state.streams <= line_state(best).streams)) {
            best = line;
        }
    }
    return best;
}

static bool needs_line(const Tunnel *tunnel, const Line *best, gint64 waited)
{
    guint count = tunnel->lines->len;
    if (count == 0 || tunnel->is_full)
        return count == 0;
    return best ? line_state(best).streams >= STREAMS_PER_LINE && count < BUSY_LINES
                : waited > HELD_UP && count < MAX_LINES;
}

/* Gives a line that is free to dial for as long as the caller keeps the lock. */
static Line *await_line(Tunnel *tunnel, int timeout_seconds, GError **error)
{
    if (tunnel->joiner == g_thread_self())
        return fail_null(error, ERROR_USAGE, "ProxyJump leads from %s back to itself.", tunnel->route);
    for (gint64 started = g_get_monotonic_time();;) {
        Line *best = best_line(tunnel);
        gint64 waited = g_get_monotonic_time() - started;
        if (!tunnel->joiner && needs_line(tunnel, best, waited)) {
            if (add_line(tunnel, error))
                continue;
            /* A line that is opening a stream just now is worth waiting for. */
            if (error_is(*error, ERROR_INTERRUPTED) || (!best_line(tunnel) && tunnel->lines->len == 0))
                return NULL;
            g_clear_error(error);
            tunnel->is_full = true;
        } else if (best) {
            return best;
        } else if (waited > timeout_seconds * G_TIME_SPAN_SECOND) {
            return fail_null(error, ERROR_UNREACHABLE, "No answer from the SSH gateway %s within %d s.", tunnel->route,
                             timeout_seconds);
        } else if (!await_change(tunnel, error)) {
            return NULL;
        }
    }
}

typedef struct {
    const char *role;
    Address address;
    int timeout_seconds;
    struct sockaddr_un *listener; /* gets where to connect, if that is wanted in place of a descriptor */
    int fd;
} Dial;

static bool explain(const Tunnel *tunnel, const Dial *dial, DialOutcome outcome, GError **error)
{
    static const char *const reasons[] = {
        [DIAL_PENDING] = "there was no answer in time",
        [DIAL_FAILED] = "nothing listens there, or the gateway cannot find the host",
        [DIAL_FORBIDDEN] = "the gateway does not forward there. See AllowTcpForwarding and PermitOpen in sshd_config",
        [DIAL_CUT] = "the gateway hung up",
    };
    return fail(error, outcome == DIAL_FORBIDDEN ? ERROR_DENIED : ERROR_UNREACHABLE,
                "Cannot connect to %s at %s:%d through %s: %s.", dial->role, dial->address.host, dial->address.port,
                tunnel->route, reasons[outcome]);
}

static bool dial_once(Tunnel *tunnel, Dial *dial, DialOutcome *outcome, GError **error)
{
    *outcome = DIAL_PENDING;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tunnel->exchange.lock);
    Line *line = await_line(tunnel, dial->timeout_seconds, error);
    if (!line)
        return false;
    Stream *stream = dial->listener ? stream_new_listener(dial->listener, error) : stream_new_pair(&dial->fd, error);
    if (!stream)
        return false;
    line_dial(line, stream, &dial->address, outcome);
    gint64 deadline = g_get_monotonic_time() + MIN(dial->timeout_seconds, MAX_CONNECT_SECONDS) * G_TIME_SPAN_SECOND;
    while (*outcome == DIAL_PENDING && g_get_monotonic_time() < deadline && await_change(tunnel, error))
        continue;
    if (*outcome == DIAL_CONNECTED) {
        g_clear_error(error);
        return true;
    }
    if (*outcome == DIAL_PENDING)
        line_abandon(line);
    if (!dial->listener)
        close(dial->fd);
    return !*error && explain(tunnel, dial, *outcome, error);
}

/* A line may turn out to be lost only when it is used. */
static bool dial_through(Tunnel *tunnel, Dial *dial, GError **error)
{
    DialOutcome outcome;
    return dial_once(tunnel, dial, &outcome, error) ||
           (outcome == DIAL_CUT && error_forgive(error, ERROR_UNREACHABLE) && dial_once(tunnel, dial, &outcome, error));
}

Socket *tunnel_dial(Tunnel *tunnel, const char *role, const Address *address, int timeout_seconds, GError **error)
{
    Dial dial = {role, *address, timeout_seconds};
    return dial_through(tunnel, &dial, error) ? socket_adopt(dial.fd, role, address, timeout_seconds) : NULL;
}

/* libcurl 7.88 insists on connecting the socket itself. */
static curl_socket_t open_for_curl(void *context, curlsocktype, struct curl_sockaddr *to)
{
    TunnelHttp *http = context;
    Dial dial = {"the HTTP server", http->address, http->timeout_seconds, (struct sockaddr_un *)&to->addr};
    g_clear_error(&http->problem);
    if (!dial_through(http->tunnel, &dial, &http->problem))
        return CURL_SOCKET_BAD;
    to->addrlen = sizeof *dial.listener;
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

bool tunnel_carry(TunnelHttp *http, void *curl, GError **error)
{
    /* With any such path, libcurl resolves no name. */
    curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, "tunnel");
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_for_curl);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, http);
    /* The question about a host key would not fit in libcurl's time for connecting. */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&http->tunnel->exchange.lock);
    return best_line(http->tunnel) || http->tunnel->lines->len > 0 ||
           await_line(http->tunnel, http->timeout_seconds, error);
}
