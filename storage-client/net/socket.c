#include "net/socket.h"

#include "base/interrupt.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MAX_CONNECT_SECONDS = 10, MAX_DELIMITED_SIZE = 1 << 20, MAX_PARTS = 4 };

struct Socket {
    int fd;
    int timeout_seconds;
    char *peer;
    SocketLayer *layer;
    Socket *below;     /* the same connection without the layer, and with the bytes read ahead */
    size_t start, end; /* of the unread bytes in `ahead` */
    guint8 ahead[2048];
};

Address address_of(const char *host, int port)
{
    Address address = {.port = port};
    g_strlcpy(address.host, host, sizeof address.host);
    return address;
}

bool address_parse(const char *text, int default_port, Address *address, GError **error)
{
    g_autofree char *url = g_strconcat("tcp://", text, NULL);
    g_autofree char *host = NULL;
    int port;
    if (strpbrk(text, "/@?#") || !g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, &port, NULL) || !*host ||
        strlen(host) >= sizeof address->host)
        return fail(error, ERROR_USAGE, "'%s' is not a host name with an optional port.", text);
    *address = address_of(host, port < 0 ? default_port : port);
    return true;
}

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

bool address_is_loopback(const char *host)
{
    struct addrinfo *found;
    if (getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        return false;
    bool all = true;
    for (const struct addrinfo *each = found; each; each = each->ai_next)
        all &= is_loopback(each->ai_addr);
    freeaddrinfo(found);
    return all;
}

static gint64 deadline_after(int seconds)
{
    return g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
}

static bool await(const Socket *socket, short events, gint64 deadline, GError **error)
{
    while (interrupt_check(error)) {
        if (poll(&(struct pollfd){.fd = socket->fd, .events = events}, 1, INTERRUPT_POLL_MS) > 0)
            return true;
        if (g_get_monotonic_time() >= deadline)
            return fail(error, ERROR_LOST, "No answer from %s within %d s.", socket->peer, socket->timeout_seconds);
    }
    return false;
}

static bool connect_to(Socket *self, const struct addrinfo *to, GError **error)
{
    if (self->fd >= 0)
        close(self->fd);
    self->fd = socket(to->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    int problem = self->fd < 0 || connect(self->fd, to->ai_addr, to->ai_addrlen) != 0 ? errno : 0;
    if (problem == EINPROGRESS) {
        if (await(self, POLLOUT, deadline_after(MIN(self->timeout_seconds, MAX_CONNECT_SECONDS)), error))
            getsockopt(self->fd, SOL_SOCKET, SO_ERROR, &problem, &(socklen_t){sizeof problem});
        else if (error_forgive(error, ERROR_LOST))
            problem = ETIMEDOUT;
        else
            return false;
    }
    if (problem)
        return fail(error, ERROR_UNREACHABLE, "Cannot connect to %s: %s.", self->peer, g_strerror(problem));
    setsockopt(self->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    g_clear_error(error);
    return true;
}

Socket *socket_adopt(int fd, const char *role, const Address *address, int timeout_seconds)
{
    Socket *socket = g_new0(Socket, 1);
    socket->fd = fd;
    socket->timeout_seconds = timeout_seconds;
    socket->peer = g_strdup_printf("%s at %s:%d", role, address->host, address->port);
    return socket;
}

Socket *socket_dial(const char *role, const Address *address, int timeout_seconds, GError **error)
{
    g_autoptr(Socket) socket = socket_adopt(-1, role, address, timeout_seconds);
    g_autofree char *port = g_strdup_printf("%d", address->port);
    struct addrinfo *found;
    int status = getaddrinfo(address->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0)
        return fail_null(error, ERROR_UNREACHABLE, "Cannot find %s: %s.", socket->peer, gai_strerror(status));
    bool connected = false;
    for (const struct addrinfo *to = found; to && !connected && !error_is(*error, ERROR_INTERRUPTED); to = to->ai_next)
        connected = connect_to(socket, to, error);
    freeaddrinfo(found);
    return connected ? g_steal_pointer(&socket) : NULL;
}

void socket_close(Socket *socket)
{
    if (socket->layer)
        socket->layer->free(socket->layer);
    if (socket->fd >= 0)
        close(socket->fd);
    g_free(socket->peer);
    g_free(socket->below);
    g_free(socket);
}

void socket_add_layer(Socket *socket, SocketLayer *layer)
{
    g_assert(!socket->layer);
    socket->below = g_memdup2(socket, sizeof *socket);
    socket->layer = layer;
}

int socket_descriptor(const Socket *socket)
{
    return socket->fd;
}

const char *socket_peer(const Socket *socket)
{
    return socket->peer;
}

void socket_set_timeout(Socket *socket, int seconds)
{
    socket->timeout_seconds = seconds;
    if (socket->below)
        socket->below->timeout_seconds = seconds;
}

bool socket_has_ended(const Socket *socket)
{
    return poll(&(struct pollfd){.fd = socket->fd, .events = POLLRDHUP}, 1, 0) > 0;
}

/* Waits after a call that would have blocked, and fails after any other. */
static bool recover(const Socket *socket, ssize_t result, short events, gint64 deadline, GError **error)
{
    if (result < 0 && (errno == EAGAIN || errno == EINTR))
        return await(socket, events, deadline, error);
    return fail(error, ERROR_LOST, "Lost the connection to %s: %s.", socket->peer,
                result < 0 ? g_strerror(errno) : "it hung up");
}

bool socket_send_parts(Socket *socket, const Bytes *parts, size_t count, GError **error)
{
    if (socket->layer)
        return socket->layer->send(socket->layer, socket->below, parts, count, error);
    g_assert(count <= MAX_PARTS);
    struct iovec vectors[MAX_PARTS];
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        vectors[i] = (struct iovec){parts[i].data, parts[i].len};
        left += parts[i].len;
    }
    gint64 deadline = deadline_after(socket->timeout_seconds);
    while (left > 0) {
        ssize_t sent = sendmsg(socket->fd, &(struct msghdr){.msg_iov = vectors, .msg_iovlen = count}, MSG_NOSIGNAL);
        if (sent <= 0 && !recover(socket, sent, POLLOUT, deadline, error))
            return false;
        for (size_t i = 0; sent > 0 && i < count; i++) {
            size_t step = MIN((size_t)sent, vectors[i].iov_len);
            if (step > 0)
                vectors[i] = (struct iovec){(char *)vectors[i].iov_base + step, vectors[i].iov_len - step};
            sent -= (ssize_t)step;
            left -= step;
        }
    }
    return true;
}

bool socket_send(Socket *socket, Bytes bytes, GError **error)
{
    return socket_send_parts(socket, &bytes, 1, error);
}

bool socket_send_frame(Socket *socket, Bytes bytes, GError **error)
{
    guint32 size = GUINT32_TO_BE((guint32)bytes.len);
    return socket_send_parts(socket, (Bytes[]){{sizeof size, (guint8 *)&size}, bytes}, 2, error);
}

/* Bulk data lands in the caller's buffer, and the same system call reads ahead into the next header. */
bool socket_receive(Socket *socket, void *buffer, size_t size, GError **error)
{
    if (socket->layer)
        return socket->layer->receive(socket->layer, socket->below, buffer, size, error);
    size_t done = MIN(size, socket->end - socket->start);
    if (done > 0)
        memcpy(buffer, socket->ahead + socket->start, done);
    socket->start += done;
    gint64 deadline = done < size ? deadline_after(socket->timeout_seconds) : 0;
    while (done < size) {
        struct iovec vectors[] = {{(char *)buffer + done, size - done}, {socket->ahead, sizeof socket->ahead}};
        ssize_t got = readv(socket->fd, vectors, 2);
        if (got <= 0) {
            if (!recover(socket, got, POLLIN, deadline, error))
                return false;
            continue;
        }
        size_t wanted = MIN((size_t)got, size - done);
        done += wanted;
        socket->start = 0;
        socket->end = (size_t)got - wanted;
    }
    return true;
}

bool socket_reject_reply(const Socket *socket, GError **error)
{
    return fail(error, ERROR_FAILED, "Cannot understand the reply from %s. Is that the right address?", socket->peer);
}

static GByteArray *receive_bounded(Socket *socket, guint64 size, size_t limit, GError **error)
{
    if (size > limit)
        return fail_null(error, ERROR_FAILED,
                         "A reply from %s claims %" G_GUINT64_FORMAT
                         " bytes, above the limit of %zu. Is that the right address?",
                         socket->peer, size, limit);
    g_autoptr(GByteArray) body = g_byte_array_set_size(g_byte_array_new(), (guint)size);
    return socket_receive(socket, body->data, body->len, error) ? g_steal_pointer(&body) : NULL;
}

GByteArray *socket_receive_frame(Socket *socket, size_t limit, GError **error)
{
    guint32 size = 0;
    if (!socket_receive(socket, &size, sizeof size, error))
        return NULL;
    return receive_bounded(socket, GUINT32_FROM_BE(size), limit, error);
}

void *socket_receive_delimited(Socket *socket, const ProtobufCMessageDescriptor *type, GError **error)
{
    guint8 varint[5] = {};
    size_t length = 0;
    do {
        if (!socket_receive(socket, &varint[length++], 1, error))
            return NULL;
    } while (varint[length - 1] & 0x80 && length < sizeof varint);
    guint64 size = wire_get_varint(&(WireReader){.rest = {length, varint}});
    g_autoptr(GByteArray) body = receive_bounded(socket, size, MAX_DELIMITED_SIZE, error);
    void *message = body ? wire_unpack(type, bytes_of_array(body)) : NULL;
    if (body && !message)
        socket_reject_reply(socket, error);
    return message;
}
