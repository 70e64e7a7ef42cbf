#include "commands/dml/formats.h"

#include "base/text.h"
#include "base/wire.h"
#include "commands/dml/cells.h"
#include "commands/units.h"

#include <math.h>

enum { MAX_DECIMAL_BYTES = 1024 };

static void append_text(GString *out, Bytes bytes)
{
    for (size_t at = 0, length; at < bytes.len; at += length) {
        const char *next = (const char *)bytes.data + at;
        gunichar letter = g_utf8_get_char_validated(next, (gssize)(bytes.len - at));
        bool shows = g_unichar_validate(letter) && g_unichar_isprint(letter);
        length = shows ? (size_t)g_unichar_to_utf8(letter, NULL) : 1;
        if (shows)
            g_string_append_len(out, next, (gssize)length);
        else
            bytes_append_escaped(out, (Bytes){1, bytes.data + at});
    }
}

static void append_hex(GString *out, Bytes bytes)
{
    for (size_t i = 0; i < bytes.len; i++)
        g_string_append_printf(out, "%02x", bytes.data[i]);
}

static void append_boolean(GString *out, Bytes bytes)
{
    g_string_append(out, bytes.data[0] ? "true" : "false");
}

static gint64 integer_of(Bytes bytes)
{
    guint64 bits = bytes.data[0] & 0x80 ? G_MAXUINT64 : 0;
    for (size_t i = 0; i < bytes.len; i++)
        bits = bits << 8 | bytes.data[i];
    return (gint64)bits;
}

static void append_integer(GString *out, Bytes bytes)
{
    g_string_append_printf(out, "%" G_GINT64_FORMAT, integer_of(bytes));
}

/* As Ruby prints a Float. */
static void append_real(GString *out, Bytes bytes)
{
    union {
        guint32 bits;
        float value;
    } single = {(guint32)integer_of(bytes)};
    union {
        gint64 bits;
        double value;
    } wide = {integer_of(bytes)};
    double number = bytes.len == sizeof single ? single.value : wide.value;
    if (!isfinite(number)) {
        g_string_append(out, isnan(number) ? "NaN" : &"-Infinity"[number > 0]);
        return;
    }
    bool plain = number == 0 || (fabs(number) >= 1e-4 && fabs(number) < 1e16);
    g_autofree char *text = units_text_of_real(number, plain);
    g_string_append(out, text);
}

/* The digits of a big-endian number in two's complement, without its sign. */
static GString *digits_of(Bytes number)
{
    guint8 flip = number.data[0] & 0x80 ? 0xFF : 0;
    GString *digits = g_string_new("0");
    for (size_t i = 0; i < number.len; i++) {
        unsigned carry = (unsigned)(number.data[i] ^ flip) + (flip && i + 1 == number.len);
        for (size_t place = digits->len; place-- > 0; carry /= 10) {
            carry += (unsigned)(digits->str[place] - '0') * 256;
            digits->str[place] = (char)('0' + carry % 10);
        }
        for (; carry > 0; carry /= 10)
            g_string_prepend_c(digits, (char)('0' + carry % 10));
    }
    return digits;
}

/* Four bytes of scale and then the unscaled number, as Java prints a BigDecimal. */
static void append_decimal(GString *out, Bytes bytes)
{
    gint64 scale = integer_of((Bytes){4, bytes.data});
    g_autoptr(GString) digits = digits_of((Bytes){bytes.len - 4, bytes.data + 4});
    gint64 exponent = (gint64)digits->len - 1 - scale;
    bool plain = scale >= 0 && exponent >= -6;
    while (plain && (gint64)digits->len <= scale)
        g_string_prepend_c(digits, '0');
    gint64 point = plain ? (gint64)digits->len - scale : 1;
    if (point < (gint64)digits->len)
        g_string_insert_c(digits, point, '.');
    g_string_append_printf(out, "%s%s", bytes.data[4] & 0x80 ? "-" : "", digits->str);
    if (!plain)
        g_string_append_printf(out, "E%+" G_GINT64_FORMAT, exponent);
}

typedef struct {
    const char *name;
    void (*append)(GString *out, Bytes bytes);
    size_t least; /* 0 for those that suit any bytes, and so keys too */
    size_t most;  /* if not set, a number is read from the front of a longer value, as in Java */
} Format;

static const Format known_formats[] = {
    {"toStringBinary", bytes_append_escaped},
    {"toString", append_text},
    {"toHex", append_hex},
    {"toBoolean", append_boolean, 1, 1},
    {"toShort", append_integer, 2},
    {"toInt", append_integer, 4},
    {"toLong", append_integer, 8},
    {"toFloat", append_real, 4},
    {"toDouble", append_real, 8},
    {"toBigDecimal", append_decimal, 5, MAX_DECIMAL_BYTES},
};

static const Format *find_format(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_formats); i++) {
        if (text_equal(known_formats[i].name, name))
            return &known_formats[i];
    }
    return NULL;
}

bool formats_append(GString *out, const char *format, Bytes bytes, GError **error)
{
    const Format *known = find_format(format);
    if (!known || bytes.len < known->least || (known->most && bytes.len > known->most))
        return fail(error, ERROR_FAILED, "%s cannot read a value of %zu byte(s).", format, bytes.len);
    known->append(out, known->least && !known->most ? (Bytes){known->least, bytes.data} : bytes);
    return true;
}

json_t *formats_list_columns(const json_t *args)
{
    json_t *specs = json_array();
    json_array_extend(specs, json_object_get(args, "column"));
    json_array_extend(specs, json_object_get(args, "columns"));
    return specs;
}

json_t *formats_split_column(const json_t *spec, const char **format, GError **error)
{
    static const char class_call[] = "c(" FORMAT_CLASS ").";
    const char *text = json_string_value(spec);
    const char *colon = strrchr(text, ':');
    const char *name = colon && colon != strchr(text, ':') ? colon + 1 : "";
    bool is_call = colon && g_str_has_prefix(name, "c(") && strstr(name, ").");
    if (g_str_has_prefix(name, class_call))
        name += strlen(class_call);
    bool known = colon && find_format(name);
    if (is_call && !known)
        return fail_null(error, ERROR_USAGE, "hbsh runs no Java, and so not %.200s. It has these methods of %s: %s.",
                         colon + 1, FORMAT_CLASS, FORMAT_NAMES);
    if (format)
        *format = known ? name : NULL;
    return json_stringn(text, known ? (size_t)(colon - text) : strlen(text));
}

json_t *formats_choose(const json_t *args)
{
    json_auto_t *specs = formats_list_columns(args);
    json_auto_t *columns = json_object();
    json_each (spec, specs) {
        g_autoptr(GError) ignored = NULL;
        const char *format = NULL;
        json_auto_t *column = formats_split_column(spec, &format, &ignored);
        if (format)
            json_object_set_new(columns, json_string_value(column), json_string(format));
    }
    if (json_object_size(columns) == 0 && !json_text(args, "formatter"))
        return NULL;
    return json_pack("{ss ss* sO}", "table", json_text(args, "table"), "all", json_text(args, "formatter"), "columns",
                     columns);
}

static bool rewrite(json_t *object, const char *key, const char *format, GError **error)
{
    if (!format || !json_text(object, key))
        return true;
    g_autoptr(GString) bytes = json_unescaped(json_object_get(object, key));
    g_autoptr(GString) text = g_string_new(NULL);
    Bytes rest = bytes_of_buffer(bytes);
    const char *colon = text_equal(key, "column") ? strchr(bytes->str, ':') : NULL;
    if (colon) {
        size_t family = (size_t)(colon - bytes->str);
        formats_append(text, format, (Bytes){family, rest.data}, error);
        g_string_append_c(text, ':');
        rest = (Bytes){rest.len - family - 1, rest.data + family + 1};
    }
    return formats_append(text, format, rest, error) && json_object_set_new(object, key, json_string(text->str)) == 0;
}

bool formats_apply(const json_t *formats, json_t *row, GError **error)
{
    const char *for_values = json_text(formats, "all");
    const char *for_keys = for_values && find_format(for_values)->least == 0 ? for_values : NULL;
    json_each (cell, json_object_get(row, "cells")) {
        const char *column = json_text(cell, "column");
        const char *own = json_text(json_object_get(formats, "columns"), column);
        if (cells_are_decoded(json_text(formats, "table"), column))
            continue;
        if (!rewrite(cell, "value", own ? own : for_values, error) || !rewrite(cell, "column", for_keys, error)) {
            g_prefix_error(error, "Row %.200s, column %.200s: ", json_text(row, "row"), column);
            return false;
        }
    }
    return rewrite(row, "row", for_keys, error);
}
