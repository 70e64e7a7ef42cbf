/* Turns a file's records into rows: a key, and cells in the order of a store. */
#pragma once

#include "tabular/import/load.h"
#include "tabular/text/records.h"

typedef struct Mapping Mapping;

/* Opens the file "from", with the options of records_open and "key", "columns" and "family". */
Mapping *mapping_open(Load *load, const json_t *args, GError **error);
void mapping_free(Mapping *mapping);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mapping, mapping_free)

Records *mapping_records(const Mapping *mapping);
/* As records_next. A column that has no place in the table is an error. */
const Record *mapping_next(Mapping *mapping, GError **error);

/* Puts the key in place of what `key` held, and appends the cells. An error says what is wrong with this record.
 * HBase has no row without a cell, so a record with no values gets an empty one. */
bool mapping_build(Mapping *mapping, const Record *record, GString *key, GByteArray *cells, GError **error);

typedef struct {
    guint family; /* its index */
    Bytes qualifier, value;
} MappedCell;

/* Takes the first of the cells that mapping_build made. */
MappedCell mapping_take_cell(Bytes *cells);
