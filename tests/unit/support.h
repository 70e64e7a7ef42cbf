/* What the unit tests share. */
#pragma once

#include "base/json.h"

#include <criterion/criterion.h>

/* These take JSON written with single quotes. The second takes over the actual value. */
json_t *json_of(const char *text);
void assert_json(json_t *actual, const char *expected);

/* Checks the error's kind and part of its message, and clears it. */
void assert_error(GError **error, ErrorKind kind, const char *part);

GString *random_bytes(GRand *chance, int longest);

/* A new directory, removed when the test ends if the suite has `.fini = scratch_remove`. */
const char *scratch(void);
void scratch_remove(void);
/* Writes a file there, and gives its path, which lasts as long as the process. */
const char *scratch_file(const char *name, const char *contents);
