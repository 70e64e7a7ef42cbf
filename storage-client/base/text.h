/* Text as people type and save it. */
#pragma once

#include "base/error.h"

#include <string.h>

static inline bool text_equal(const char *a, const char *b)
{
    return g_strcmp0(a, b) == 0;
}

/* Reads a local file of at most `limit` bytes, less any UTF-8 byte order mark. `what` names it in errors. */
char *text_read_file(const char *path, const char *what, size_t limit, GError **error);

/* Replaces a leading "~/" with the home directory. */
char *text_expand_home(const char *path);

/* Reads true, false, yes, no, on, off, 1 or 0, in any letter case. */
bool text_to_bool(const char *text, bool *value);

/* Replaces each no-break space with an ordinary one. */
char *text_with_plain_spaces(const char *text);

/* As in "1.5 GiB". */
char *text_of_size(guint64 bytes);

/* The fewest digits that read back as the same float, with at least one after the point, as Java prints it. */
char *text_of_float(float number);

/* Compiles a pattern that must match a whole name, as in HBase. */
GRegex *text_compile_pattern(const char *pattern, GError **error);

/* A time in milliseconds as Java's Date prints it, or "?". */
char *text_of_java_date(gint64 ms);
