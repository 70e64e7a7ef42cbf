#include "commands/dml/query.h"

#include "base/text.h"
#include "commands/dml/dml.h"
#include "commands/dml/formats.h"

const Param query_cell_options[] = {
    {"columns", PARAM_BYTES, "Families, or columns as 'family:qualifier' or 'family:qualifier:toLong'.",
     COMPLETE_COLUMN, .list = true},
    {"column", PARAM_BYTES, "The same.", COMPLETE_COLUMN, .list = true},
    {"filter", PARAM_BYTES, "Such as \"ValueFilter(=, 'binary:7')\". See: help 'show_filters'"},
    {"timestamp", PARAM_INT, "Only the cells with this timestamp.", .max = G_MAXINT64 - 1},
    {"timerange", PARAM_INT, "[FROM, TO]: only the cells from one timestamp up to another.", .list = true},
    {"versions", PARAM_INT, "How many versions of each cell to read. The default is 1.", .min = 1},
    {"consistency", PARAM_STRING, "With TIMELINE, a secondary replica answers if the primary fails.",
     .choices = "STRONG|TIMELINE"},
    {"region_replica_id", PARAM_INT, "With TIMELINE, the only replica to read."},
    {"authorizations", PARAM_BYTES, "The visibility labels to read with.", .list = true},
    ATTRIBUTES_OPTION,
    {},
};

const Param query_row_options[] = {
    {"startrow", PARAM_BYTES, "The first row."},
    {"startkey", PARAM_BYTES, "The same."},
    {"stoprow", PARAM_BYTES, "The row to stop before."},
    {"endrow", PARAM_BYTES, "The same."},
    {"endkey", PARAM_BYTES, "The same."},
    {"rowprefixfilter", PARAM_BYTES, "Only the rows with this prefix."},
    {"limit", PARAM_INT, "At most this many rows.", .min = -1},
    {"reversed", PARAM_BOOL, "Go from the last row to the first."},
    {"raw", PARAM_BOOL, "Read delete markers too, and the cells that they hide."},
    {"cache_blocks", PARAM_BOOL, "Keep the blocks that are read in the servers' caches."},
    {"isolation_level", PARAM_STRING, "Whether to see writes that are still on their way.",
     .choices = "READ_COMMITTED|READ_UNCOMMITTED"},
    {"read_type", PARAM_STRING, "How the servers read their files.", .choices = "DEFAULT|STREAM|PREAD"},
    {"max_result_size", PARAM_INT, "The bytes in one reply of a server, if fewer than 2 MiB.", .min = -1},
    {"cache", PARAM_INT, "Accepted and unused: hbsh sizes its batches by bytes.", .min = -1},
    {"allow_partial_results", PARAM_BOOL, "Accepted and unused: a wide row always comes in pieces."},
    {},
};

const Param query_format_options[] = {
    {"formatter", PARAM_STRING, "How to show values. The first three apply to keys and columns too.",
     .choices = FORMAT_NAMES},
    {"formatter_class", PARAM_STRING, "hbsh has only this one.", .choices = FORMAT_CLASS},
    {"maxlength", PARAM_INT, "Cut the text of each cell to this length.", .min = -1},
    {},
};

void query_copy(json_t *input, const char *field, const json_t *args, const char *option)
{
    json_object_set(input, field, json_object_get(args, option));
}

int query_compare_keys(const json_t *a, const json_t *b)
{
    g_autoptr(GString) left = json_unescaped(a);
    g_autoptr(GString) right = json_unescaped(b);
    return bytes_compare(bytes_of_buffer(left), bytes_of_buffer(right));
}

static bool set_times(json_t *input, const json_t *args, GError **error)
{
    const json_t *range = json_object_get(args, "timerange");
    json_int_t from = range ? json_integer_value(json_array_get(range, 0)) : json_int(args, "timestamp");
    json_int_t to = range ? json_integer_value(json_array_get(range, 1)) : from + 1;
    if (range && (json_array_size(range) != 2 || from > to))
        return fail(error, ERROR_USAGE, "TIMERANGE is [FROM, TO], in rising order.");
    if (range || json_object_get(args, "timestamp"))
        json_object_update_new(input, json_pack("{sI sI}", "min_time", from, "max_time", to));
    return true;
}

static bool set_columns(json_t *input, const json_t *args, GError **error)
{
    json_auto_t *specs = formats_list_columns(args);
    json_t *columns = json_array();
    json_object_set_new(input, "columns", columns);
    json_each (spec, specs) {
        if (json_array_append_new(columns, formats_split_column(spec, NULL, error)) != 0)
            return false;
    }
    return true;
}

/* The keys with a prefix run from it up to the first key that is greater and does not have it. */
static void keep_to_prefix(json_t *input, json_t *prefix, bool reversed)
{
    g_autoptr(GString) bytes = json_unescaped(prefix);
    while (bytes->len > 0 && (guint8)bytes->str[bytes->len - 1] == 0xFF)
        g_string_truncate(bytes, bytes->len - 1);
    if (bytes->len > 0)
        ((guint8 *)bytes->str)[bytes->len - 1]++;
    json_auto_t *end = json_escaped(bytes_of_buffer(bytes));
    const char *low = reversed ? "stop" : "start";
    const char *high = reversed ? "start" : "stop";
    if (query_compare_keys(json_object_get(input, low), prefix) < 0) {
        json_object_set(input, low, prefix);
        json_object_set_new(input, reversed ? "include_stop" : "skip_start", json_boolean(reversed));
    }
    const json_t *upper = json_object_get(input, high);
    if (bytes->len > 0 && (json_string_length(upper) == 0 || query_compare_keys(upper, end) >= 0)) {
        json_object_set(input, high, end);
        json_object_set_new(input, reversed ? "skip_start" : "include_stop", json_boolean(reversed));
    }
}

json_t *query_input(const json_t *args, GError **error)
{
    static const char *const renamed[][2] = {
        {"start", "startkey"}, {"start", "startrow"}, {"stop", "endkey"},
        {"stop", "endrow"},    {"stop", "stoprow"},   {"replica", "region_replica_id"},
    };
    static const char *const same[] = {"table",    "versions",   "filter",       "read_type",     "raw",
                                       "reversed", "attributes", "cache_blocks", "authorizations"};
    json_auto_t *input = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(renamed); i++)
        query_copy(input, renamed[i][0], args, renamed[i][1]);
    for (size_t i = 0; i < G_N_ELEMENTS(same); i++)
        query_copy(input, same[i], args, same[i]);
    if (json_int(args, "limit") > 0)
        query_copy(input, "limit", args, "limit");
    if (json_int(args, "max_result_size") > 0)
        query_copy(input, "reply_size", args, "max_result_size");
    if (text_equal(json_text(args, "isolation_level"), "READ_UNCOMMITTED"))
        json_object_set_new(input, "uncommitted", json_true());
    if (text_equal(json_text(args, "consistency"), "TIMELINE"))
        json_object_set_new(input, "timeline", json_true());
    else if (json_int(input, "replica") > 0)
        return fail_null(error, ERROR_USAGE, "REGION_REPLICA_ID needs CONSISTENCY => 'TIMELINE'.");

    /* As in HBase, a scan from a row to itself reads that row. */
    const json_t *start = json_object_get(input, "start");
    if (json_string_length(start) > 0 && json_equal(start, json_object_get(input, "stop")))
        json_object_set_new(input, "include_stop", json_true());
    if (json_object_get(args, "rowprefixfilter"))
        keep_to_prefix(input, json_object_get(args, "rowprefixfilter"), json_flag(args, "reversed"));
    return set_times(input, args, error) && set_columns(input, args, error) ? json_incref(input) : NULL;
}
