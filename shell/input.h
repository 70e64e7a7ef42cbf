/* Lines of a script, or of standard input. A piped script shares them with the questions that its commands ask. */
#pragma once

#include "base/bytes.h"

enum { MAX_STATEMENT_SIZE = 64 << 20 };

typedef struct {
    GString *text;
    size_t at;
    int fd;      /* where more may come from, or -1 */
    int failure; /* the errno of a read that failed, which ends the input */
    size_t line; /* how many have been taken */
} Input;

/* The text may be NULL. */
Input input_new(const char *text, int fd);
void input_clear(Input *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Input, input_clear)

/* The next line with its newline, or none at the end or when interrupted. Unless told to wait, it looks only at what
 * has arrived. */
Bytes input_peek(Input *input, bool wait);
/* Appends that line, less a byte order mark, and moves on. */
bool input_take(Input *input, GString *out, bool wait);

/* Whether a line holds nothing but y, n, yes or no. */
bool input_is_answer(Bytes line);
