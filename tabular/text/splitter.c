#include "tabular/text/splitter.h"

#include "tabular/text/records.h"

#include <string.h>

void splitter_init(Splitter *splitter)
{
    *splitter = (Splitter){.store = g_string_chunk_new(1000)};
    csv_init(&splitter->parser, 0);
    csv_set_blk_size(&splitter->parser, 1 << 20);
}

void splitter_clear(Splitter *splitter)
{
    csv_free(&splitter->parser);
    g_free(splitter->pieces);
    g_string_chunk_free(splitter->store);
    g_clear_error(&splitter->problem);
}

void splitter_add(Splitter *splitter, Piece piece)
{
    if (splitter->count == (splitter->format == TEXT_JSONL ? 2 * MAX_COLUMNS : MAX_COLUMNS)) {
        if (!splitter->problem)
            error_set(&splitter->problem, ERROR_FAILED, "It has more fields than the limit of %d.", MAX_COLUMNS);
        return;
    }
    if (splitter->count == splitter->room) {
        splitter->room = 2 * splitter->room + 16;
        splitter->pieces = g_renew(Piece, splitter->pieces, splitter->room);
    }
    splitter->pieces[splitter->count++] = piece;
}

void splitter_add_copy(Splitter *splitter, Piece piece)
{
    const char *bytes = piece.bytes.len ? (char *)piece.bytes.data : "";
    piece.bytes.data = (guint8 *)g_string_chunk_insert_len(splitter->store, bytes, (gssize)piece.bytes.len);
    splitter_add(splitter, piece);
}

static void cut_plainly(Splitter *splitter, Bytes line)
{
    for (guint8 *at = line.data, *end = at + line.len, *stop = NULL; stop != end; at = stop + 1) {
        stop = memchr(at, splitter->separator, (size_t)(end - at));
        stop = stop ? stop : end;
        splitter_add(splitter, (Piece){{(size_t)(stop - at), at}});
    }
}

/* With CSV_EMPTY_IS_NULL, libcsv tells of quotes around an empty field, and of no others. */
static void on_field(void *data, size_t length, void *splitter)
{
    splitter_add_copy(splitter, (Piece){{length, data}, data && length == 0});
}

static void on_row(int, void *splitter)
{
    ((Splitter *)splitter)->row_has_ended = true;
}

static int is_never(unsigned char)
{
    return 0;
}

static int is_space(unsigned char byte)
{
    return byte == ' ';
}

static size_t parse(Splitter *splitter, const guint8 *text, size_t length, unsigned char options)
{
    csv_set_opts(&splitter->parser, CSV_EMPTY_IS_NULL | options);
    return csv_parse(&splitter->parser, text, length, on_field, on_row, splitter);
}

/* Strict mode stops at text after a closing quote, which would otherwise swallow the rows that follow. It stops too at
 * a quote inside a bare field, as in 5" disk, which does no harm. */
static bool parse_line(Splitter *splitter, Line line)
{
    struct csv_parser *parser = &splitter->parser;
    Bytes text = line.text;
    csv_set_term_func(parser, memchr(text.data, '\r', text.len) ? is_never : NULL);
    for (size_t at = 0; (at += parse(splitter, text.data + at, text.len - at, CSV_STRICT)) < text.len; at++) {
        if (parser->quoted || parse(splitter, text.data + at, 1, 0) != 1)
            return false;
    }
    csv_set_term_func(parser, NULL);
    bool has_end = line.size > text.len;
    parse(splitter, has_end ? text.data + text.len : (const guint8 *)"\n", MAX(line.size - text.len, 1), CSV_STRICT);
    return true;
}

/* A quote that goes wrong costs only its own line. The lines that it swallowed are read again, but may not run on in
 * their turn, so that none is read more than a few times. */
static bool take_quoted(Splitter *splitter, Lines *lines, Line line, GError **error)
{
    csv_set_delim(&splitter->parser, splitter->separator);
    csv_set_space_func(&splitter->parser, splitter->is_padded ? is_space : is_never);
    splitter->row_has_ended = false;
    size_t first_size = line.size;
    size_t size = 0;
    guint64 count = 0;
    bool is_sound = true;
    while (line.size > 0 && size + line.size <= MAX_RECORD_SIZE) {
        is_sound = parse_line(splitter, line);
        size += line.size;
        count++;
        if (!is_sound || splitter->row_has_ended || lines->number < splitter->suspect_until)
            break;
        if (!lines_peek(lines, size, &line, error))
            return false;
    }
    if (splitter->row_has_ended) {
        splitter->text = lines_take(lines, size, count);
        return true;
    }
    csv_fini(&splitter->parser, NULL, NULL, NULL);
    splitter->suspect_until = MAX(splitter->suspect_until, lines->number + count - 1);
    splitter->text = lines_take(lines, first_size, 1);
    error_set(&splitter->problem, ERROR_FAILED, "%s. A quote inside quotes is written twice.",
              is_sound || count > 1 ? "It opens a quote that is not properly closed" : "Text follows a closing quote");
    return true;
}

bool splitter_take(Splitter *splitter, Lines *lines, Line line, GError **error)
{
    splitter->count = 0;
    g_string_chunk_clear(splitter->store);
    g_clear_error(&splitter->problem);
    if (splitter->format == TEXT_CSV && (splitter->is_padded || memchr(line.text.data, '"', line.text.len)))
        return take_quoted(splitter, lines, line, error);
    if (splitter->format == TEXT_JSONL)
        splitter_cut_object(splitter, line.text);
    else
        cut_plainly(splitter, line.text);
    splitter->text = lines_take(lines, line.size, 1);
    return true;
}

bool splitter_is_all_separators(const Splitter *splitter)
{
    size_t empty = 0;
    while (empty < splitter->count && splitter->pieces[empty].bytes.len == 0)
        empty++;
    return empty == splitter->count;
}

bool splitter_is_all_quoted(const Splitter *splitter)
{
    size_t quotes = 0;
    for (size_t i = 0; i < splitter->text.len; i++)
        quotes += splitter->text.data[i] == '"';
    return splitter->text.data[0] == '"' && quotes == 2 * splitter->count;
}

bool splitter_is_total(const Splitter *splitter)
{
    static const char *const labels[] = {"total", "totals", "total:", "grand total", "sum"};
    Bytes first = splitter->count > 1 ? splitter->pieces[0].bytes : (Bytes){};
    for (size_t i = 0; first.len > 0 && g_ascii_isalpha(first.data[0]) && i < G_N_ELEMENTS(labels); i++) {
        if (first.len == strlen(labels[i]) && g_ascii_strncasecmp((char *)first.data, labels[i], first.len) == 0)
            return true;
    }
    return false;
}
