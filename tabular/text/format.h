/* How any bytes are written as a field of a dump, and read back.
 *
 * UTF-8 text stands for itself. \xNN stands for a byte that is not UTF-8, for a control character that the format
 * cannot hold, and for a backslash that would otherwise begin an escape. In CSV, a formula gets an apostrophe before
 * it.
 *
 * An ordinary file must keep the bytes that were typed, so a reader undoes this only in a file that has KEY_COLUMN. No
 * column of HBase can have that name. It marks version 1 of these rules, and another version would need another. */
#pragma once

#include "base/bytes.h"

typedef enum { TEXT_CSV, TEXT_TSV, TEXT_JSONL } TextFormat;

#define TEXT_FORMAT_NAMES "csv|tsv|jsonl"
#define KEY_COLUMN ":key"
/* An absent cell in a dump. In CSV it is nothing at all, where an empty cell is "". */
#define TSV_NULL "\\N"

const char *format_name(TextFormat format);
/* Takes the name, or if that is NULL the path's extension, before any .gz. Returns false if neither tells. */
bool format_choose(const char *name, const char *path, TextFormat *format);
bool format_is_gzip(const char *path);

/* Appends a whole field, with any quotes. */
void format_append_field(GString *out, TextFormat format, Bytes value);
/* Takes a field without the format's own quoting. What it gives lies in the field or in `store`. */
bool format_unescape(TextFormat format, Bytes *field, GStringChunk *store, GError **error);
