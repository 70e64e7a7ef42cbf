/* The terminal: the guard on all text that goes to one, and notices and questions on standard error. */
#pragma once

#include "base/bytes.h"

#include <stdio.h>

/* Appends the text with \xNN for whatever a terminal might act on: control characters but for newline and tab, marks
 * that reorder or hide text, and bytes that are not UTF-8. */
void terminal_guard(GString *out, Bytes text);
/* Takes stdout or stderr. */
bool terminal_is(FILE *stream);
/* Writes through the guard to a terminal, and as it is to anything else. */
void terminal_write(FILE *stream, Bytes text);

typedef struct {
    size_t lines, columns;
} TerminalSize;

/* 24 by 80 if it is not known. */
TerminalSize terminal_size(FILE *stream);
/* Whether this is a terminal that takes control sequences, and one whose user wants colour. */
bool terminal_can_draw(FILE *stream);
bool terminal_has_colour(FILE *stream);

#define COLOUR_END "\033[0m"
#define COLOUR_BOLD "\033[1m"
#define COLOUR_DIM "\033[2m"
#define COLOUR_INVERSE "\033[7m"
#define COLOUR_RED "\033[31m"
#define COLOUR_GREEN "\033[32m"
#define COLOUR_YELLOW "\033[33m"
#define COLOUR_CYAN "\033[36m"

/* The text, guarded, and in the colour if the stream has colour. That may be NULL. */
char *terminal_paint(FILE *stream, const char *colour, const char *text);
/* Prints such a line on standard error, which is guarded even on its way to a log. */
void terminal_say(const char *colour, const char *text);

/* Returns the answer, or NULL if there is no terminal. */
char *terminal_ask(const char *question);
/* A line from the terminal. It is empty after Ctrl-C or Ctrl-D. */
char *terminal_read_answer(void);
