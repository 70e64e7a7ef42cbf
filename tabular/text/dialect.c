/* What a file's name and first line say about how it is written. */
#include "base/text.h"
#include "tabular/text/splitter.h"

#define SEPARATORS ",;\t|"

typedef struct {
    size_t count, padded; /* the second counts those before a space or a quote */
    bool has_space;
} Tally;

static Tally tally(Bytes line, guint8 separator)
{
    Tally found = {};
    bool is_quoted = false;
    for (size_t i = 0; i < line.len; i++) {
        /* A quote within a bare field opens nothing. */
        is_quoted ^= line.data[i] == '"' && (is_quoted || i == 0 || strchr(SEPARATORS " \"", line.data[i - 1]));
        if (is_quoted || line.data[i] != separator)
            continue;
        guint8 next = i + 1 < line.len ? line.data[i + 1] : '"';
        found.count++;
        found.padded += next == ' ' || next == '"';
        found.has_space |= next == ' ';
    }
    return found;
}

static bool find_separator(Splitter *splitter, const Lines *lines, Bytes line, GError **error)
{
    size_t most = 0;
    char rival = 0;
    splitter->separator = ',';
    for (const char *candidate = SEPARATORS; *candidate; candidate++) {
        size_t count = tally(line, (guint8)*candidate).count;
        if (count > most) {
            splitter->separator = (guint8)*candidate;
            most = count;
            rival = 0;
        } else if (count == most && count > 0) {
            rival = *candidate;
        }
    }
    return !rival ||
           fail(error, ERROR_USAGE, "Line %" G_GUINT64_FORMAT " of %s has as many '%c' as '%c'. Give SEPARATOR.",
                lines->number, source_name(lines->source), splitter->separator, rival);
}

static bool parse_separator(const char *text, guint8 *separator, GError **error)
{
    bool is_tab = g_ascii_strcasecmp(text, "tab") == 0 || text_equal(text, "\\t");
    g_autoptr(GString) bytes = bytes_unescape(bytes_of_string(is_tab ? "\t" : text), error);
    if (!bytes || bytes->len != 1 || strchr("\"\r\n", bytes->str[0]))
        return fail(error, ERROR_USAGE,
                    "SEPARATOR is one byte, such as ';', 'tab' or '\\x01', and no quote or line end.");
    *separator = (guint8)bytes->str[0];
    return true;
}

static TextFormat guess_format(const char *path, Line line, guint8 separator)
{
    bool has_tabs = separator ? separator == '\t' : tally(line.text, '\t').count > 0;
    size_t indent = strspn((const char *)line.text.data, " ");
    guint8 first = indent < line.text.len ? line.text.data[indent] : 0;
    TextFormat format;
    if (!format_choose(NULL, path, &format))
        format = first == '{' ? TEXT_JSONL : has_tabs ? TEXT_TSV : TEXT_CSV;
    return format;
}

/* TSV has no quotes, and has tabs. A header that says otherwise counts for more than the file's name. */
static bool is_csv_header(Bytes line, guint8 separator)
{
    bool has_others = tally(line, ',').count > 0 || tally(line, ';').count > 0;
    return line.data[0] == '"' || (!separator && has_others && tally(line, '\t').count == 0);
}

bool splitter_choose(Splitter *splitter, Lines *lines, const json_t *options, GString *preamble, GError **error)
{
    Line line;
    if (!lines_peek(lines, 0, &line, error))
        return false;
    if (line.text.len == strlen("sep=;") && g_str_has_prefix((const char *)line.text.data, "sep=")) {
        splitter->separator = line.text.data[strlen("sep=")];
        g_string_append_len(preamble, (char *)lines_take(lines, line.size, 1).data, (gssize)line.size);
        if (!lines_peek(lines, 0, &line, error))
            return false;
    }
    const char *separator = json_text(options, "separator");
    if (separator && !parse_separator(separator, &splitter->separator, error))
        return false;
    bool has_header = !json_is_false(json_object_get(options, "header"));
    if (!format_choose(json_text(options, "format"), "", &splitter->format)) {
        splitter->format = guess_format(source_name(lines->source), line, splitter->separator);
        if (splitter->format == TEXT_TSV && has_header && is_csv_header(line.text, splitter->separator))
            splitter->format = TEXT_CSV;
    }
    if (!splitter->separator && splitter->format == TEXT_TSV)
        splitter->separator = '\t';
    if (!splitter->separator && splitter->format == TEXT_CSV && !find_separator(splitter, lines, line.text, error))
        return false;
    Tally found = tally(line.text, splitter->separator);
    splitter->is_padded = has_header && found.has_space && found.padded == found.count && splitter->separator != ' ';
    return true;
}
