#include "commands/dml/ranges.h"
#include "commands/dumping/dump.h"
#include "commands/groups.h"
#include "tabular/dump/hive.h"
#include "tabular/text/format.h"

static json_t *hive_ddl(Session *session, const json_t *args, GError **error)
{
    const char *table = json_text(args, "table");
    const char *dump = json_text(args, "dump");
    if (!table && !dump)
        return fail_null(error, ERROR_USAGE, "Name a table, or give DUMP.");
    if (dump && json_object_get(args, "columns"))
        return fail_null(error, ERROR_USAGE, "A dump has its own columns, so it takes no COLUMNS.");
    if (!dump && (json_text(args, "location") || json_text(args, "format")))
        return fail_null(error, ERROR_USAGE, "LOCATION and FORMAT are for a dump. Name its file with DUMP.");
    g_autofree char *ddl =
        dump ? hive_describe_dump(session, dump, table, args, error) : hive_describe_table(session, table, args, error);
    if (!table || dump || !error_is(*error, ERROR_NOT_FOUND) || !g_file_test(table, G_FILE_TEST_IS_REGULAR))
        return ddl ? json_pack("{so}", "ddl", json_valid_string(ddl)) : NULL;
    error_append(error, "For the file of that name, give DUMP.");
    return NULL;
}

static void render_ddl(GString *out, const json_t *, const json_t *result)
{
    g_string_append(out, json_text(result, "ddl"));
}

static json_t *ddl_alone(const json_t *, const json_t *result)
{
    return json_incref(json_object_get(result, "ddl"));
}

/* Hive runs what is printed, and so the time taken must not follow it. */
static int succeed(const json_t *)
{
    return 0;
}

static const Param dump_options[] = {
    {"to", PARAM_STRING, "A file or a directory, here or at a location. The default is standard output."},
    {"format", PARAM_STRING, "The default follows the file's name, and is otherwise csv.",
     .choices = TEXT_FORMAT_NAMES},
    {"header", PARAM_BOOL, "With false, CSV and TSV have no header."},
    {"snapshot", PARAM_SNAPSHOT, "Read this snapshot, through a temporary clone.", COMPLETE_SNAPSHOT},
    {"columns", PARAM_BYTES, "Only these families or columns, in this order.", COMPLETE_COLUMN, .list = true},
    {"column_prefix", PARAM_BYTES, "Only the qualifiers that begin so, as 'item' or 'f:item'.", .list = true},
    {"since", PARAM_STRING,
     "Only the cells from this time on: milliseconds, '2027-01-02 03:00', or an age such as '1d'."},
    {"until", PARAM_STRING, "Only the cells before this time."},
    {"exclude", PARAM_STRING, "A file of row keys to leave out, one on each line."},
    {"startrow", PARAM_BYTES, "The first row."},
    {"stoprow", PARAM_BYTES, "The row to stop before."},
    {"rowprefixfilter", PARAM_BYTES, "Only the rows with this prefix."},
    {"limit", PARAM_INT, "Read at most this many rows.", .min = 1},
    RANGE_WORKERS_OPTION,
    {},
};

static const Param hive_options[] = {
    {"dump", PARAM_STRING, "Describe this file, which dump_table wrote, in place of the HBase table."},
    {"as", PARAM_STRING, "The name in Hive, as NAME or DATABASE.NAME."},
    {"columns", PARAM_BYTES, "The columns to map. The default is a MAP for each family.", COMPLETE_COLUMN,
     .list = true},
    {"location", PARAM_STRING, "The directory in which Hive will find the dump. The default is where it is now."},
    {"format", PARAM_STRING, "The dump's, if its name and first line do not tell.", .choices = TEXT_FORMAT_NAMES},
    {},
};

static const Command commands[] = {
    {
        .name = "dump_table",
        .summary = "Write a table or a snapshot as CSV, TSV or JSON Lines",
        .details = "This writes the newest version of each cell, in the order of the keys, and import_table reads it "
                   "back. It reads regions side by side, and spares the block cache. A file is replaced only once the "
                   "dump is whole. Rows that are ahead of their turn wait under $TMPDIR. For CSV and TSV all of them "
                   "do, unless COLUMNS names every column.",
        .params = PARAMS({"table", PARAM_TABLE, .complete = COMPLETE_TABLE, .optional = true}),
        .options = OPTIONS(dump_options),
        .example = "dump_table 'orders', TO => 'orders.csv'\n"
                   "dump_table SNAPSHOT => 'orders-0102', TO => 'hdfs://nn1/warehouse/orders/0102.tsv.gz'\n"
                   "dump_table 'orders', FORMAT => 'jsonl', COLUMN_PREFIX => 'item', SINCE => '1 DAY'",
        .run = dump_run,
        .render = dump_render,
    },
    {
        .name = "hive_ddl",
        .summary = "Print Hive's external table for an HBase table or for a dump",
        .params = PARAMS({"table", PARAM_TABLE, .complete = COMPLETE_TABLE, .optional = true}),
        .options = OPTIONS(hive_options),
        .example = "hive_ddl 'orders', COLUMNS => ['f:total', 'f:note']\n"
                   "hive_ddl DUMP => 'hdfs://nn1/warehouse/orders/0102.tsv.gz', AS => 'sales.orders'",
        .run = hive_ddl,
        .render = render_ddl,
        .value = ddl_alone,
        .exit_status = succeed,
    },
    {},
};

const Command *const dump_tables[] = {commands, NULL};
