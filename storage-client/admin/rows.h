/* Between the JSON of the operations on rows and HBase's messages. A row is
 * {"row": KEY, "cells": [{"column", "timestamp", "value" or "type"}]}. The parts that these return are for the
 * caller's message to own. */
#pragma once

#include "admin/handlers.h"
#include "hbase/cells.h"

/* "f" is a whole family, and "f:" its empty qualifier. */
Pb__Column *rows_parse_column(const json_t *text);

/* These take an operation's input. */
Pb__Column **rows_parse_columns(const json_t *input, size_t *count);
Pb__TimeRange *rows_parse_time_range(const json_t *input);
guint32 rows_parse_versions(const json_t *input);
Pb__NameBytesPair **rows_parse_attributes(const json_t *input, size_t *count);
/* Leaves the filter alone if the input has none. */
bool rows_parse_filter(const json_t *input, Pb__Filter **filter, GError **error);
/* The value of the enum that the input names under the key, or 0 if it names none. */
bool rows_parse_choice(const json_t *input, const char *key, const ProtobufCEnumDescriptor *type, int *choice,
                       GError **error);

/* A number as HBase stores it. */
Bytes rows_own_long(gint64 number);

bool rows_check_key(Bytes row, GError **error);
/* Sets the error for a family that the schema lacks. Returns NULL. */
void *rows_reject_family(const json_t *schema, GError **error);
/* Rewords a server's error about an unknown family or a bad pattern. Returns NULL. */
void *rows_explain(HBase *hbase, const json_t *input, GError **error);
