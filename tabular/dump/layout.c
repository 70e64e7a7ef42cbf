#include "tabular/dump/layout.h"

#include <string.h>

enum { LARGE_OUTPUT = 1 << 20 };

Layout layout_new(TextFormat format)
{
    return (Layout){format, names_new(), names_new(), .row = g_string_new(NULL)};
}

void layout_clear(Layout *layout)
{
    names_clear(&layout->seen);
    names_clear(&layout->columns);
    g_string_free(layout->row, TRUE);
    g_free(layout->spans);
}

static bool find_column(Layout *layout, const Names *names, Bytes name, size_t *column)
{
    *column = layout->guess < names_count(names) ? layout->guess : 0;
    bool found = (*column < names_count(names) && bytes_compare(names_get(names, *column), name) == 0) ||
                 names_find(names, name, column);
    layout->guess = *column + 1;
    return found;
}

bool layout_learn(Layout *layout, Bytes entries, GError **error)
{
    size_t column;
    Entry entry;
    for (WireReader reader = {entries}; entry_read(&reader, &entry);) {
        if (entry.column.len > 0 && !find_column(layout, &layout->seen, entry.column, &column) &&
            names_add(&layout->seen, entry.column) == MAX_DUMP_COLUMNS)
            return fail(error, ERROR_USAGE,
                        "The table has more than %d columns. Choose some with COLUMNS, or use FORMAT => 'jsonl'.",
                        MAX_DUMP_COLUMNS);
    }
    return true;
}

static int compare_columns(const void *a, const void *b)
{
    Bytes left = **(const Bytes *const *)a;
    Bytes right = **(const Bytes *const *)b;
    int order = bytes_compare(column_family(left), column_family(right));
    return order ? order : bytes_compare(left, right);
}

void layout_begin(Layout *layout, const Selection *selection)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, layout->seen.list, NULL, NULL);
    g_ptr_array_sort(sorted, compare_columns);
    size_t count = names_count(&selection->columns);
    for (size_t i = 0; i < MAX(count, 1); i++) {
        Bytes asked = count ? names_get(&selection->columns, i) : bytes_of_string("");
        bool is_named = column_qualifier(asked).data;
        if (is_named && selection_has_prefix(selection, asked))
            names_add(&layout->columns, asked);
        for (guint j = 0; !is_named && j < sorted->len; j++) {
            const Bytes *seen = sorted->pdata[j];
            if (count == 0 || bytes_compare(column_family(*seen), asked) == 0)
                names_add(&layout->columns, *seen);
        }
    }
    layout->spans = g_new0(struct Span, names_count(&layout->columns));
}

static char separator_of(const Layout *layout)
{
    return layout->format == TEXT_TSV ? '\t' : ',';
}

void layout_add_header(const Layout *layout, GString *out)
{
    if (layout->format == TEXT_JSONL)
        return;
    g_string_append(out, KEY_COLUMN);
    for (size_t i = 0; i < names_count(&layout->columns); i++)
        format_append_field(g_string_append_c(out, separator_of(layout)), layout->format,
                            names_get(&layout->columns, i));
    g_string_append_c(out, '\n');
}

void layout_end(Layout *layout, GString *out)
{
    if (!layout->is_in_row)
        return;
    for (size_t i = 0; layout->format != TEXT_JSONL && i < names_count(&layout->columns); i++) {
        struct Span *span = &layout->spans[i];
        g_string_append_c(out, separator_of(layout));
        if (span->end > 0)
            g_string_append_len(out, layout->row->str + span->start, (gssize)(span->end - span->start));
        else if (layout->format == TEXT_TSV)
            g_string_append(out, TSV_NULL);
        span->end = 0;
    }
    g_string_append(out, layout->format == TEXT_JSONL ? "}\n" : "\n");
    layout->is_in_row = false;
}

static void append_text(GString *out, const Entry *entry)
{
    g_string_append_len(out, (char *)entry->text.data, (gssize)entry->text.len);
}

/* The row's buffer begins with a spare byte, so that only an absent cell ends at 0. */
static void begin_row(Layout *layout, const Entry *key, GString *out)
{
    layout_end(layout, out);
    if (layout->format == TEXT_JSONL)
        g_string_append(out, "{\"" KEY_COLUMN "\":");
    append_text(out, key);
    g_string_set_size(layout->row, 1);
    layout->is_in_row = true;
    layout->rows++;
}

static void add_cell(Layout *layout, const Entry *cell, GString *out)
{
    size_t column;
    if (layout->format == TEXT_JSONL) {
        format_append_field(g_string_append_c(out, ','), TEXT_JSONL, cell->column);
        append_text(g_string_append_c(out, ':'), cell);
    } else if (find_column(layout, &layout->columns, cell->column, &column)) {
        layout->spans[column] = (struct Span){layout->row->len, layout->row->len + cell->text.len};
        append_text(layout->row, cell);
    }
    layout->cells++;
}

bool layout_add(Layout *layout, WireReader *entries, GString *out)
{
    for (Entry entry; out->len < LARGE_OUTPUT && entry_read(entries, &entry);)
        (entry.column.len == 0 ? begin_row : add_cell)(layout, &entry, out);
    return out->len >= LARGE_OUTPUT;
}
