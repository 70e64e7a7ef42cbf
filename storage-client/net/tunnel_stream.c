#include "net/tunnel_stream.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

/* libssh2 puts at most 32,700 bytes in a packet. */
enum { BUFFER_SIZE = 4 * 32700 };

typedef struct {
    size_t start, end;
    char bytes[BUFFER_SIZE];
} Buffer;

struct Stream {
    int fd;     /* -1 while the channel is being closed */
    char *path; /* while that is a listener */
    LIBSSH2_CHANNEL *channel;
    Buffer up, down;
};

static Stream *new_stream(int fd)
{
    Stream *stream = g_new0(Stream, 1);
    stream->fd = fd;
    return stream;
}

Stream *stream_new_pair(int *other_end, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) != 0) {
        error_set_errno(error, "Cannot make a socket");
        return NULL;
    }
    *other_end = ends[1];
    return new_stream(ends[0]);
}

Stream *stream_new_listener(struct sockaddr_un *address, GError **error)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    g_autofree char *directory = g_build_filename(g_get_tmp_dir(), "hbsh-XXXXXX", NULL);
    if (strlen(directory) + sizeof "/s" > sizeof address->sun_path)
        return fail_null(error, ERROR_USAGE, "TMPDIR is too long to hold a socket.");
    if (!g_mkdtemp_full(directory, 0700))
        return fail_null(error, ERROR_FAILED, "Cannot make a directory in %s: %s.", g_get_tmp_dir(), g_strerror(errno));
    Stream *stream = new_stream(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    stream->path = g_build_filename(directory, "s", NULL);
    g_strlcpy(address->sun_path, stream->path, sizeof address->sun_path);
    if (stream->fd >= 0 && bind(stream->fd, (struct sockaddr *)address, sizeof *address) == 0 &&
        listen(stream->fd, 1) == 0)
        return stream;
    error_set_errno(error, "Cannot make the socket %s", stream->path);
    stream_free(stream);
    return NULL;
}

static void replace_socket(Stream *stream, int fd)
{
    if (stream->fd >= 0)
        close(stream->fd);
    stream->fd = fd;
    g_autofree char *path = g_steal_pointer(&stream->path);
    if (path) {
        g_autofree char *directory = g_path_get_dirname(path);
        unlink(path);
        rmdir(directory);
    }
}

void stream_free(Stream *stream)
{
    replace_socket(stream, -1);
    g_free(stream);
}

void stream_attach(Stream *stream, LIBSSH2_CHANNEL *channel, bool is_wanted)
{
    stream->channel = channel;
    if (!is_wanted)
        replace_socket(stream, -1);
}

static bool is_empty(const Buffer *buffer)
{
    return buffer->start == buffer->end;
}

struct pollfd stream_interest(const Stream *stream, bool may_send)
{
    short events = (short)((may_send && is_empty(&stream->up) ? POLLIN : 0) | (is_empty(&stream->down) ? 0 : POLLOUT));
    return (struct pollfd){events ? stream->fd : -1, events};
}

/* Gives the count of bytes that a libssh2 call moved. */
static size_t moved(Ssh *ssh, ssize_t result)
{
    if (result < 0 && result != LIBSSH2_ERROR_EAGAIN)
        ssh_cut(ssh, NULL);
    return (size_t)MAX(result, 0);
}

/* No user shuts only half of its socket, so the end of its bytes is the end of the stream. */
static void pump_up(Stream *stream, Ssh *ssh, bool is_readable)
{
    Buffer *up = &stream->up;
    if (is_readable && is_empty(up)) {
        ssize_t got = recv(stream->fd, up->bytes, sizeof up->bytes, 0);
        up->start = 0;
        up->end = (size_t)MAX(got, 0);
        if (got == 0 || (got < 0 && errno != EAGAIN))
            replace_socket(stream, -1);
    }
    for (size_t done = 1; done > 0 && !is_empty(up); up->start += done)
        done = moved(ssh, libssh2_channel_write(stream->channel, up->bytes + up->start, up->end - up->start));
}

/* What a user that has gone would have got is dropped, while its last bytes are still sent. */
static void pump_down(Stream *stream, Ssh *ssh)
{
    Buffer *down = &stream->down;
    while (true) {
        if (is_empty(down)) {
            down->start = 0;
            down->end = moved(ssh, libssh2_channel_read(stream->channel, down->bytes, sizeof down->bytes));
        }
        if (is_empty(down) || stream->path)
            break;
        ssize_t sent = send(stream->fd, down->bytes + down->start, down->end - down->start, MSG_NOSIGNAL);
        down->start = sent < 0 && errno != EAGAIN ? down->end : down->start + (size_t)MAX(sent, 0);
        if (!is_empty(down))
            break;
    }
    if (!is_empty(down))
        moved(ssh, libssh2_channel_read(stream->channel, down->bytes, 0));
    else if (!stream->path && libssh2_channel_eof(stream->channel))
        replace_socket(stream, -1);
}

bool stream_pump(Stream *stream, Ssh *ssh, short events)
{
    if (stream->path && events)
        replace_socket(stream, accept4(stream->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (stream->fd >= 0)
        pump_up(stream, ssh, events & ~POLLOUT);
    if (stream->fd >= 0)
        pump_down(stream, ssh);
    return stream->fd >= 0 || libssh2_channel_free(stream->channel) == LIBSSH2_ERROR_EAGAIN;
}
