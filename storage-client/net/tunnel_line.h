/* One login to a gateway, with the thread that owns its session and moves the bytes of its streams. */
#pragma once

#include "net/tunnel_stream.h"

/* What a tunnel's lines share with it. */
typedef struct {
    GMutex lock;
    GCond changed;
} Exchange;

typedef enum { DIAL_PENDING, DIAL_CONNECTED, DIAL_FAILED, DIAL_FORBIDDEN, DIAL_CUT } DialOutcome;

typedef struct Line Line;

typedef struct {
    bool is_opening; /* libssh2 opens one channel at a time */
    bool has_ended;
    guint streams;
} LineState;

/* Takes the session. */
Line *line_new(Ssh *ssh, Exchange *exchange, GError **error);
/* Unless the line has ended, the caller must not hold the lock. */
void line_free(Line *line);

/* The caller of the rest holds the lock. */
LineState line_state(const Line *line);
/* Takes the stream, on a line that is not opening another. The outcome is set later, under the lock. */
void line_dial(Line *line, Stream *stream, const Address *address, DialOutcome *outcome);
/* Gives up on a dial that is pending. */
void line_abandon(Line *line);
