#include "admin/token.h"

#include "base/text.h"

enum { MIN_TOKEN_LENGTH = 16, MAX_FILE_SIZE = 4096 };

char *token_read(const char *path, GError **error)
{
    g_autofree char *token = text_read_file(path, "token file", MAX_FILE_SIZE, error);
    if (!token)
        return NULL;
    size_t length = 0;
    for (g_strstrip(token); g_ascii_isgraph(token[length]);)
        length++;
    if (token[length] || length < MIN_TOKEN_LENGTH)
        return fail_null(error, ERROR_USAGE,
                         "%s must hold one word of at least %d ASCII characters. Make one with: openssl rand -hex 32",
                         path, MIN_TOKEN_LENGTH);
    return g_steal_pointer(&token);
}

/* Comparing digests hides the token's length too. */
bool token_matches(const char *token, const char *offered)
{
    g_autofree char *expected = g_compute_checksum_for_string(G_CHECKSUM_SHA256, token, -1);
    g_autofree char *actual = g_compute_checksum_for_string(G_CHECKSUM_SHA256, offered, -1);
    int difference = 0;
    for (size_t i = 0; expected[i]; i++)
        difference |= expected[i] ^ actual[i];
    return difference == 0;
}
