/* From what was typed to a KeyDesign. */
#include "base/suggestion.h"
#include "base/text.h"
#include "hbase/splits.h"
#include "tabular/keys/key.h"

/* It sorts below letters, digits and most punctuation, so that a value comes before those that it begins. */
#define DEFAULT_SEPARATOR "#"

enum { MAX_PAD = 1024, MAX_SEPARATOR = 16, MD5_DIGITS = 32, LONG_DIGITS = 19 };

static const char *const field_words[] = {"NAME", "PAD", "REVERSE", "REVERSE_TIME", "TYPE", NULL};
static const char *const key_words[] = {"FIELDS",      "SEPARATOR", "SALT_BUCKETS", "HASH_PREFIX", "HASH",
                                        "HASH_FIELDS", NULL};
static const char *const type_words[] = {[KEY_TEXT] = "text", [KEY_INT] = "int", [KEY_LONG] = "long", NULL};
static const char *const hash_words[] = {[KEY_MD5] = "md5", [KEY_JAVA] = "java", [KEY_JAVA_ABS] = "java_abs", NULL};

void key_free(KeyDesign *key)
{
    for (size_t i = 0; i < key->count; i++)
        g_free(key->fields[i].name);
    g_string_free(key->separator, TRUE);
    g_free(key);
}

/* Gives -1 for any other word. */
static int find_word(const char *const *words, const char *word, GError **error)
{
    Suggestion suggestion = {.word = word};
    for (int i = 0; words[i]; i++) {
        if (g_ascii_strcasecmp(words[i], word) == 0)
            return i;
        suggestion_consider(&suggestion, words[i]);
    }
    g_autofree char *all = g_strjoinv(", ", (char **)words);
    error_set(error, ERROR_USAGE, "'%.100s' is not one of %s.", word, all);
    suggestion_offer(&suggestion, error);
    return -1;
}

/* A copy of a hash, without its nils and with its keys spelled as these words are. */
static json_t *respell(const json_t *hash, const char *const *words, GError **error)
{
    json_auto_t *copy = json_object();
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)hash, name, value) {
        int index = find_word(words, name, error);
        if (index < 0)
            return NULL;
        if (!json_is_null(value))
            json_object_set(copy, words[index], value);
    }
    return json_incref(copy);
}

/* Numbers and booleans stand for their own text. */
static char *text_of(const json_t *value)
{
    return json_is_string(value) ? g_strdup(json_string_value(value)) : json_dumps(value, JSON_ENCODE_ANY);
}

static json_t *list_of(const json_t *value)
{
    return json_is_array(value) ? json_incref((json_t *)value) : json_pack("[O*]", value);
}

/* These three leave the result alone if the hash lacks the word. */
static bool read_number(const json_t *hash, const char *word, guint64 min, guint64 max, guint64 *number, GError **error)
{
    g_autofree char *text = text_of(json_object_get(hash, word));
    return !text || g_ascii_string_to_unsigned(text, 10, min, max, number, NULL) ||
           fail(error, ERROR_USAGE, "%s takes a number from %u to %u, not '%.100s'.", word, (unsigned)min,
                (unsigned)max, text);
}

static bool read_flag(const json_t *hash, const char *word, bool *flag, GError **error)
{
    g_autofree char *text = text_of(json_object_get(hash, word));
    return !text || text_to_bool(text, flag) || fail(error, ERROR_USAGE, "%s is true or false.", word);
}

static bool read_choice(const json_t *hash, const char *word, const char *const *choices, int *choice, GError **error)
{
    g_autofree char *text = text_of(json_object_get(hash, word));
    return !text || (*choice = find_word(choices, text, error)) >= 0;
}

static bool read_field(const json_t *typed, KeyField *field, GError **error)
{
    json_auto_t *hash = json_is_object(typed) ? respell(typed, field_words, error) : json_pack("{sO}", "NAME", typed);
    const json_t *name = json_object_get(hash, "NAME");
    if (hash && json_string_length(name) == 0 && !json_is_integer(name))
        return fail(error, ERROR_USAGE, "a field is a column's name, or a hash with NAME.");
    guint64 pad = 0;
    int type = KEY_TEXT;
    if (!hash || !read_number(hash, "PAD", 1, MAX_PAD, &pad, error) ||
        !read_flag(hash, "REVERSE", &field->reverse, error) ||
        !read_flag(hash, "REVERSE_TIME", &field->reverse_time, error) ||
        !read_choice(hash, "TYPE", type_words, &type, error))
        return false;
    field->name = text_of(name);
    field->type = (KeyType)type;
    if (pad && (field->reverse_time || type != KEY_TEXT))
        return fail(error, ERROR_USAGE, "field %s has a fixed width already, and takes no PAD.", field->name);
    if (field->reverse_time && type == KEY_INT)
        return fail(error, ERROR_USAGE, "field %s is a reversed time, which does not fit an int.", field->name);
    const size_t widths[] = {[KEY_TEXT] = field->reverse_time ? LONG_DIGITS : pad, [KEY_INT] = 4, [KEY_LONG] = 8};
    field->width = widths[type];
    return true;
}

static bool read_fields(const json_t *typed, KeyDesign *key, GError **error)
{
    json_auto_t *list = list_of(typed);
    if (json_array_size(list) == 0 || json_array_size(list) > MAX_KEY_FIELDS)
        return fail(error, ERROR_USAGE, "it takes 1 to %d FIELDS.", MAX_KEY_FIELDS);
    json_each (item, list) {
        KeyField *field = &key->fields[key->count++];
        field->column = item_index;
        if (!read_field(item, field, error))
            return false;
    }
    return true;
}

/* The last field of varying width needs no separator to end it, since what follows it has a known length. */
static bool read_separator(const json_t *typed, KeyDesign *key, GError **error)
{
    if (typed && !json_is_string(typed))
        return fail(error, ERROR_USAGE, "SEPARATOR takes a string.");
    g_autoptr(GString) bytes = bytes_unescape(typed ? json_contents(typed) : bytes_of_string(DEFAULT_SEPARATOR), error);
    if (!bytes || bytes->len > MAX_SEPARATOR)
        return bytes && fail(error, ERROR_USAGE, "SEPARATOR has at most %d bytes.", MAX_SEPARATOR);
    g_string_append_len(key->separator, bytes->str, (gssize)bytes->len);
    bool varies_later = false;
    for (size_t i = key->count; i-- > 0;) {
        key->fields[i].ends_at_separator = varies_later && !key->fields[i].width;
        varies_later |= !key->fields[i].width;
    }
    return true;
}

static bool mark_hashed(const json_t *typed, KeyDesign *key, GError **error)
{
    json_auto_t *names = list_of(typed);
    if (typed && json_array_size(names) == 0)
        return fail(error, ERROR_USAGE, "HASH_FIELDS is empty.");
    for (size_t i = 0; i < key->count; i++)
        key->fields[i].is_hashed = !typed;
    size_t next = 0;
    json_each (item, names) {
        g_autofree char *name = text_of(item);
        while (next < key->count && !text_equal(key->fields[next].name, name))
            next++;
        if (next == key->count)
            return fail(error, ERROR_USAGE, "HASH_FIELDS takes some of the FIELDS, in their order, and not '%.100s'.",
                        name);
        key->fields[next++].is_hashed = true;
    }
    return true;
}

static bool read_prefix(const json_t *hash, KeyDesign *key, GError **error)
{
    guint64 buckets = 0, digits = 0;
    int kind = KEY_MD5;
    if (!read_number(hash, "SALT_BUCKETS", 2, MAX_REGIONS, &buckets, error) ||
        !read_number(hash, "HASH_PREFIX", 1, MD5_DIGITS, &digits, error) ||
        !read_choice(hash, "HASH", hash_words, &kind, error))
        return false;
    if (buckets && digits)
        return fail(error, ERROR_USAGE, "give SALT_BUCKETS or HASH_PREFIX, and not both.");
    if (!buckets && !digits)
        return !(json_object_get(hash, "HASH") || json_object_get(hash, "HASH_FIELDS")) ||
               fail(error, ERROR_USAGE, "HASH and HASH_FIELDS go with SALT_BUCKETS or HASH_PREFIX.");
    if (digits && kind != KEY_MD5)
        return fail(error, ERROR_USAGE, "HASH_PREFIX takes MD5, since the first digits of a hashCode hardly vary.");
    key->prefix = buckets ? prefix_of_salt((guint32)buckets) : (KeyPrefix){digits};
    key->hash = (KeyHash)kind;
    return mark_hashed(json_object_get(hash, "HASH_FIELDS"), key, error);
}

static bool describes_whole_key(const json_t *typed)
{
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)typed, name, value) {
        if (g_ascii_strcasecmp(name, "NAME") == 0)
            return false;
    }
    return json_is_object(typed);
}

KeyDesign *key_parse(const json_t *typed, GError **error)
{
    const json_t *only = json_array_size(typed) == 1 ? json_array_get(typed, 0) : typed;
    json_auto_t *hash =
        describes_whole_key(only) ? respell(only, key_words, error) : json_pack("{sO*}", "FIELDS", typed);
    g_autoptr(KeyDesign) key = g_new0(KeyDesign, 1);
    key->separator = g_string_new(NULL);
    if (hash && read_fields(json_object_get(hash, "FIELDS"), key, error) &&
        read_separator(json_object_get(hash, "SEPARATOR"), key, error) && read_prefix(hash, key, error))
        return g_steal_pointer(&key);
    g_prefix_error(error, "KEY: ");
    return NULL;
}

bool key_uses_column(const KeyDesign *key, size_t column)
{
    for (size_t i = 0; i < key->count; i++) {
        if (key->fields[i].column == column)
            return true;
    }
    return false;
}
