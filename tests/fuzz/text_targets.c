/* What users type, and the files that they import. */
#include "hbase/filter.h"
#include "hbase/splits.h"
#include "tabular/text/records.h"
#include "tests/fuzz/fuzz.h"

static bool run_filter(Bytes input, GError **error)
{
    Pb__Filter *filter = filter_parse(input, error);
    pb_auto Pb__Filter *for_keys = filter ? filter_for_keys(filter) : NULL;
    g_assert(!filter == !for_keys);
    return for_keys != NULL;
}

static void sow_filter(Seeds *seeds)
{
    static const char *const filters[] = {
        "(PrefixFilter('a''b') OR SKIP ValueFilter(!=, 'regexstring:.*')) AND WHILE KeyOnlyFilter()",
        "SingleColumnValueExcludeFilter('f', 'q', >=, 'binaryprefix:x', true, false)",
        "TimestampsFilter(1, 2) AND MultipleColumnPrefixFilter('a', 'b') AND ColumnRangeFilter('', true, 'z', false)",
        "DependentColumnFilter('f', 'q', true, =, 'substring:é') OR ColumnPaginationFilter(1, 2)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++)
        seed_good(seeds, seed_of(filters[i]));
}

static bool run_splits(Bytes input, GError **error)
{
    g_autofree char *text = bytes_to_string(input);
    json_auto_t *keys = splits_from_text(text, error);
    json_auto_t *again = keys ? splits_from_list(keys, error) : NULL;
    g_assert(!keys || json_equal(keys, again));
    return keys != NULL;
}

static void sow_splits(Seeds *seeds)
{
    seed_good(seeds, seed_of("b\r\n\n a\\x00\\ \n\xFF"));
}

/* The first byte chooses the options. */
static bool run_records(Bytes input, GError **error)
{
    static const char *const choices[] = {
        "{}",
        "{'format': 'csv', 'header': false}",
        "{'format': 'tsv'}",
        "{'format': 'jsonl'}",
        "{'format': 'csv', 'skip': 1, 'null': 'NULL', 'escaped': true}",
    };
    WireReader reader = {input};
    json_auto_t *options =
        json_quoted(choices[wire_get_bytes(&reader, 1).len ? *input.data % G_N_ELEMENTS(choices) : 0]);
    g_autoptr(Records) records = records_open(NULL, world_file(reader.rest), options, error);
    g_autoptr(GByteArray) copy = g_byte_array_new();
    g_autofree char *problem = NULL;
    for (const Record *record; records && (record = records_next(records, error));) {
        append(g_byte_array_set_size(copy, 0), record->text);
        for (size_t i = 0; i < record->filled_count; i++) {
            g_assert(record->filled[i] < record->count && record->fields[record->filled[i]].data);
            append(copy, record->fields[record->filled[i]]);
        }
        problem = problem ? problem : g_strdup(record->problem);
    }
    return !*error && (!problem || fail(error, ERROR_FAILED, "%s", problem));
}

static void sow_records(Seeds *seeds)
{
    static const char *const files[] = {
        "\5\xEF\xBB\xBFsep=;\r\nid;name\r\n1;\"a\"\"\r\nb\"\r\nTotal;2\r\n",
        "\1a, b\rc, \"d\"\r",
        "\2:key\tf:q\nr\\x00\t\\N\n",
        "\3{\"a\": \"\\u00e9\\n\", \"b\": [1, {\"c\": null}]}\n{\"d\": -1.5e3, \"a\": true}\n",
        "\4title\na,b\n'=1,NULL\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        seed_good(seeds, seed_of(files[i]));
    static const char gzipped[] = "\x00\x1F\x8B\x08\x00\x00\x00\x00\x00\x00\xFF\x4B\xD4\x49\xE2"
                                  "\x32\xD4\x31\xE2\x02\x00\x7B\x07\x97\x0A\x08\x00\x00\x00";
    seed_good(seeds, append(seed_of(""), (Bytes){sizeof gzipped - 1, (guint8 *)gzipped}));
}

/* The two parts are a row's key and a value, which must come back from a dump in each format. */
static bool run_dump(Bytes input, GError **error)
{
    static const char *const frames[][3] = {
        [TEXT_CSV] = {KEY_COLUMN ",f:q\n", ",", "\n"},
        [TEXT_TSV] = {KEY_COLUMN "\tf:q\n", "\t", "\n"},
        [TEXT_JSONL] = {"{\"" KEY_COLUMN "\":", ",\"f:q\":", "}\n"},
    };
    Bytes key = take_part(&input);
    if (key.len == 0 || !input.data)
        return fail(error, ERROR_USAGE, "There is no cell.");
    for (TextFormat format = TEXT_CSV; format <= TEXT_JSONL; format++) {
        g_autoptr(GString) dump = g_string_new(frames[format][0]);
        format_append_field(dump, format, key);
        format_append_field(g_string_append(dump, frames[format][1]), format, input);
        g_string_append(dump, frames[format][2]);
        json_auto_t *options = json_pack("{ss}", "format", format_name(format));
        g_autoptr(Records) records = records_open(NULL, world_file(bytes_of_buffer(dump)), options, error);
        const Record *record = records ? records_next(records, error) : NULL;
        g_assert(record && record->filled_count == 2);
        g_assert(bytes_compare(record->fields[0], key) == 0 && bytes_compare(record->fields[1], input) == 0);
    }
    return true;
}

static void sow_dump(Seeds *seeds)
{
    seed_good(seeds, seed_of("=é\\x41\xFF" NEXT_PART " \"a\",\t\r\n"));
    seed_good(seeds, seed_of("-1.5e+3" NEXT_PART TSV_NULL));
}

const Target text_targets[] = {
    {"filter", run_filter, sow_filter},
    {"splits", run_splits, sow_splits},
    {"records", run_records, sow_records},
    {"dump", run_dump, sow_dump},
    {},
};
