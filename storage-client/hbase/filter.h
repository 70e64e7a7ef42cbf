/* HBase's filter language, as in "PrefixFilter('a') AND SKIP ValueFilter(=, 'binary:0')". SKIP and WHILE bind the
 * tightest, then AND, then OR. Within quotes, two quotes stand for one. */
#pragma once

#include "base/wire.h"
#include "hbase/filters.pb-c.h"

enum { MAX_FILTER_DEPTH = 50, MAX_FILTER_LENGTH = 1 << 20 };

/* An error names the place. The caller frees the message. */
Pb__Filter *filter_parse(Bytes text, GError **error);

/* A filter that passes the same rows as another, which it takes over, with as little of them as can be. NULL passes
 * all rows. */
Pb__Filter *filter_for_keys(Pb__Filter *filter);
