/* The bearer token that guards `hbsh serve`. */
#pragma once

#include "base/error.h"

/* Reads a file that holds one token. */
char *token_read(const char *path, GError **error);

/* Takes the same time wherever the two differ. */
bool token_matches(const char *token, const char *offered);
