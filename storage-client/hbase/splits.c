#include "hbase/splits.h"

#include "base/suggestion.h"
#include "base/text.h"
#include "hbase/names.h"

/* A region's name holds the key and more, and is itself a row key. */
enum { MAX_KEY_LENGTH = MAX_ROW_LENGTH - 1024 };

static json_t *hex_key(guint64 value)
{
    return json_sprintf("%08" G_GINT64_MODIFIER "x", value);
}

static json_t *decimal_key(guint64 value)
{
    return json_sprintf("%08" G_GUINT64_FORMAT, value);
}

static json_t *binary_key(guint64 value)
{
    return json_escaped((Bytes){sizeof value, (uint8_t *)&(guint64){GUINT64_TO_BE(value)}});
}

static const struct {
    const char *name;
    guint64 last; /* the keys share out 0 to last */
    json_t *(*key)(guint64 value);
} algorithms[] = {
    {"HexStringSplit", 0xFFFFFFFF, hex_key},
    {"DecimalStringSplit", 99999999, decimal_key},
    {"UniformSplit", G_MAXUINT64, binary_key},
};

json_t *splits_generate(const char *algorithm, gint64 regions, GError **error)
{
    if (regions < 2 || regions > MAX_REGIONS)
        return fail_null(error, ERROR_USAGE, "Number of regions must be greater than 1, and at most %d.", MAX_REGIONS);
    const char *nested = strrchr(algorithm, '$');
    Suggestion suggestion = {.word = nested ? nested + 1 : algorithm};
    for (size_t i = 0; i < G_N_ELEMENTS(algorithms); i++) {
        suggestion_consider(&suggestion, algorithms[i].name);
        if (g_ascii_strcasecmp(suggestion.word, algorithms[i].name) != 0)
            continue;
        guint64 count = (guint64)regions;
        /* (last + 1) / count, where last + 1 may not fit. */
        guint64 step = algorithms[i].last / count + (algorithms[i].last % count == count - 1);
        json_t *keys = json_array();
        for (guint64 n = 1; n < count; n++)
            json_array_append_new(keys, algorithms[i].key(n * step));
        return keys;
    }
    error_set(error, ERROR_USAGE, "SPLITALGO is HexStringSplit, DecimalStringSplit or UniformSplit, not '%s'.",
              algorithm);
    suggestion_offer(&suggestion, error);
    return NULL;
}

typedef struct {
    GString *bytes;
    size_t place; /* where it was typed */
} Key;

static void clear_key(void *key)
{
    g_string_free(((Key *)key)->bytes, TRUE);
}

static int compare_keys(const void *a, const void *b)
{
    return bytes_compare(bytes_of_buffer(((const Key *)a)->bytes), bytes_of_buffer(((const Key *)b)->bytes));
}

static GArray *new_keys(void)
{
    GArray *keys = g_array_new(FALSE, FALSE, sizeof(Key));
    g_array_set_clear_func(keys, clear_key);
    return keys;
}

static bool add_key(GArray *keys, Bytes typed, const char *unit, size_t place, GError **error)
{
    g_autoptr(GString) bytes = bytes_unescape(typed, error);
    if (bytes && (bytes->len == 0 || bytes->len > MAX_KEY_LENGTH))
        error_set(error, ERROR_USAGE, "a split key has 1 to %d bytes, not %zu.", MAX_KEY_LENGTH, bytes->len);
    if (keys->len + 1 >= MAX_REGIONS)
        error_set(error, ERROR_USAGE, "a table starts with at most %d regions.", MAX_REGIONS);
    if (*error) {
        g_prefix_error(error, "%s %zu: ", unit, place);
        return false;
    }
    Key key = {g_steal_pointer(&bytes), place};
    g_array_append_val(keys, key);
    return true;
}

static json_t *sorted_keys(GArray *keys, const char *unit, GError **error)
{
    g_array_sort(keys, compare_keys);
    json_auto_t *result = json_array();
    for (guint i = 0; i < keys->len; i++) {
        const Key *key = &g_array_index(keys, Key, i);
        json_array_append_new(result, json_escaped(bytes_of_buffer(key->bytes)));
        if (i > 0 && compare_keys(key - 1, key) == 0)
            return fail_null(error, ERROR_USAGE, "%s %zu: '%s' is given twice, first as number %zu.", unit, key->place,
                             json_string_value(json_array_get(result, i)), key[-1].place);
    }
    return json_incref(result);
}

json_t *splits_from_list(const json_t *typed, GError **error)
{
    g_autoptr(GArray) keys = new_keys();
    json_each (item, typed) {
        if (!json_is_string(item))
            return fail_null(error, ERROR_USAGE, "Split key %zu is not a string. Put it in quotes.", item_index + 1);
        if (!add_key(keys, json_contents(item), "Split key", item_index + 1, error))
            return NULL;
    }
    return sorted_keys(keys, "Split key", error);
}

json_t *splits_from_text(const char *text, GError **error)
{
    g_autoptr(GArray) keys = new_keys();
    for (size_t number = 1; *text; number++) {
        size_t length = strcspn(text, "\r\n");
        g_autofree char *line = g_strstrip(g_strndup(text, length));
        if (*line && !add_key(keys, bytes_of_string(line), "line", number, error))
            return NULL;
        text += length;
        text += text[0] == '\r' && text[1] == '\n' ? 2 : text[0] != '\0';
    }
    return keys->len > 0 ? sorted_keys(keys, "line", error) : fail_null(error, ERROR_USAGE, "it holds no keys.");
}
