#include "tabular/text/lines.h"

#include <string.h>

void lines_clear(Lines *lines)
{
    g_clear_pointer(&lines->source, source_close);
    if (lines->buffer)
        g_string_free(g_steal_pointer(&lines->buffer), TRUE);
}

static bool fill(Lines *lines, GError **error)
{
    size_t kept = g_string_erase(lines->buffer, 0, (gssize)lines->at)->len;
    lines->at = 0;
    bool read = source_read(lines->source, lines->buffer, error);
    lines->has_ended = lines->buffer->len == kept;
    return read;
}

static bool check_is_text(const Lines *lines, GError **error)
{
    static const struct {
        const char *magic, *advice;
    } others[] = {
        {"\xFF\xFE", "is UTF-16. Save it as UTF-8"},
        {"\xFE\xFF", "is UTF-16. Save it as UTF-8"},
        {"PK\x03\x04", "is a workbook or a zip archive. Save it as CSV, or unpack it"},
        {"\xD0\xCF\x11\xE0", "is a workbook. Save it as CSV"},
        {"\x28\xB5\x2F\xFD", "is compressed with zstd. Pipe it in from zstdcat"},
        {"\3757zXZ", "is compressed with xz. Pipe it in from xzcat"},
        {"BZh91AY", "is compressed with bzip2. Pipe it in from bzcat"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (g_str_has_prefix(lines->buffer->str, others[i].magic))
            return fail(error, ERROR_FAILED, "%s %s.", source_name(lines->source), others[i].advice);
    }
    return true;
}

bool lines_open(Lines *lines, const Session *session, const char *path, GError **error)
{
    enum { LONGEST_MAGIC = 8 };
    *lines = (Lines){source_open(session, path, error), g_string_new(NULL), .number = 1, .cr_may_end = true};
    while (!*error && !lines->has_ended && lines->buffer->len < LONGEST_MAGIC)
        fill(lines, error);
    lines->at = g_str_has_prefix(lines->buffer->str, "\xEF\xBB\xBF") ? 3 : 0;
    Line first;
    if (*error || !check_is_text(lines, error) || !lines_peek(lines, 0, &first, error))
        return false;
    lines->cr_may_end = first.size > first.text.len && first.text.data[first.size - 1] == '\r';
    return true;
}

/* The last byte of the first line end, or NULL if more must be read to tell. */
static const guint8 *find_end(const Lines *lines, const guint8 *at, const guint8 *end)
{
    if (!lines->cr_may_end)
        return memchr(at, '\n', (size_t)(end - at));
    while (at < end && *at != '\r' && *at != '\n')
        at++;
    if (at == end || (*at == '\r' && at + 1 == end && !lines->has_ended))
        return NULL;
    return *at == '\r' && at[1] == '\n' ? at + 1 : at;
}

bool lines_peek(Lines *lines, size_t offset, Line *line, GError **error)
{
    for (size_t searched = 0;;) {
        guint8 *start = (guint8 *)lines->buffer->str + lines->at + offset;
        size_t left = lines->buffer->len - lines->at - offset;
        const guint8 *last = find_end(lines, start + searched, start + left);
        size_t size = last ? (size_t)(last + 1 - start) : left;
        if (size > MAX_RECORD_SIZE)
            return fail(error, ERROR_FAILED, "The row at line %" G_GUINT64_FORMAT " of %s is over the limit of %d MiB.",
                        lines->number, source_name(lines->source), MAX_RECORD_SIZE >> 20);
        if (last || lines->has_ended) {
            size_t end_size = last ? 1U + (size > 1 && last[-1] == '\r') : 0;
            *line = (Line){{size - end_size, start}, size};
            return true;
        }
        searched = MAX(left, 1) - 1;
        if (!fill(lines, error))
            return false;
    }
}

Bytes lines_take(Lines *lines, size_t size, guint64 count)
{
    lines->at += size;
    lines->number += count;
    return (Bytes){size, (guint8 *)lines->buffer->str + lines->at - size};
}

bool line_is_blank(Line line)
{
    size_t length = 0;
    while (length < line.text.len && (line.text.data[length] == ' ' || line.text.data[length] == '\t'))
        length++;
    return length == line.text.len;
}
