#include "commands/command.h"
#include "commands/dumping/text_options.h"
#include "commands/groups.h"
#include "commands/keys/keys.h"
#include "tabular/import/bulk_load.h"
#include "tabular/import/import.h"
#include "tabular/import/load.h"

static void append_files(GString *out, const json_t *result)
{
    g_autofree char *size = text_of_size((guint64)json_int(result, "bytes"));
    g_string_append_printf(out, " into %s: %" G_GINT64_FORMAT " cell(s) in %" G_GINT64_FORMAT " HFile(s), %s.\n",
                           json_text(result, "table"), json_int(result, "cells"), json_int(result, "files"), size);
}

static void render_import(GString *out, const json_t *args, const json_t *result)
{
    g_string_append_printf(out, "Imported %" G_GINT64_FORMAT " row(s)", json_int(result, "rows"));
    append_files(out, result);
    if (json_int(result, "duplicates") > 0)
        g_string_append_printf(out, "%" G_GINT64_FORMAT " row(s) repeated a key, and were dropped.\n",
                               json_int(result, "duplicates"));
    if (json_int(result, "rejected") > 0)
        g_string_append_printf(out, "%" G_GINT64_FORMAT " row(s) were rejected, and are in %s.\n",
                               json_int(result, "rejected"), json_text(args, "rejects"));
}

static void render_load(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "Loaded %" G_GINT64_FORMAT " file(s)", json_int(result, "files_read"));
    append_files(out, result);
}

static const Param load_options[] = {
    {"workers", PARAM_INT, "How many files to work on at once. The default is 8.", .min = 1, .max = MAX_LOAD_WORKERS},
    {},
};

static const Param import_options[] = {
    KEY_OPTION(false),
    {"columns", PARAM_ANY,
     "Where the file's columns go: a hash such as {'note' => 'f:note'}, or a list with an entry for each.",
     .list = true},
    {"family", PARAM_BYTES, "For columns that name none. The default is the table's only family.", COMPLETE_FAMILY},
    {"rejects", PARAM_STRING, "A file for bad rows, which otherwise stop the import."},
    {"duplicates", PARAM_STRING,
     "Which to keep of different rows with one key. By default the later ones are bad rows.",
     .choices = "reject|first|last"},
    {"timestamp", PARAM_INT, "That of every cell. The default is now.", .max = G_MAXINT64 - 1},
    {"memory", PARAM_SIZE, "A cap on the whole process. The default is 512MB.", .min = LEAST_IMPORT_MEMORY,
     .max = (gint64)32 << 30},
    {"temp_dir", PARAM_STRING, "Where the rows are sorted. The default is $TMPDIR, or /var/tmp."},
    {},
};

static const Command commands[] = {
    {
        .name = "bulk_load",
        .summary = "Load HFiles that another tool wrote",
        .details = "FROM is a local directory or a location's URL, with a directory of files for each family. They are "
                   "checked and cut at the regions' boundaries, and stay where they are unless MOVE is given.",
        .params = PARAMS({"from", PARAM_STRING}, TABLE_PARAM),
        .options =
            OPTIONS(PARAMS({"move", PARAM_BOOL,
                            "As the stock tool does, move each file that fits a region, and check only its ends."}),
                    load_options),
        .example = "bulk_load 'hdfs://nn1.example:8020/user/etl/orders', 'orders'\n"
                   "bulk_load 'hdfs://nn1.example:8020/user/etl/orders', 'orders', MOVE => true",
        .run = bulk_load_run,
        .render = render_load,
        .destroys = true,
    },
    {
        .name = "import_table",
        .summary = "Load a CSV, TSV or JSON Lines file into a table, by way of HFiles",
        .details = "FROM is a path, '-' for standard input, or a file's URL, and may be gzip. Headers such as f:note "
                   "name the columns. Nothing is loaded until every row has been read and checked, and an import that "
                   "was cut off is completed by running it again.",
        .params = PARAMS(TABLE_PARAM, {"from", PARAM_STRING}),
        .options = OPTIONS(import_options, text_options, load_options),
        .example =
            "import_table 'orders', 'orders.csv', KEY => 'id'\n"
            "import_table 'orders', 'orders.tsv.gz', COLUMNS => 'HBASE_ROW_KEY,f:day,f:note', REJECTS => 'bad.tsv'",
        .run = import_run,
        .render = render_import,
        .destroys = true,
    },
    {},
};

const Command *const import_tables[] = {commands, NULL};
