#include "base/suggestion.h"

#include <string.h>

enum { LONGEST_WORD = 64 };

/* Counts insertions, deletions, replacements and swaps of neighbours, ignoring letter case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t replace = cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            size_t insert = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            cost[i][j] = MIN(replace, insert);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void suggestion_consider(Suggestion *suggestion, const char *candidate)
{
    size_t word_length = strlen(suggestion->word);
    size_t candidate_length = strlen(candidate);
    if (word_length > LONGEST_WORD || candidate_length > LONGEST_WORD)
        return;
    size_t allowed = MAX(word_length / 3, 1);
    size_t distance = edit_distance(suggestion->word, word_length, candidate, candidate_length);
    if (word_length >= 3 && g_ascii_strncasecmp(suggestion->word, candidate, word_length) == 0)
        distance = MIN(distance, allowed);
    if (distance <= allowed && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

void suggestion_offer(const Suggestion *suggestion, GError **error)
{
    if (suggestion->best)
        error_append(error, "Did you mean %s?", suggestion->best);
}
