/* What records.c, which reads a file's rows, shares with header.c, which opens it and learns its columns. */
#pragma once

#include "tabular/text/names.h"
#include "tabular/text/records.h"
#include "tabular/text/splitter.h"

struct Records {
    const Session *session;
    Lines lines;
    Splitter splitter;
    GString *preamble;
    Names columns;
    size_t width; /* how many fields the first line has, with any at its end that have no name */

    bool has_header, is_escaped;
    GString *null;        /* the text of an absent value, or NULL if it is nothing at all */
    bool quotes_are_idle; /* they are around every field, and so "" is not an empty value */

    bool is_held;       /* the splitter's row has not been handed on */
    guint64 total_line; /* the last record's, if it looks like totals */
    Record record;
    Bytes *fields;
    guint32 *filled;
    size_t room;
};

/* Gives the column's number, whether or not it is new. */
size_t records_add_column(Records *records, Bytes name);
/* Has the splitter take the next row that is not blank, if one is found. */
bool records_take_row(Records *records, bool *found, GError **error);
/* These fail by setting the splitter's problem. The second adds a member of JSON Lines that is new. */
bool records_unescape(Records *records, Bytes *bytes);
bool records_find_member(Records *records, Bytes name, size_t *column);
