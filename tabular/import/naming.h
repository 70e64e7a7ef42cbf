/* The COLUMNS option, which gives a file's columns other names than its header does. */
#pragma once

#include "tabular/text/records.h"

/* ImportTsv's name for the column of whole row keys. */
#define STOCK_KEY_COLUMN "HBASE_ROW_KEY"

/* Takes a hash, a list, or either as text: 'id,f:a,f:b' or 'a=f:a,b=f:b'. Gives an array or an object of strings, in
 * which an empty one leaves a column out. */
json_t *naming_parse(const json_t *typed, GError **error);
/* Whether it is a list as ImportTsv takes, which is for a file with no header. */
bool naming_is_stock(const json_t *naming);
/* Whether a field of a first line is what a header would have for this entry of a list. */
bool naming_fits(const json_t *entry, Bytes field);

/* The new name of each column that is known so far, as a JSON array in which null stands for none. A list that has only
 * names of the header picks those columns, and any other names them all in order. */
json_t *naming_apply(const json_t *naming, Records *records, GError **error);
