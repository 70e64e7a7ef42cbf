/* One line of JSON Lines. jansson would respell numbers, so it is given a value at a time, and what is not a string
 * keeps its text. */
#include "tabular/text/splitter.h"

#include <string.h>

typedef struct {
    Splitter *splitter;
    guint8 *at, *end;
} Cursor;

static bool is_next(Cursor *cursor, guint8 mark)
{
    while (cursor->at < cursor->end && g_ascii_isspace(*cursor->at))
        cursor->at++;
    return cursor->at < cursor->end && *cursor->at == mark;
}

static bool accept(Cursor *cursor, guint8 mark)
{
    return is_next(cursor, mark) && cursor->at++;
}

/* Most strings have no escapes, and so are their own text. */
static bool take_plain_string(Cursor *cursor)
{
    guint8 *start = cursor->at + 1;
    guint8 *stop = start;
    while (stop < cursor->end && *stop != '"' && *stop != '\\')
        stop++;
    if (stop == cursor->end || *stop != '"')
        return false;
    splitter_add(cursor->splitter, (Piece){{(size_t)(stop - start), start}, true});
    cursor->at = stop + 1;
    return true;
}

static bool take_value(Cursor *cursor)
{
    if (is_next(cursor, '"') && take_plain_string(cursor))
        return true;
    size_t flags = JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL;
    json_error_t report;
    json_auto_t *value = json_loadb((char *)cursor->at, (size_t)(cursor->end - cursor->at), flags, &report);
    if (!value)
        return fail(&cursor->splitter->problem, ERROR_FAILED, "It is not valid JSON: %s.", report.text);
    if (json_is_string(value))
        splitter_add_copy(cursor->splitter, (Piece){json_contents(value), true});
    else
        splitter_add(cursor->splitter, (Piece){{(size_t)report.position, json_is_null(value) ? NULL : cursor->at}});
    cursor->at += report.position;
    return true;
}

static bool take_members(Cursor *cursor)
{
    if (accept(cursor, '}'))
        return true;
    do {
        if (!is_next(cursor, '"') || !take_value(cursor) || !accept(cursor, ':') || !take_value(cursor))
            return false;
    } while (accept(cursor, ','));
    return accept(cursor, '}');
}

void splitter_cut_object(Splitter *splitter, Bytes line)
{
    Cursor cursor = {splitter, line.data, line.data + line.len};
    bool is_whole = accept(&cursor, '{') && take_members(&cursor) && !is_next(&cursor, 0) && cursor.at == cursor.end;
    if (!is_whole && !splitter->problem)
        error_set(&splitter->problem, ERROR_FAILED,
                  "It is not one JSON object, from byte %td on. JSON Lines have a whole object on each line.",
                  cursor.at - line.data + 1); // NOLINT(clang-analyzer-core.NullPointerArithm): a line has data
}
