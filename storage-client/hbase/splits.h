/* Split keys, as JSON arrays of printed bytes. */
#pragma once

#include "base/json.h"

enum { MAX_REGIONS = 1000000 };

/* The keys that HBase's HexStringSplit, DecimalStringSplit or UniformSplit gives. */
json_t *splits_generate(const char *algorithm, gint64 regions, GError **error);

/* Takes strings as typed, with \xNN. Sorts them, and refuses an empty, repeated or overlong key. */
json_t *splits_from_list(const json_t *typed, GError **error);

/* The same for a file's text, with one key a line. Blank lines, and blanks around a key, are left out. */
json_t *splits_from_text(const char *text, GError **error);
