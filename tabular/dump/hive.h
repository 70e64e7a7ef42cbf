/* Hive's CREATE EXTERNAL TABLE statements. Every value is a STRING. */
#pragma once

#include "replication/session.h"

/* For an HBase table, through Hive's storage handler. The options are "as" and "columns". */
char *hive_describe_table(Session *session, const char *table, const json_t *options, GError **error);
/* For a dump, whose columns are read from the file. It is named after the table, or if that is NULL the file. The
 * options are "as", "format" and "location". */
char *hive_describe_dump(Session *session, const char *path, const char *table, const json_t *options, GError **error);
