/* TCP connections on which every call has a deadline and can be interrupted. */
#pragma once

#include "base/wire.h"

typedef struct Socket Socket;

typedef struct {
    char host[256];
    int port;
} Address;

/* Reads HOST, HOST:PORT or [IPV6]:PORT. */
bool address_parse(const char *text, int default_port, Address *address, GError **error);
Address address_of(const char *host, int port);
/* Whether every address that the host resolves to is a loopback one. */
bool address_is_loopback(const char *host);

/* `role` names the peer in errors, as in "the NameNode". Failure is ERROR_UNREACHABLE. */
Socket *socket_dial(const char *role, const Address *address, int timeout_seconds, GError **error);
/* Takes over a connected, non-blocking descriptor that leads to that address. */
Socket *socket_adopt(int fd, const char *role, const Address *address, int timeout_seconds);
void socket_close(Socket *socket);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Socket, socket_close)

int socket_descriptor(const Socket *socket);
/* As in "the NameNode at host:8020". */
const char *socket_peer(const Socket *socket);
void socket_set_timeout(Socket *socket, int seconds);
/* Whether the peer has hung up, as servers do on idle connections. */
bool socket_has_ended(const Socket *socket);

/* These move all the bytes, or fail with ERROR_LOST. */
bool socket_send(Socket *socket, Bytes bytes, GError **error);
bool socket_send_parts(Socket *socket, const Bytes *parts, size_t count, GError **error);
/* A 4-byte length, then the bytes. */
bool socket_send_frame(Socket *socket, Bytes bytes, GError **error);
bool socket_receive(Socket *socket, void *buffer, size_t size, GError **error);

/* Reads a 4-byte length and that many bytes. A length above the limit is refused unread. */
GByteArray *socket_receive_frame(Socket *socket, size_t limit, GError **error);
/* Reads a small message behind a varint length. The caller frees it. */
void *socket_receive_delimited(Socket *socket, const ProtobufCMessageDescriptor *type, GError **error);

/* Stands between a socket's user and the wire, which it reaches through `below`. */
typedef struct SocketLayer SocketLayer;
struct SocketLayer {
    bool (*send)(SocketLayer *layer, Socket *below, const Bytes *parts, size_t count, GError **error);
    bool (*receive)(SocketLayer *layer, Socket *below, guint8 *buffer, size_t size, GError **error);
    void (*free)(SocketLayer *layer);
};

/* All that is sent and received from now on passes through the layer, which the socket then owns. */
void socket_add_layer(Socket *socket, SocketLayer *layer);

/* Sets the error for a reply that makes no sense, and returns false. */
bool socket_reject_reply(const Socket *socket, GError **error);
