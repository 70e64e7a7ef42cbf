/* A key description, which says how a record's values become a row key. docs/keys.md states the format exactly:
 *
 *     [PREFIX SEPARATOR] FIELD [SEPARATOR FIELD]...
 */
#pragma once

#include "tabular/keys/prefix.h"

enum { MAX_KEY_FIELDS = 32 };

typedef enum { KEY_TEXT, KEY_INT, KEY_LONG } KeyType;
typedef enum { KEY_MD5, KEY_JAVA, KEY_JAVA_ABS } KeyHash;

typedef struct {
    char *name;
    size_t column; /* among a record's values. It is the field's own index until the caller sets it. */
    KeyType type;
    size_t width; /* in the key, or 0 if that varies */
    bool reverse, reverse_time;
    bool is_hashed;
    bool ends_at_separator; /* so it must hold none, or two records could give one key */
} KeyField;

typedef struct {
    KeyField fields[MAX_KEY_FIELDS];
    size_t count;
    GString *separator;
    KeyPrefix prefix;
    KeyHash hash;
} KeyDesign;

/* description.c */

/* Takes a KEY option as it was typed: a column's name, a field's hash, a list of those, or a hash with FIELDS. */
KeyDesign *key_parse(const json_t *typed, GError **error);
void key_free(KeyDesign *key);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KeyDesign, key_free)

bool key_uses_column(const KeyDesign *key, size_t column);

/* key.c */

/* Puts a record's key in place of what `out` holds. There is a value for each column, and one that is absent is empty.
 * A record that gives no key is ERROR_FAILED, with a sentence that names the field. Threads may share the design. */
bool key_build(const KeyDesign *key, const Bytes *values, GString *out, GError **error);
/* The same from the first fields only: what the keys of all records with those values begin with. */
bool key_build_start(const KeyDesign *key, const Bytes *values, size_t fields, GString *out, GError **error);

/* How many of the first fields it takes to know the prefix. */
size_t key_fields_for_prefix(const KeyDesign *key);
