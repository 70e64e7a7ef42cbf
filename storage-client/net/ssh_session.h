/* A libssh2 session on a socket. One thread at a time owns it.
 *
 * It never blocks, and what it sends is queued. That spares system calls, and it keeps libssh2 from ever having half a
 * packet to send, after which no other channel could be used. */
#pragma once

#include "net/socket.h"
#include "net/ssh_cipher.h"

#include <libssh2.h>
#include <poll.h>

typedef struct {
    Socket *socket;
    int timeout_seconds;
    LIBSSH2_SESSION *session;
    GByteArray *queue;
    size_t sent; /* a prefix of the queue */
    guint64 received;
    bool is_drained; /* there is no use in reading before the next poll */
    GError *problem; /* once set, the connection is cut and every call fails */
} Ssh;

/* Takes the socket. There is no handshake yet. */
Ssh *ssh_new(Socket *socket, int timeout_seconds);
/* Says goodbye, and waits for no answer. */
void ssh_hang_up(Ssh *ssh);
void ssh_close(Ssh *ssh);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ssh, ssh_close)

/* Cuts the connection. Unless it has a problem already, that is ERROR_LOST, for this reason or with NULL libssh2's. */
void ssh_cut(Ssh *ssh, const char *reason);
/* Cuts it, gives its problem, and returns false. */
bool ssh_fail(Ssh *ssh, GError **error);

size_t ssh_backlog(const Ssh *ssh);
/* Sends as much of that as the socket takes. */
void ssh_flush(Ssh *ssh);
/* Flushes, and polls the descriptors. It fills in the first, with its own socket. */
int ssh_poll(Ssh *ssh, struct pollfd *descriptors, size_t count, int milliseconds);

/* Whether libssh2's last failure only calls for a wait. */
bool ssh_would_block(const Ssh *ssh);

/* These make a libssh2 call block, for at most the timeout. The first is for those that give a number. */
#define ssh_call(ssh, call) SSH_REPEAT(ssh, call, result_ == LIBSSH2_ERROR_EAGAIN)
#define ssh_open(ssh, call) SSH_REPEAT(ssh, call, !result_ && ssh_would_block(ssh))

#define SSH_REPEAT(ssh, call, must_wait)                                                                               \
    ({                                                                                                                 \
        g_auto(SshCipherScope) scope_ = ssh_cipher_enter();                                                            \
        gint64 started_ = g_get_monotonic_time();                                                                      \
        typeof(call) result_;                                                                                          \
        do                                                                                                             \
            result_ = (call);                                                                                          \
        while ((must_wait) && ssh_wait(ssh, started_));                                                                \
        result_;                                                                                                       \
    })
bool ssh_wait(Ssh *ssh, gint64 started);
