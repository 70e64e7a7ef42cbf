/* Cuts lines into the pieces of one row: a CSV or TSV row's fields, or the names and values of a JSON object in turn.
 */
#pragma once

#include "base/json.h"
#include "tabular/text/format.h"
#include "tabular/text/lines.h"

#include <csv.h>

typedef struct {
    Bytes bytes; /* JSON's null has NULL data */
    bool is_quoted;
} Piece;

typedef struct {
    TextFormat format;
    guint8 separator;
    bool is_padded; /* spaces around a CSV field are no part of it */
    struct csv_parser parser;
    bool row_has_ended;
    guint64 suspect_until; /* the lines before this one have lain inside a quote that went wrong */

    /* The last row. */
    Piece *pieces;
    size_t count, room;
    GStringChunk *store; /* holds the pieces that differ from their text */
    Bytes text;
    GError *problem;
} Splitter;

void splitter_init(Splitter *splitter);
void splitter_clear(Splitter *splitter);

/* Takes the format and separator from the options, the path and the next line, or from a "sep=;" before it. */
bool splitter_choose(Splitter *splitter, Lines *lines, const json_t *options, GString *preamble, GError **error);

/* Takes a row that begins with this line, which has just been looked at. A bad row is no error, but has a problem. */
bool splitter_take(Splitter *splitter, Lines *lines, Line line, GError **error);

/* These are about the last row of CSV or TSV. The third says whether it begins as a spreadsheet's totals do. */
bool splitter_is_all_separators(const Splitter *splitter);
bool splitter_is_all_quoted(const Splitter *splitter);
bool splitter_is_total(const Splitter *splitter);

/* For the splitter's own files. The second copies the bytes into the store. */
void splitter_add(Splitter *splitter, Piece piece);
void splitter_add_copy(Splitter *splitter, Piece piece);
void splitter_cut_object(Splitter *splitter, Bytes line);
