/* Between the JSON of the operations on rows and HBase's messages. A row is
 * {"row": KEY, "cells": [{"column", "timestamp", "value" or "type"}]}. The parts that these return are for the
 * caller's message to own. */
#pragma once

#include "admin/handlers.h"
#include "hbase/rows.pb-c.h"

/* "f" is a whole family, and "f:" its empty qualifier. */
Pb__Column *rows_parse_column(const json_t *text);

/* These take an operation's input. */
Pb__Column **rows_parse_columns(const json_t *input, size_t *count);
Pb__TimeRange *rows_parse_time_range(const json_t *input);
guint32 rows_parse_versions(const json_t *input);
Pb__NameBytesPair **rows_parse_attributes(const json_t *input, size_t *count);

json_t *rows_cells_to_json(Pb__Cell *const *cells, size_t count);

/* Puts an error about an unknown family into the stock shell's words. Returns NULL. */
void *rows_explain(HBase *hbase, const json_t *input, GError **error);
