#include "tabular/dump/selection.h"

#include "tabular/text/lines.h"

#include <string.h>

enum { MAX_EXCLUDED_SIZE = 256 << 20 };

Bytes column_family(Bytes column)
{
    const guint8 *colon = memchr(column.data, ':', column.len);
    return (Bytes){colon ? (size_t)(colon - column.data) : column.len, column.data};
}

Bytes column_qualifier(Bytes column)
{
    size_t start = column_family(column).len + 1;
    return start > column.len ? (Bytes){} : (Bytes){column.len - start, column.data + start};
}

static bool begins_with(Bytes bytes, Bytes prefix)
{
    return bytes.len >= prefix.len && bytes_compare((Bytes){prefix.len, bytes.data}, prefix) == 0;
}

/* A blank at either end may be part of the key or a slip, and a wrong guess would let a row into the dump. */
static GString *parse_key(Bytes text, GError **error)
{
    if (text.len > 0 && (g_ascii_isspace(text.data[0]) || g_ascii_isspace(text.data[text.len - 1])))
        return fail_null(error, ERROR_USAGE,
                         "The key begins or ends with a blank. Remove it, or write a space as \\x20.");
    return bytes_unescape(text, error);
}

static bool load_excluded(Names *keys, const Session *session, const char *path, GError **error)
{
    g_auto(Lines) lines = {};
    size_t size = 0;
    for (Line line;
         (lines.source || lines_open(&lines, session, path, error)) && lines_peek(&lines, 0, &line, error);) {
        if (line.size == 0)
            return true;
        if ((size += line.size) > MAX_EXCLUDED_SIZE)
            return fail(error, ERROR_USAGE, "%s is larger than the limit of %d MiB.", path, MAX_EXCLUDED_SIZE >> 20);
        g_autoptr(GString) key = parse_key(line.text, error);
        if (!key) {
            g_prefix_error(error, "Line %" G_GUINT64_FORMAT " of %s: ", lines.number, path);
            return false;
        }
        if (key->len > 0)
            names_add(keys, bytes_of_buffer(key));
        lines_take(&lines, line.size, 1);
    }
    return false;
}

bool selection_load(Selection *selection, const Session *session, const json_t *args, GError **error)
{
    *selection = (Selection){names_new(), names_new(), names_new()};
    json_each (typed, json_object_get(args, "columns")) {
        g_autoptr(GString) column = json_unescaped(typed);
        if (column_family(bytes_of_buffer(column)).len == 0)
            return fail(error, ERROR_USAGE, "COLUMNS takes FAMILY or FAMILY:QUALIFIER. The key is always written.");
        names_add(&selection->columns, bytes_of_buffer(column));
    }
    json_each (typed, json_object_get(args, "column_prefix")) {
        g_autoptr(GString) prefix = json_unescaped(typed);
        if (!column_qualifier(bytes_of_buffer(prefix)).data)
            g_string_prepend_c(prefix, ':');
        names_add(&selection->prefixes, bytes_of_buffer(prefix));
    }
    return !json_text(args, "exclude") ||
           load_excluded(&selection->excluded, session, json_text(args, "exclude"), error);
}

void selection_clear(Selection *selection)
{
    names_clear(&selection->columns);
    names_clear(&selection->prefixes);
    names_clear(&selection->excluded);
}

static bool check_families(const Names *columns, const json_t *schema, GError **error)
{
    const json_t *families = json_object_get(schema, "families");
    for (size_t i = 0; i < names_count(columns); i++) {
        g_autofree char *name = bytes_escape(column_family(names_get(columns, i)));
        if (!*name || json_find(families, "name", name))
            continue;
        g_autoptr(GString) known = g_string_new(NULL);
        json_each (family, families)
            g_string_append_printf(known, "%s%s", family_index ? ", " : "", json_text(family, "name"));
        return fail(error, ERROR_NOT_FOUND, "Unknown column family %.200s! The table has: %s.", name, known->str);
    }
    return true;
}

bool selection_check(const Selection *selection, const json_t *schema, GError **error)
{
    return check_families(&selection->columns, schema, error) && check_families(&selection->prefixes, schema, error);
}

/* HBase's filter refuses a prefix that is given twice, and misses cells where one prefix begins with another. */
static bool is_covered(const Names *prefixes, size_t which)
{
    Bytes prefix = column_qualifier(names_get(prefixes, which));
    for (size_t i = 0; i < names_count(prefixes); i++) {
        Bytes other = column_qualifier(names_get(prefixes, i));
        if (begins_with(prefix, other) && (other.len < prefix.len || i < which))
            return true;
    }
    return false;
}

void selection_narrow(const Selection *selection, json_t *input)
{
    json_t *columns = json_array();
    for (size_t i = 0; i < names_count(&selection->columns); i++)
        json_array_append_new(columns, json_escaped(names_get(&selection->columns, i)));
    json_object_set_new(input, "columns", columns);

    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < names_count(&selection->prefixes); i++) {
        if (is_covered(&selection->prefixes, i))
            continue;
        g_autofree char *printed = bytes_escape(column_qualifier(names_get(&selection->prefixes, i)));
        g_autoptr(GString) quoted = g_string_new(printed);
        g_string_replace(quoted, "'", "''", 0);
        g_string_append_printf(list, "%s'%s'", list->len ? ", " : "", quoted->str);
    }
    if (list->len > 0)
        json_object_set_new(input, "filter", json_sprintf("MultipleColumnPrefixFilter(%s)", list->str));
}

bool selection_has_prefix(const Selection *selection, Bytes column)
{
    for (size_t i = 0; i < names_count(&selection->prefixes); i++) {
        Bytes prefix = names_get(&selection->prefixes, i);
        size_t start = prefix.data[0] == ':' ? column_family(column).len : 0;
        if (begins_with((Bytes){column.len - start, column.data + start}, prefix))
            return true;
    }
    return names_count(&selection->prefixes) == 0;
}

bool selection_is_explicit(const Selection *selection)
{
    size_t named = 0;
    for (size_t i = 0; i < names_count(&selection->columns); i++)
        named += column_qualifier(names_get(&selection->columns, i)).data != NULL;
    return named > 0 && named == names_count(&selection->columns);
}
