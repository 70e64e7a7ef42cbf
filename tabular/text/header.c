/* Opens a file of records, and learns its columns from its first row. */
#include "tabular/text/internal.h"

static Bytes trim(Bytes name)
{
    while (name.len > 0 && g_ascii_isspace(name.data[0]))
        name = (Bytes){name.len - 1, name.data + 1};
    while (name.len > 0 && g_ascii_isspace(name.data[name.len - 1]))
        name.len--;
    return name;
}

static bool name_columns(Records *records)
{
    Splitter *splitter = &records->splitter;
    size_t named = splitter->count;
    while (named > 0 && trim(splitter->pieces[named - 1].bytes).len == 0)
        named--;
    for (size_t i = 0; i < MAX(named, 1); i++) {
        Bytes name = records->is_escaped ? splitter->pieces[i].bytes : trim(splitter->pieces[i].bytes);
        if (!records->is_escaped && memchr(name.data, 0, name.len))
            return fail(&splitter->problem, ERROR_FAILED, "It holds NUL bytes, as UTF-16 does. Save it as UTF-8.");
        if (!records_unescape(records, &name))
            return false;
        if (name.len > 0 && records_add_column(records, name) == i)
            continue;
        if (name.len == 0)
            error_set(&splitter->problem, ERROR_FAILED, "Column %zu has no name.", i + 1);
        else
            error_set(&splitter->problem, ERROR_FAILED, "Two columns are named '%.*s'.", (int)MIN(name.len, 100),
                      (char *)name.data);
        error_append(&splitter->problem, "If this line is not the header, give SKIP or HEADER => false.");
        return false;
    }
    return true;
}

static bool has_key_column(const Records *records)
{
    const Splitter *splitter = &records->splitter;
    bool is_json = splitter->format == TEXT_JSONL;
    for (size_t i = 0; (is_json || records->has_header) && i < splitter->count; i += is_json ? 2 : 1) {
        if (bytes_compare(splitter->pieces[i].bytes, bytes_of_string(KEY_COLUMN)) == 0)
            return true;
    }
    return false;
}

static bool learn_from_first_row(Records *records, const json_t *options)
{
    Splitter *splitter = &records->splitter;
    const json_t *escaped = json_object_get(options, "escaped");
    records->is_escaped = escaped ? json_is_true(escaped) : has_key_column(records);
    const char *null = json_text(options, "null");
    null = !null && records->is_escaped && splitter->format == TEXT_TSV ? TSV_NULL : null;
    records->null = null && splitter->format != TEXT_JSONL ? g_string_new(null) : NULL;
    records->width = splitter->count;
    records->is_held = !records->has_header;
    if (records->has_header) {
        records->quotes_are_idle = !records->is_escaped && splitter_is_all_quoted(splitter);
        g_string_append_len(records->preamble, (char *)splitter->text.data, (gssize)splitter->text.len);
        return !splitter->problem && name_columns(records);
    }
    for (size_t i = 0, column; splitter->format == TEXT_JSONL && i < splitter->count; i += 2)
        records_find_member(records, splitter->pieces[i].bytes, &column);
    for (size_t i = 0; splitter->format != TEXT_JSONL && i < splitter->count; i++) {
        g_autofree char *number = g_strdup_printf("%zu", i + 1);
        records_add_column(records, bytes_of_string(number));
    }
    return !splitter->problem;
}

static bool skip_to_first_row(Records *records, gint64 skip, GError **error)
{
    for (Line line; lines_peek(&records->lines, 0, &line, error); skip--) {
        if (line.size == 0 || (skip <= 0 && !line_is_blank(line)))
            return true;
        Bytes text = lines_take(&records->lines, line.size, 1);
        if (skip > 0)
            g_string_append_len(records->preamble, (char *)text.data, (gssize)text.len);
    }
    return false;
}

Records *records_open(const Session *session, const char *path, const json_t *options, GError **error)
{
    g_autoptr(Records) records = g_new(Records, 1);
    *records = (Records){session, .preamble = g_string_new(NULL), .columns = names_new()};
    Splitter *splitter = &records->splitter;
    splitter_init(splitter);
    bool found;
    if (!lines_open(&records->lines, session, path, error) ||
        !skip_to_first_row(records, json_int(options, "skip"), error) ||
        !splitter_choose(splitter, &records->lines, options, records->preamble, error) ||
        !records_take_row(records, &found, error))
        return NULL;
    /* Having no header, that is all there is to a dump of no rows. */
    if (!found && splitter->format == TEXT_JSONL)
        records_add_column(records, bytes_of_string(KEY_COLUMN));
    else if (!found)
        return fail_null(error, ERROR_FAILED, "%s is empty.", records_name(records));
    records->has_header = splitter->format != TEXT_JSONL && !json_is_false(json_object_get(options, "header"));
    if (!learn_from_first_row(records, options)) {
        records_reject(records, records->record.line, splitter->problem->message, error);
        return NULL;
    }
    return g_steal_pointer(&records);
}
