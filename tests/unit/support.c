#include "tests/unit/support.h"

#include "files/store.h"

#include <string.h>

json_t *json_of(const char *text)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "'", '"');
    json_t *value = json_loads(quoted, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    cr_assert_not_null(value, "not JSON: %s", text);
    return value;
}

void assert_json(json_t *actual, const char *expected)
{
    json_auto_t *owned = actual;
    json_auto_t *wanted = json_of(expected);
    g_autofree char *text = json_dumps(owned, JSON_ENCODE_ANY);
    cr_assert(json_equal(owned, wanted), "%s is not %s", text, expected);
}

void assert_error(GError **error, ErrorKind kind, const char *part)
{
    cr_assert_not_null(*error, "no error with '%s'", part);
    cr_assert(error_is(*error, kind) && strstr((*error)->message, part), "wanted '%s', got %s: %s", part,
              error_traits(*error)->name, (*error)->message);
    g_clear_error(error);
}

GString *random_bytes(GRand *chance, int longest)
{
    /* Backslashes and hex digits are common, since escapes are where codecs go wrong. */
    static const char tricky[] = "\\\\xx0aF,=-.";
    GString *bytes = g_string_new(NULL);
    for (int left = g_rand_int_range(chance, 0, longest + 1); left > 0; left--)
        g_string_append_c(bytes, g_rand_boolean(chance) ? (char)g_rand_int(chance)
                                                        : tricky[g_rand_int(chance) % strlen(tricky)]);
    return bytes;
}

const char *scratch(void)
{
    static char *path;
    if (!path)
        path = g_dir_make_tmp("hbsh-unit-XXXXXX", NULL);
    return path;
}

void scratch_remove(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(FileStore) everything = file_store_open("/", &(FileStoreOptions){}, &error);
    cr_assert(file_remove(everything, scratch(), &error));
}

const char *scratch_file(const char *name, const char *contents)
{
    g_autofree char *path = g_build_filename(scratch(), name, NULL);
    cr_assert(g_file_set_contents(path, contents, -1, NULL));
    return g_intern_string(path);
}
