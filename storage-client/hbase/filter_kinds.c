#include "hbase/filter_kinds.h"

#include "hbase/filters.pb-c.h"

// clang-format off
#define COMPARISON(within) {ARGUMENT_OPERATOR, "compare_op", within}, {ARGUMENT_COMPARATOR, "comparator", within}
#define COMPARING "OPERATOR, 'COMPARATOR'", {COMPARISON("compare_filter")}
#define ONE_COLUMN(within) "'FAMILY', 'QUALIFIER', OPERATOR, 'COMPARATOR' [, DROP_IF_MISSING, LATEST_ONLY]", \
    {{ARGUMENT_BYTES, "column_family", within}, {ARGUMENT_BYTES, "column_qualifier", within}, COMPARISON(within), \
     {ARGUMENT_BOOL, "filter_if_missing", within, .optional = true}, {ARGUMENT_BOOL, "latest_version_only", within}}

const FilterKind filter_kinds[] = {
    {&pb__dependent_column_filter__descriptor, "'FAMILY', 'QUALIFIER' [, DROP_IT [, OPERATOR, 'COMPARATOR']]",
     {{ARGUMENT_BYTES, "column_family"}, {ARGUMENT_BYTES, "column_qualifier"},
      {ARGUMENT_BOOL, "drop_dependent_column", .optional = true},
      {ARGUMENT_OPERATOR, "compare_op", "compare_filter", .optional = true},
      {ARGUMENT_COMPARATOR, "comparator", "compare_filter"}}},
    {&pb__key_only_filter__descriptor, "[LENGTH_AS_VALUE]", {{ARGUMENT_BOOL, "len_as_val", .optional = true}}},
    {&pb__column_count_get_filter__descriptor, "LIMIT", {{ARGUMENT_INT, "limit"}}},
    {&pb__single_column_value_filter__descriptor, ONE_COLUMN(NULL)},
    {&pb__prefix_filter__descriptor, "'PREFIX'", {{ARGUMENT_BYTES, "prefix"}}},
    {&pb__single_column_value_exclude_filter__descriptor, ONE_COLUMN("single_column_value_filter")},
    {&pb__first_key_only_filter__descriptor, ""},
    {&pb__column_range_filter__descriptor, "'FIRST', INCLUDE_IT, 'LAST', INCLUDE_IT",
     {{ARGUMENT_BOUND, "min_column"}, {ARGUMENT_BOOL, "min_column_inclusive"},
      {ARGUMENT_BOUND, "max_column"}, {ARGUMENT_BOOL, "max_column_inclusive"}}},
    {&pb__column_value_filter__descriptor, "'FAMILY', 'QUALIFIER', OPERATOR, 'COMPARATOR'",
     {{ARGUMENT_BYTES, "family"}, {ARGUMENT_BYTES, "qualifier"}, COMPARISON(NULL)}},
    {&pb__timestamps_filter__descriptor, "TIMESTAMP...",
     {{ARGUMENT_LONG, "timestamps", .optional = true, .repeats = true}}},
    {&pb__family_filter__descriptor, COMPARING},
    {&pb__qualifier_filter__descriptor, COMPARING},
    {&pb__column_prefix_filter__descriptor, "'PREFIX'", {{ARGUMENT_BYTES, "prefix"}}},
    {&pb__row_filter__descriptor, COMPARING},
    {&pb__multiple_column_prefix_filter__descriptor, "'PREFIX'...",
     {{ARGUMENT_BYTES, "sorted_prefixes", .optional = true, .repeats = true}}},
    {&pb__inclusive_stop_filter__descriptor, "'ROW'", {{ARGUMENT_BYTES, "stop_row_key"}}},
    {&pb__page_filter__descriptor, "ROWS", {{ARGUMENT_LONG, "page_size"}}},
    {&pb__value_filter__descriptor, COMPARING},
    {&pb__column_pagination_filter__descriptor, "LIMIT, OFFSET", {{ARGUMENT_INT, "limit"}, {ARGUMENT_INT, "offset"}}},
    {},
};
// clang-format on
