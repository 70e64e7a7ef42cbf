#include "base/bytes.h"

#include <string.h>

Bytes bytes_of_string(const char *text)
{
    return (Bytes){strlen(text), (uint8_t *)text};
}

Bytes bytes_of_array(const GByteArray *array)
{
    return (Bytes){array->len, array->data};
}

Bytes bytes_of_buffer(const GString *buffer)
{
    return (Bytes){buffer->len, (uint8_t *)buffer->str};
}

int bytes_compare(Bytes a, Bytes b)
{
    int order = a.len && b.len ? memcmp(a.data, b.data, MIN(a.len, b.len)) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

char *bytes_to_string(Bytes bytes)
{
    return g_string_free(g_string_new_len((const char *)bytes.data, (gssize)bytes.len), FALSE);
}

void bytes_append_escaped(GString *out, Bytes bytes)
{
    static const char digits[] = "0123456789ABCDEF";
    enum { CHUNK = 256 };
    char text[4 * CHUNK];
    /* This has no branch on the byte, which binary data would make the processor guess wrongly. */
    for (size_t i = 0; i < bytes.len;) {
        size_t length = 0;
        for (size_t end = MIN(i + CHUNK, bytes.len); i < end; i++) {
            uint8_t byte = bytes.data[i];
            size_t odd = (size_t)((byte < ' ') | (byte > '~') | (byte == '\\'));
            text[length] = (char)(byte ^ ((byte ^ '\\') & -odd));
            text[length + 1] = 'x';
            text[length + 2] = digits[byte >> 4];
            text[length + 3] = digits[byte & 15];
            length += 1 + 3 * odd;
        }
        g_string_append_len(out, text, (gssize)length);
    }
}

char *bytes_escape(Bytes bytes)
{
    GString *out = g_string_sized_new(bytes.len);
    bytes_append_escaped(out, bytes);
    return g_string_free(out, FALSE);
}

GString *bytes_unescape(Bytes text, GError **error)
{
    const char *in = (const char *)text.data;
    g_autoptr(GString) out = g_string_sized_new(text.len);
    for (size_t i = 0; i < text.len; i++) {
        if (in[i] != '\\' || i + 1 == text.len || in[i + 1] != 'x') {
            g_string_append_c(out, in[i]);
            continue;
        }
        if (i + 3 >= text.len || !g_ascii_isxdigit(in[i + 2]) || !g_ascii_isxdigit(in[i + 3]))
            return fail_null(error, ERROR_USAGE, "\\x needs two hex digits in '%.*s'.", (int)MIN(text.len, 100), in);
        g_string_append_c(out, (char)(g_ascii_xdigit_value(in[i + 2]) << 4 | g_ascii_xdigit_value(in[i + 3])));
        i += 3;
    }
    return g_steal_pointer(&out);
}
