/* A source's lines, less any byte order mark. They end in LF or CRLF, or in CR too if the first one does. */
#pragma once

#include "tabular/text/source.h"

enum { MAX_RECORD_SIZE = 64 << 20 };

typedef struct {
    Source *source;
    GString *buffer;
    size_t at;
    guint64 number; /* of the line that begins there */
    bool has_ended, cr_may_end;
} Lines;

typedef struct {
    Bytes text;  /* less its end */
    size_t size; /* with its end; 0 at the end of the source */
} Line;

/* The lines start as zeros. This refuses what is plainly not text in a byte encoding. */
bool lines_open(Lines *lines, const Session *session, const char *path, GError **error);
void lines_clear(Lines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_clear)

/* Looks at the line that begins `offset` bytes ahead. What this and lines_take give lasts until the next look. */
bool lines_peek(Lines *lines, size_t offset, Line *line, GError **error);
/* Moves on by some lines that have been looked at, and gives their text. */
Bytes lines_take(Lines *lines, size_t size, guint64 count);

/* Whether there is nothing but spaces and tabs. */
bool line_is_blank(Line line);
