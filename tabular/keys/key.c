#include "tabular/keys/key.h"

#include "hbase/names.h"
#include "tabular/keys/values.h"

#include <string.h>

enum { MD5_SIZE = 16, SHOWN_OF_VALUE = 60 };

static bool refuse(const KeyField *field, Bytes value, const char *reason, GError **error)
{
    g_autofree char *shown = bytes_escape((Bytes){MIN(value.len, SHOWN_OF_VALUE), value.data});
    return fail(error, ERROR_FAILED, "The key field %s is '%s%s', which %s.", field->name, shown,
                value.len > SHOWN_OF_VALUE ? "..." : "", reason);
}

static char *extend(GString *out, size_t size)
{
    return g_string_set_size(out, out->len + size)->str + out->len - size;
}

static void append(GString *out, Bytes bytes)
{
    g_string_append_len(out, (const char *)bytes.data, (gssize)bytes.len);
}

static void write_decimal(char *at, size_t width, guint64 number)
{
    for (; width-- > 0; number /= 10)
        at[width] = (char)('0' + number % 10);
}

/* Gives the length of the UTF-8 character there, or 0 if it is malformed. */
static size_t read_character(const char *at, const char *end, gunichar *character)
{
    *character = (guchar)*at < 0x80 ? (gunichar)*at : g_utf8_get_char_validated(at, end - at);
    return *character <= 0x10FFFF ? (size_t)(g_utf8_next_char(at) - at) : 0;
}

static void reverse_bytes(char *start, char *end)
{
    for (; end - start > 1; start++) {
        char last = *--end;
        *end = *start;
        *start = last;
    }
}

/* Each character is turned round first, so that it comes out whole. */
static void reverse_text(char *start, char *end)
{
    for (char *at = start; at < end;) {
        size_t length = read_character(at, end, &(gunichar){});
        reverse_bytes(at, at + length);
        at += MAX(length, 1);
    }
    reverse_bytes(start, end);
}

static bool append_number(const KeyField *field, Bytes value, GString *out, GError **error)
{
    gint64 number;
    if (!value_to_long(value, &number) && !(field->reverse_time && value_to_time(value, &number)))
        return refuse(field, value,
                      field->reverse_time ? "is neither a whole number nor a time such as 2027-01-02 16:52:01"
                                          : "is not a whole number that fits a long",
                      error);
    if (field->reverse_time && number < 0)
        return refuse(field, value, "is before 1970", error);
    if (field->type == KEY_INT && number != (gint32)number)
        return refuse(field, value, "does not fit an int", error);
    guint64 bits = (guint64)(field->reverse_time ? G_MAXINT64 - number : number);
    if (field->type == KEY_TEXT)
        write_decimal(extend(out, field->width), field->width, bits);
    else
        append(out, (Bytes){field->width, (guint8 *)&(guint64){GUINT64_TO_BE(bits)} + sizeof bits - field->width});
    return true;
}

static bool append_padded(const KeyField *field, Bytes value, GString *out, GError **error)
{
    if (value.len > field->width) {
        g_autofree char *reason = g_strdup_printf("is wider than its PAD of %zu", field->width);
        return refuse(field, value, reason, error);
    }
    if (value.len > 1 && value.data[0] == '-' && g_ascii_isdigit(value.data[1]))
        return refuse(field, value, "is negative, and so cannot be padded with zeros", error);
    memset(extend(out, field->width - value.len), '0', field->width - value.len);
    append(out, value);
    return true;
}

static bool append_field(const KeyField *field, Bytes value, GString *out, GError **error)
{
    size_t start = out->len;
    if (field->width && value.len == 0)
        return fail(error, ERROR_FAILED, "The key field %s is empty.", field->name);
    if (!field->width)
        append(out, value);
    else if (field->type != KEY_TEXT || field->reverse_time ? !append_number(field, value, out, error)
                                                            : !append_padded(field, value, out, error))
        return false;
    if (field->reverse)
        (field->type == KEY_TEXT ? reverse_text : reverse_bytes)(out->str + start, out->str + out->len);
    return true;
}

/* String.hashCode goes by UTF-16 units. */
static bool hash_as_java(Bytes text, guint32 *hash)
{
    *hash = 0;
    for (const char *at = (const char *)text.data, *end = at + text.len; at < end;) {
        gunichar character;
        size_t length = read_character(at, end, &character);
        if (length == 0)
            return false;
        if (character > 0xFFFF)
            *hash = *hash * 31 + 0xD800 + ((character - 0x10000) >> 10);
        *hash = *hash * 31 + (character > 0xFFFF ? 0xDC00 + (character & 0x3FF) : character);
        at += length;
    }
    return true;
}

static bool write_prefix(const KeyDesign *key, Bytes hashed, char *at, GError **error)
{
    guint32 hash = 0;
    if (key->hash == KEY_MD5) {
        guint8 digest[MD5_SIZE];
        g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
        g_checksum_update(checksum, hashed.data, (gssize)hashed.len);
        g_checksum_get_digest(checksum, digest, &(gsize){sizeof digest});
        memcpy(at, g_checksum_get_string(checksum), key->prefix.width);
        for (size_t i = 0; i < sizeof hash; i++)
            hash = hash << 8 | digest[i];
    } else if (!hash_as_java(hashed, &hash)) {
        return fail(error, ERROR_FAILED, "The key is not UTF-8 text, and so has no hashCode. Use HASH => 'md5'.");
    } else if (hash > G_MAXINT32) {
        hash = key->hash == KEY_JAVA_ABS ? -hash : hash & G_MAXINT32;
    }
    if (key->prefix.buckets)
        write_decimal(at, key->prefix.width, hash % key->prefix.buckets);
    return true;
}

/* What is hashed is put together behind the key for a moment. `starts` has an item for the field after the last too. */
static bool fill_prefix(const KeyDesign *key, const size_t *starts, size_t fields, GString *out, GError **error)
{
    size_t end = out->len;
    for (size_t i = 0; i < fields; i++) {
        size_t length = key->fields[i].is_hashed ? starts[i + 1] - starts[i] : 0;
        char *to = extend(out, length);
        memcpy(to, out->str + starts[i], length);
    }
    bool written =
        write_prefix(key, (Bytes){out->len - end - key->separator->len, (guint8 *)out->str + end}, out->str, error);
    g_string_truncate(out, end);
    return written;
}

bool key_build_start(const KeyDesign *key, const Bytes *values, size_t fields, GString *out, GError **error)
{
    if (fields < key_fields_for_prefix(key))
        return fail(error, ERROR_USAGE, "The key begins with a hash, for which it needs the field %s.",
                    key->fields[key_fields_for_prefix(key) - 1].name);
    Bytes separator = bytes_of_buffer(key->separator);
    g_string_set_size(out, key->prefix.width);
    if (key->prefix.width)
        append(out, separator);
    size_t starts[MAX_KEY_FIELDS + 1] = {out->len};
    for (size_t i = 0; i < fields; i++) {
        const KeyField *field = &key->fields[i];
        if (!append_field(field, values[field->column], out, error))
            return false;
        append(out, separator);
        starts[i + 1] = out->len;
        if (field->ends_at_separator && separator.len > 0 &&
            memmem(out->str + starts[i], out->len - starts[i] - 1, separator.data, separator.len))
            return refuse(field, values[field->column], "holds the SEPARATOR", error);
    }
    if (key->prefix.width && !fill_prefix(key, starts, fields, out, error))
        return false;
    if (fields < key->count)
        return true;
    if (out->len - starts[0] == fields * separator.len)
        return fail(error, ERROR_FAILED, "The key field %s is empty.", key->fields[0].name);
    g_string_truncate(out, out->len - separator.len);
    return out->len <= MAX_ROW_LENGTH ||
           fail(error, ERROR_FAILED, "The key has %zu bytes, and HBase takes at most %d.", out->len, MAX_ROW_LENGTH);
}

bool key_build(const KeyDesign *key, const Bytes *values, GString *out, GError **error)
{
    return key_build_start(key, values, key->count, out, error);
}

size_t key_fields_for_prefix(const KeyDesign *key)
{
    size_t count = key->count;
    while (count > 0 && !key->fields[count - 1].is_hashed)
        count--;
    return count;
}
