/* Finds the candidate that a mistyped word most likely meant. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *word;
    const char *best;
    size_t distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *candidate);
/* Adds "Did you mean ...?" to the error, if a candidate was close. */
void suggestion_offer(const Suggestion *suggestion, GError **error);
