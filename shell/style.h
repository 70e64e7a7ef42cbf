/* Colour and aligned columns for a terminal, found from the plain text, so that a renderer need know nothing of them.
 */
#pragma once

#include "base/bytes.h"

/* Lasts for one command's output, which may come in pieces of whole lines. */
typedef struct {
    bool has_colour;
    size_t width;     /* of the terminal */
    size_t lines;     /* seen so far */
    size_t key_width; /* inside a table of two columns, the first's width; otherwise 0 */
} Style;

/* The text must have passed the terminal's guard. With `more_to_come`, columns leave room for longer rows. */
void style_append(Style *style, GString *out, const char *text, bool more_to_come);
