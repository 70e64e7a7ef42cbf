/* Commands that design row keys, choose split keys and review tables. */
#pragma once

#include "commands/command.h"
#include "hbase/splits.h"

/* For key_parse. */
#define KEY_OPTION(is_required)                                                                                        \
    {"key", PARAM_ANY, "A column's name, a list of fields, or a hash. See help 'row_key'.", .required = (is_required), \
     .list = true}

// clang-format off
#define SALT_BUCKETS_OPTION \
    {"salt_buckets", PARAM_INT, "A region for each value of a KEY's salt, or NUMREGIONS that share them out.", \
     .min = 2, .max = MAX_REGIONS}
// clang-format on
