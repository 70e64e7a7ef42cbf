#include "net/ssh_session.h"

#include "base/interrupt.h"

#include <errno.h>
#include <sys/socket.h>

enum { BATCH_SIZE = 256 << 10 };

void ssh_cut(Ssh *ssh, const char *reason)
{
    char *message;
    libssh2_session_last_error(ssh->session, &message, NULL, 0);
    if (!ssh->problem)
        error_set(&ssh->problem, ERROR_LOST, "Lost the connection to %s: %s.", socket_peer(ssh->socket),
                  reason ? reason : message);
    shutdown(socket_descriptor(ssh->socket), SHUT_RDWR);
}

bool ssh_fail(Ssh *ssh, GError **error)
{
    ssh_cut(ssh, NULL);
    return fail(error, (ErrorKind)ssh->problem->code, "%s", ssh->problem->message);
}

size_t ssh_backlog(const Ssh *ssh)
{
    return ssh->queue->len - ssh->sent;
}

void ssh_flush(Ssh *ssh)
{
    if (ssh_backlog(ssh) == 0)
        return;
    ssize_t sent = send(socket_descriptor(ssh->socket), ssh->queue->data + ssh->sent, ssh_backlog(ssh), MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN && errno != EINTR)
        ssh_cut(ssh, g_strerror(errno));
    ssh->sent += (size_t)MAX(sent, 0);
    if (ssh->sent >= ssh_backlog(ssh)) {
        g_byte_array_remove_range(ssh->queue, 0, (guint)ssh->sent);
        ssh->sent = 0;
    }
}

/* libssh2 talks to the agent through these two as well. */
static ssize_t on_send(libssh2_socket_t fd, const void *bytes, size_t size, int, void **context)
{
    Ssh *ssh = *context;
    if (fd != socket_descriptor(ssh->socket))
        return send(fd, bytes, size, MSG_NOSIGNAL) == (ssize_t)size ? (ssize_t)size : -EPIPE;
    if (ssh->problem)
        return -EPIPE;
    size_t batches = ssh_backlog(ssh) / BATCH_SIZE;
    g_byte_array_append(ssh->queue, bytes, (guint)size);
    if (ssh_backlog(ssh) / BATCH_SIZE > batches)
        ssh_flush(ssh);
    return (ssize_t)size;
}

static ssize_t on_receive(libssh2_socket_t fd, void *buffer, size_t size, int, void **context)
{
    Ssh *ssh = *context;
    if (fd != socket_descriptor(ssh->socket))
        return recv(fd, buffer, size, MSG_WAITALL) == (ssize_t)size ? (ssize_t)size : -EPIPE;
    /* libssh2 looks for input before each packet that it sends. */
    if (ssh->problem || ssh->is_drained)
        return ssh->problem ? -EPIPE : -EAGAIN;
    ssize_t got = recv(fd, buffer, size, 0);
    ssh->is_drained = got < (ssize_t)size;
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return -EAGAIN;
    if (got <= 0) {
        ssh_cut(ssh, got < 0 ? g_strerror(errno) : "it hung up");
        return -EPIPE;
    }
    ssh->received += (guint64)got;
    return got;
}

int ssh_poll(Ssh *ssh, struct pollfd *descriptors, size_t count, int milliseconds)
{
    ssh_flush(ssh);
    descriptors[0] = (struct pollfd){socket_descriptor(ssh->socket), ssh_backlog(ssh) ? POLLIN | POLLOUT : POLLIN};
    int ready = poll(descriptors, count, milliseconds);
    ssh->is_drained = !(descriptors[0].revents & ~POLLOUT);
    return ready;
}

bool ssh_would_block(const Ssh *ssh)
{
    return libssh2_session_last_errno(ssh->session) == LIBSSH2_ERROR_EAGAIN;
}

/* A wait that gives up has the call made once more, so that libssh2 fails it and frees what it holds. */
bool ssh_wait(Ssh *ssh, gint64 started)
{
    if (ssh->problem)
        return false;
    int seconds = ssh->timeout_seconds;
    struct pollfd own;
    bool is_ready = ssh_poll(ssh, &own, 1, INTERRUPT_POLL_MS) > 0;
    if (g_get_monotonic_time() - started > seconds * G_TIME_SPAN_SECOND)
        error_set(&ssh->problem, ERROR_LOST, "No answer from %s within %d s.", socket_peer(ssh->socket), seconds);
    else if (!is_ready)
        interrupt_check(&ssh->problem);
    return true;
}

static void *start_library(void *)
{
    libssh2_init(0);
    return NULL;
}

/* Release 1.10 lacks the function that 1.11 would rather have. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

Ssh *ssh_new(Socket *socket, int timeout_seconds)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, start_library, NULL);
    Ssh *ssh = g_new(Ssh, 1);
    *ssh = (Ssh){socket, timeout_seconds, libssh2_session_init_ex(NULL, NULL, NULL, ssh), g_byte_array_new()};
    libssh2_session_set_blocking(ssh->session, 0);
    libssh2_session_callback_set(ssh->session, LIBSSH2_CALLBACK_SEND, on_send);
    libssh2_session_callback_set(ssh->session, LIBSSH2_CALLBACK_RECV, on_receive);
    return ssh;
}

void ssh_hang_up(Ssh *ssh)
{
    if (!ssh->problem) {
        libssh2_session_disconnect(ssh->session, "done");
        ssh_flush(ssh);
    }
    ssh_cut(ssh, "it was closed");
}

void ssh_close(Ssh *ssh)
{
    ssh_hang_up(ssh);
    libssh2_session_free(ssh->session);
    socket_close(ssh->socket);
    g_byte_array_unref(ssh->queue);
    g_error_free(ssh->problem);
    g_free(ssh);
}
