/* From the exceptions of Java's servers to errors. */
#pragma once

#include "base/error.h"

/* A table of these, ending in {}, classes a server's exceptions. */
typedef struct {
    const char *class_name; /* without its package */
    ErrorKind kind;
    const char *before, *after; /* wording around the server's message; both NULL to keep that alone */
} ExceptionRule;

/* Sets an error from the first line of a Java exception's text. */
void error_set_exception(GError **error, const ExceptionRule *rules, const char *class_name, const char *text);
