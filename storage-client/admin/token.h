/* The bearer tokens that guard `hbsh serve`. */
#pragma once

#include "base/error.h"

/* What it answers to a request with no good token, and so how a client knows it. */
#define TOKEN_CHALLENGE "Bearer realm=\"hbsh\""

/* Reads a file that holds one token. */
char *token_read(const char *path, GError **error);

/* Takes the same time wherever the two differ. */
bool token_matches(const char *token, const char *offered);
