/* The stock shell's formatters: the methods of HBase's class Bytes that turn bytes into something to show. */
#pragma once

#include "base/json.h"

#define FORMAT_CLASS "org.apache.hadoop.hbase.util.Bytes"
#define FORMAT_NAMES "toStringBinary|toString|toHex|toBoolean|toShort|toInt|toLong|toFloat|toDouble|toBigDecimal"

/* The text holds no control character. Fails for bytes that are too few for the format. */
bool formats_append(GString *out, const char *format, Bytes bytes, GError **error);

/* What a command's COLUMN and COLUMNS hold. */
json_t *formats_list_columns(const json_t *args);
/* Takes a format off the end of "family:qualifier:toInt" or "family:qualifier:c(CLASS).toInt". Any other colon belongs
 * to the qualifier. `format` may be NULL; it is set to NULL if there is none, and otherwise points into the spec. */
json_t *formats_split_column(const json_t *spec, const char **format, GError **error);

/* The formats that a command's options choose, or NULL if they choose none. Its columns must have been checked. */
json_t *formats_choose(const json_t *args);
/* Rewrites a row of a scan. */
bool formats_apply(const json_t *formats, json_t *row, GError **error);
