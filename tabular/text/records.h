/* Reads the records of a CSV, TSV or JSON Lines file, one at a time, from a path, "-" for standard input, or a
 * location's URL. Any of them may be gzip. Values are the bytes that were typed, except in a dump, whose escapes are
 * undone: see format.h. Blank lines and rows with no values are passed over. */
#pragma once

#include "replication/session.h"
#include "tabular/text/format.h"

enum { MAX_COLUMNS = 1000000 };

typedef struct Records Records;

/* All of it lasts until the next call of records_next or records_find_column. */
typedef struct {
    /* One for each column that is known so far. An absent value has NULL data, and an empty one does not. */
    const Bytes *fields;
    size_t count;
    /* The columns that have a value. To go through these costs less where a file has many columns. */
    const guint32 *filled;
    size_t filled_count;

    guint64 line;        /* where it begins, from 1 */
    Bytes text;          /* as it stands in the file, with its line end if it has one */
    const char *problem; /* for a bad row, which has no values: a sentence such as "It has 4 fields, but..." */
} Record;

/* The options, which may be NULL, are a command's: "format", "separator", "header", "skip", "null" and "escaped".
 * Only a URL needs the session. */
Records *records_open(const Session *session, const char *path, const json_t *options, GError **error);
void records_close(Records *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Records, records_close)

/* NULL with no error is the end. A bad row is no error, and reading can go on after it. */
const Record *records_next(Records *records, GError **error);
/* Sets "Line 7 of orders.csv: PROBLEM", as an ERROR_FAILED, and returns false. */
bool records_reject(const Records *records, guint64 line, const char *problem, GError **error);

/* Without a header, the columns are named "1", "2" and so on. JSON Lines begin with the columns of their first record,
 * and gain one for each new member. A name lasts as long as the reader, and ends in a NUL that is not counted. */
size_t records_column_count(const Records *records);
Bytes records_column_name(const Records *records, size_t column);
/* Finds a name, or else the only one that differs from it in letter case. The error lists the columns. JSON Lines
 * gain the column instead, since a later record may have it. */
bool records_find_column(Records *records, Bytes name, size_t *column, GError **error);
/* Whether a column is named KEY_COLUMN, and so holds whole row keys, as a dump's does. */
bool records_find_key(const Records *records, size_t *column);

/* The path, or "standard input". */
const char *records_name(const Records *records);
TextFormat records_format(const Records *records);
/* The lines before the first record. A file of rejected rows that begins with them can be read with the same options.
 */
Bytes records_preamble(const Records *records);
/* How many bytes of the file, as it is stored, have been read, and how many it has: 0 for a pipe. */
void records_progress(const Records *records, guint64 *done, guint64 *total);
