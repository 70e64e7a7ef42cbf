#include "tabular/text/format.h"

#include "base/text.h"

/* The first are in the order of TextFormat. */
static const struct {
    const char *name;
    TextFormat format;
} extensions[] = {
    {"csv", TEXT_CSV}, {"tsv", TEXT_TSV},      {"jsonl", TEXT_JSONL},
    {"tab", TEXT_TSV}, {"ndjson", TEXT_JSONL}, {"json", TEXT_JSONL},
};

const char *format_name(TextFormat format)
{
    return extensions[format].name;
}

bool format_is_gzip(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, ".gz") == 0;
}

bool format_choose(const char *name, const char *path, TextFormat *format)
{
    g_autofree char *plain = g_strndup(path, strlen(path) - (format_is_gzip(path) ? strlen(".gz") : 0));
    const char *dot = strrchr(plain, '.');
    for (size_t i = 0; (name || dot) && i < G_N_ELEMENTS(extensions); i++) {
        if (g_ascii_strcasecmp(name ? name : dot + 1, extensions[i].name) == 0) {
            *format = extensions[i].format;
            return true;
        }
    }
    return false;
}

static bool is_one_of(guint8 byte, const char *set)
{
    return byte && strchr(set, byte);
}

/* Digits with at most one point, and perhaps an exponent. */
static bool is_number(const guint8 *at, const guint8 *end)
{
    size_t digits = 0;
    for (bool has_point = false; at < end && (g_ascii_isdigit(*at) || (*at == '.' && !has_point)); at++) {
        has_point |= *at == '.';
        digits += *at != '.';
    }
    if (digits > 0 && end - at > 1 && is_one_of(*at, "eE")) {
        at += is_one_of(at[1], "+-") ? 2 : 1;
        for (digits = 0; at < end && g_ascii_isdigit(*at); at++)
            digits++;
    }
    return digits > 0 && at == end;
}

/* Apostrophes before a formula make no difference here, so that adding one can be undone. Nor does \xNN. */
static bool is_formula(Bytes text)
{
    const guint8 *at = text.data;
    const guint8 *end = at + text.len;
    while (at < end && (*at == '\'' || *at == ' '))
        at++;
    if (at == end || g_ascii_isalnum(*at))
        return false;
    /* Some spreadsheets take the full-width forms too. */
    if (end - at >= 3 && at[0] == 0xEF && at[1] == 0xBC)
        return is_one_of(at[2], "\x9D\xA0\x8B\x8D");
    return is_one_of(*at, "+-") ? !is_number(at + 1, end) : is_one_of(*at, "=@\t\r\n");
}

/* A reader may take any of these marks for the separator. */
static bool needs_quotes(Bytes value)
{
    static const bool special[256] = {['"'] = 1, [','] = 1, [';'] = 1, ['|'] = 1, ['\t'] = 1, ['\r'] = 1, ['\n'] = 1};
    bool found = value.len == 0 || value.data[0] == ' ' || value.data[value.len - 1] == ' ';
    for (size_t i = 0; i < value.len && !found; i++)
        found = special[value.data[i]];
    return found;
}

/* The length of a character of more than one byte, or 0 if there is none here. */
static size_t measure_character(const guint8 *at, const guint8 *end)
{
    if (*at < 0xC2 || end - at < 2 || (at[1] & 0xC0) != 0x80)
        return 0;
    return g_unichar_validate(g_utf8_get_char_validated((const char *)at, end - at)) ? (size_t)g_utf8_skip[*at] : 0;
}

static char *put_hex(char *to, const char *before, guint8 byte)
{
    while (*before)
        *to++ = *before++;
    *to++ = "0123456789ABCDEF"[byte >> 4];
    *to++ = "0123456789ABCDEF"[byte & 15];
    return to;
}

static char *put_odd_byte(char *to, TextFormat format, guint8 byte, bool must_escape)
{
    static const char json_letters[128] = {['"'] = '"', ['\\'] = '\\', ['\t'] = 't', ['\r'] = 'r', ['\n'] = 'n'};
    bool is_json = format == TEXT_JSONL;
    if (must_escape)
        return put_hex(to, is_json ? "\\\\x" : "\\x", byte);
    if (!json_letters[byte] || (format == TEXT_TSV && byte < ' '))
        return put_hex(to, is_json ? "\\u00" : "\\x", byte);
    if (is_json || (format == TEXT_CSV && byte == '"'))
        *to++ = is_json ? '\\' : '"';
    *to++ = (char)(is_json ? json_letters[byte] : byte);
    return to;
}

static void append_escaped(GString *out, TextFormat format, Bytes value)
{
    enum { CHUNK = 512, LONGEST_ESCAPE = 6 };
    char text[CHUNK * LONGEST_ESCAPE];
    bool reads_as_null = format == TEXT_TSV && bytes_compare(value, bytes_of_string(TSV_NULL)) == 0;
    for (const guint8 *at = value.data, *end = at + value.len; at < end;) {
        char *to = text;
        for (const guint8 *stop = at + MIN(CHUNK, end - at); at < stop;) {
            size_t length;
            if (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\') {
                *to++ = (char)*at++;
            } else if ((length = measure_character(at, end)) > 0) {
                to = mempcpy(to, at, length);
                at += length;
            } else {
                bool misleads = *at == '\\' && (reads_as_null || (at + 1 < end && at[1] == 'x'));
                to = put_odd_byte(to, format, *at, misleads || *at > 0x7F);
                at++;
            }
        }
        g_string_append_len(out, text, to - text);
    }
}

void format_append_field(GString *out, TextFormat format, Bytes value)
{
    bool is_quoted = format == TEXT_JSONL || (format == TEXT_CSV && needs_quotes(value));
    if (is_quoted)
        g_string_append_c(out, '"');
    if (format == TEXT_CSV && is_formula(value))
        g_string_append_c(out, '\'');
    append_escaped(out, format, value);
    if (is_quoted)
        g_string_append_c(out, '"');
}

bool format_unescape(TextFormat format, Bytes *field, GStringChunk *store, GError **error)
{
    if (field->len == 0)
        return true;
    if (format == TEXT_CSV && field->data[0] == '\'' && is_formula(*field))
        *field = (Bytes){field->len - 1, field->data + 1};
    if (!memchr(field->data, '\\', field->len))
        return true;
    g_autoptr(GString) bytes = bytes_unescape(*field, error);
    if (bytes)
        *field = (Bytes){bytes->len, (guint8 *)g_string_chunk_insert_len(store, bytes->str, (gssize)bytes->len)};
    return bytes != NULL;
}
