/* Who and how much `hbsh serve` lets in: connections, requests under way, and their bodies. Threads may share it. */
#pragma once

#include "base/error.h"

enum {
    STRANGER_SECONDS = 10,      /* how long a connection may last without having shown a token */
    MAX_HELD_BYTES = 256 << 20, /* in the bodies of all requests together */
};

typedef struct Admission Admission;

Admission *admission_new(unsigned max_connections);
void admission_free(Admission *admission);

/* The descriptor must stay open until the connection has left. */
void admission_arrive(Admission *admission, const void *connection, int fd);
void admission_leave(Admission *admission, const void *connection);
/* Hangs up on the strangers whose time is over, however they have trickled their bytes. */
void admission_dismiss_strangers(Admission *admission);

/* For a request with a good token. One that is let in must be ended. */
bool admission_begin(Admission *admission, const void *connection, GError **error);
bool admission_hold(Admission *admission, size_t bytes, GError **error);
void admission_release(Admission *admission, size_t bytes);
void admission_end(Admission *admission);

/* Lets no more requests in, and says whether all have ended. */
bool admission_close(Admission *admission);
