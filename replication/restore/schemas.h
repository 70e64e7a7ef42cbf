/* The schema that a restored table gets. Schemas are as in hbase/schema.h. */
#pragma once

#include "base/json.h"

/* Takes the snapshot's, the table's (or NULL), and the options "keep_schema" and "max_filesize". */
json_t *schemas_choose(const json_t *incoming, const json_t *current, const json_t *options);
