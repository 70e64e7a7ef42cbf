#include "base/text.h"
#include "tabular/text/internal.h"

void records_close(Records *records)
{
    lines_clear(&records->lines);
    splitter_clear(&records->splitter);
    g_string_free(records->preamble, TRUE);
    names_clear(&records->columns);
    if (records->null)
        g_string_free(records->null, TRUE);
    g_free(records->fields);
    g_free(records->filled);
    g_free(records);
}

const char *records_name(const Records *records)
{
    return source_name(records->lines.source);
}

TextFormat records_format(const Records *records)
{
    return records->splitter.format;
}

Bytes records_preamble(const Records *records)
{
    return bytes_of_buffer(records->preamble);
}

void records_progress(const Records *records, guint64 *done, guint64 *total)
{
    source_progress(records->lines.source, done, total);
}

size_t records_column_count(const Records *records)
{
    return names_count(&records->columns);
}

Bytes records_column_name(const Records *records, size_t column)
{
    return names_get(&records->columns, column);
}

bool records_find_key(const Records *records, size_t *column)
{
    return names_find(&records->columns, bytes_of_string(KEY_COLUMN), column);
}

bool records_reject(const Records *records, guint64 line, const char *problem, GError **error)
{
    return fail(error, ERROR_FAILED, "Line %" G_GUINT64_FORMAT " of %s: %s", line, records_name(records), problem);
}

size_t records_add_column(Records *records, Bytes name)
{
    size_t column = names_add(&records->columns, name);
    if (column == records->room) {
        records->room = 2 * records->room + 16;
        records->fields = g_renew(Bytes, records->fields, records->room);
        records->filled = g_renew(guint32, records->filled, records->room);
        memset(records->fields + column, 0, (records->room - column) * sizeof(Bytes));
    }
    return column;
}

bool records_find_column(Records *records, Bytes name, size_t *column, GError **error)
{
    enum { LONGEST_LIST = 300 };
    if (names_find(&records->columns, name, column))
        return true;
    size_t alike = 0;
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < records_column_count(records); i++) {
        Bytes known = records_column_name(records, i);
        if (known.len == name.len && g_ascii_strncasecmp((char *)known.data, (char *)name.data, name.len) == 0) {
            *column = i;
            alike++;
        }
        if (list->len < LONGEST_LIST)
            g_string_append_printf(list, "%s%.100s", i ? ", " : "", (char *)known.data);
    }
    if (alike != 1 && records_format(records) == TEXT_JSONL)
        *column = records_add_column(records, name);
    else if (alike != 1)
        error_set(error, ERROR_USAGE, "%s has no column '%.*s'. Its columns are: %s%s.%s", records_name(records),
                  (int)MIN(name.len, 100), (char *)name.data, list->str, list->len < LONGEST_LIST ? "" : "...",
                  records->has_header ? " If that line is not the header, give SKIP or HEADER => false." : "");
    return !*error;
}

/* A dump may have a key of spaces, alone on its line. */
bool records_take_row(Records *records, bool *found, GError **error)
{
    Lines *lines = &records->lines;
    for (Line line; lines_peek(lines, 0, &line, error); lines_take(lines, line.size, 1)) {
        *found = line.size > 0;
        records->record.line = lines->number;
        bool may_be_key = records->is_escaped && records_format(records) == TEXT_TSV && line.text.len > 0;
        if (!*found || may_be_key || !line_is_blank(line))
            return !*found || splitter_take(&records->splitter, lines, line, error);
    }
    return false;
}

bool records_unescape(Records *records, Bytes *bytes)
{
    Splitter *splitter = &records->splitter;
    return !records->is_escaped || format_unescape(splitter->format, bytes, splitter->store, &splitter->problem);
}

static bool is_absent(const Records *records, const Piece *piece)
{
    if (records->null)
        return !piece->is_quoted && bytes_compare(piece->bytes, bytes_of_buffer(records->null)) == 0;
    if (records_format(records) == TEXT_JSONL)
        return !piece->bytes.data;
    return piece->bytes.len == 0 && (!piece->is_quoted || records->quotes_are_idle);
}

static bool set_field(Records *records, size_t column, Bytes value)
{
    records->fields[column] = value;
    records->filled[records->record.filled_count++] = (guint32)column;
    return records_unescape(records, &records->fields[column]);
}

static bool fill_from_fields(Records *records)
{
    Splitter *splitter = &records->splitter;
    size_t named = records_column_count(records);
    if (splitter_is_all_separators(splitter))
        return true;
    if (splitter->count != records->width && splitter->count != named)
        return fail(&splitter->problem, ERROR_FAILED, "It has %zu field%s, but the %s has %zu.", splitter->count,
                    splitter->count == 1 ? "" : "s", records->has_header ? "header" : "first row", records->width);
    for (size_t i = 0; i < splitter->count; i++) {
        const Piece *piece = &splitter->pieces[i];
        if (i >= named && piece->bytes.len > 0)
            return fail(&splitter->problem, ERROR_FAILED, "It has a value in column %zu, which has no name.", i + 1);
        if (i < named && !is_absent(records, piece) && !set_field(records, i, piece->bytes))
            return false;
    }
    return true;
}

bool records_find_member(Records *records, Bytes name, size_t *column)
{
    if (!records_unescape(records, &name))
        return false;
    if (records_column_count(records) >= MAX_COLUMNS && !names_find(&records->columns, name, NULL))
        return fail(&records->splitter.problem, ERROR_FAILED, "It adds to the limit of %d columns.", MAX_COLUMNS);
    *column = records_add_column(records, name);
    return true;
}

static bool fill_from_members(Records *records)
{
    Splitter *splitter = &records->splitter;
    for (size_t i = 0, column; i < splitter->count; i += 2) {
        if (!records_find_member(records, splitter->pieces[i].bytes, &column))
            return false;
        if (records->fields[column].data)
            return fail(&splitter->problem, ERROR_FAILED, "It has the member '%.100s' twice.",
                        (char *)records_column_name(records, column).data);
        if (!is_absent(records, &splitter->pieces[i + 1]) && !set_field(records, column, splitter->pieces[i + 1].bytes))
            return false;
    }
    return true;
}

static void empty_fields(Records *records)
{
    while (records->record.filled_count > 0)
        records->fields[records->filled[--records->record.filled_count]] = (Bytes){};
}

static void mention_totals(Records *records)
{
    if (records->total_line && records->session)
        session_notice(records->session,
                       "Line %" G_GUINT64_FORMAT " of %s looks like a row of totals, and was read like any other.",
                       records->total_line, records_name(records));
    records->total_line = 0;
}

const Record *records_next(Records *records, GError **error)
{
    Splitter *splitter = &records->splitter;
    Record *record = &records->record;
    empty_fields(records);
    do {
        bool found = records->is_held;
        if (!found && !records_take_row(records, &found, error))
            return NULL;
        if (!found) {
            mention_totals(records);
            return NULL;
        }
        records->is_held = false;
        if (!splitter->problem && !(splitter->format == TEXT_JSONL ? fill_from_members : fill_from_fields)(records))
            empty_fields(records);
    } while (record->filled_count == 0 && !splitter->problem);
    bool is_plain = !splitter->problem && !records->is_escaped && splitter->format != TEXT_JSONL;
    records->total_line = is_plain && splitter_is_total(splitter) ? record->line : 0;
    record->fields = records->fields;
    record->count = records_column_count(records);
    record->filled = records->filled;
    record->text = splitter->text;
    record->problem = splitter->problem ? splitter->problem->message : NULL;
    return record;
}
