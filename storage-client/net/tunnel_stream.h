/* One tunnelled connection: an SSH channel, and a local socket whose other end its user has. */
#pragma once

#include "net/ssh_session.h"

#include <sys/un.h>

typedef struct Stream Stream;

/* Gives the user's end, which is non-blocking. */
Stream *stream_new_pair(int *other_end, GError **error);
/* For a user that must call connect. The stream accepts one connection, at an address that only this account can reach.
 */
Stream *stream_new_listener(struct sockaddr_un *address, GError **error);
/* Leaves a channel that is still open to its session. */
void stream_free(Stream *stream);

void stream_attach(Stream *stream, LIBSSH2_CHANNEL *channel, bool is_wanted);

/* What to poll for. */
struct pollfd stream_interest(const Stream *stream, bool may_send);
/* Moves what can be moved, given the events from that poll, and has the session take in all that has arrived. Returns
 * false once the channel has been closed. */
bool stream_pump(Stream *stream, Ssh *ssh, short events);
