#include "tabular/dump/hive.h"

#include "base/text.h"
#include "tabular/dump/layout.h"
#include "tabular/text/records.h"
#include "tabular/text/source.h"

enum { LONGEST_NAME = 120 };

/* Hive's names have no letter case, and its metastore takes only these characters. */
static char *make_name(Bytes text)
{
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < MIN(text.len, LONGEST_NAME); i++)
        g_string_append_c(name, g_ascii_isalnum(text.data[i]) ? g_ascii_tolower((char)text.data[i]) : '_');
    return g_string_free(name, FALSE);
}

static void append_name(GString *out, Names *taken, Bytes column)
{
    g_autofree char *stem = make_name(column_family(column).len ? column : column_qualifier(column));
    g_autofree char *name = g_strdup(stem);
    /* The count of names so far is a number that no earlier column has tried. */
    for (size_t number = names_count(taken) + 1; names_find(taken, bytes_of_string(name), NULL); number++) {
        g_free(name);
        name = g_strdup_printf("%s_%zu", stem, number);
    }
    names_add(taken, bytes_of_string(name));
    g_string_append_printf(out, "`%s`", name);
}

/* Hive's own shell ends a statement at any semicolon, and fills in ${...} anywhere. */
static void append_literal(GString *out, Bytes text)
{
    g_string_append_c(out, '\'');
    for (size_t i = 0; i < text.len; i++) {
        guint8 byte = text.data[i];
        if (byte < ' ' || strchr("'\\;$", byte))
            g_string_append_printf(out, "\\%03o", byte);
        else
            g_string_append_c(out, (char)byte);
    }
    g_string_append_c(out, '\'');
}

static void append_fields(GString *out, const Names *columns)
{
    g_auto(Names) taken = names_new();
    for (size_t i = 0; i < names_count(columns); i++) {
        Bytes column = names_get(columns, i);
        append_name(g_string_append(out, i ? ",\n  " : " (\n  "), &taken, column);
        g_string_append(out, column_qualifier(column).data ? " STRING" : " MAP<STRING, STRING>");
    }
    g_string_append(out, "\n)\n");
}

/* Gives `name` or `database`.`name`, less the last quote. */
static char *name_table(const json_t *options, const char *usual, GError **error)
{
    const char *chosen = json_text(options, "as");
    if (chosen && !g_regex_match_simple("\\A(\\w{1,120}\\.)?\\w{1,120}\\z", chosen, G_REGEX_RAW, 0))
        return fail_null(error, ERROR_USAGE, "AS is NAME or DATABASE.NAME, of letters, digits and '_'.");
    g_autofree char *made = make_name(bytes_of_string(usual));
    GString *name = g_string_new(chosen ? chosen : made);
    g_string_replace(name, ".", "`.`", 0);
    return g_string_free(g_string_prepend_c(name, '`'), FALSE);
}

/* The handler cuts its list at commas and at '#', trims each item, and takes ".*" at the end as a pattern. */
static bool append_mapping(GString *mapping, Bytes column, GError **error)
{
    g_autofree char *text = bytes_to_string(column);
    if (!g_utf8_validate_len(text, column.len, NULL) || strpbrk(text, ",#") || g_str_has_suffix(text, ":") ||
        g_str_has_suffix(text, ".*") || strlen(g_strstrip(text)) != column.len ||
        strchr(text, ':') != strrchr(text, ':')) {
        g_autofree char *shown = bytes_escape(column);
        return fail(error, ERROR_USAGE, "Hive cannot map '%.200s' by its name. Map a whole family, or use a dump.",
                    shown);
    }
    g_string_append_printf(mapping, ",%s%s", text, column_qualifier(column).data ? "" : ":");
    return true;
}

char *hive_describe_table(Session *session, const char *table, const json_t *options, GError **error)
{
    g_auto(Selection) selection = {};
    g_autofree char *name = name_table(options, table, error);
    json_auto_t *schema = name ? admin_table_schema(session_cluster(session), table, error) : NULL;
    if (!schema || !selection_load(&selection, session, options, error) || !selection_check(&selection, schema, error))
        return NULL;
    json_each (family,
               json_array_size(json_object_get(options, "columns")) ? NULL : json_object_get(schema, "families")) {
        g_autoptr(GString) bytes = json_unescaped(json_object_get(family, "name"));
        names_add(&selection.columns, bytes_of_buffer(bytes));
    }
    g_auto(Names) columns = names_new();
    names_add(&columns, bytes_of_string(KEY_COLUMN));
    g_autoptr(GString) mapping = g_string_new(KEY_COLUMN);
    for (size_t i = 0; i < names_count(&selection.columns); i++) {
        names_add(&columns, names_get(&selection.columns, i));
        if (!append_mapping(mapping, names_get(&selection.columns, i), error))
            return NULL;
    }
    GString *out = g_string_new(NULL);
    g_string_printf(out, "CREATE EXTERNAL TABLE %s`", name);
    append_fields(out, &columns);
    g_string_append(out, "STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'\n"
                         "WITH SERDEPROPERTIES ('hbase.columns.mapping' = ");
    append_literal(out, bytes_of_buffer(mapping));
    append_literal(g_string_append(out, ")\nTBLPROPERTIES ('hbase.table.name' = "), bytes_of_string(table));
    return g_string_free(g_string_append(out, ");\n"), FALSE);
}

/* JSON Lines must be read to their end for their columns. */
static bool read_columns(Records *records, Names *columns, GError **error)
{
    size_t key;
    if (!records_find_key(records, &key))
        return fail(error, ERROR_FAILED, "%s is not a dump with a header: it has no column " KEY_COLUMN ".",
                    records_name(records));
    for (const Record *record; records_format(records) == TEXT_JSONL && (record = records_next(records, error));) {
        if (record->problem)
            return records_reject(records, record->line, record->problem, error);
    }
    if (!*error && records_column_count(records) > MAX_DUMP_COLUMNS + 1)
        return fail(error, ERROR_FAILED, "%s has more than %d columns.", records_name(records), MAX_DUMP_COLUMNS);
    for (size_t i = 0; i < records_column_count(records); i++) {
        if (!column_qualifier(records_column_name(records, i)).data)
            return fail(error, ERROR_FAILED, "%s is not a dump: column %zu has no family.", records_name(records),
                        i + 1);
        names_add(columns, records_column_name(records, i));
    }
    return !*error;
}

/* Hive's JSON SerDe needs members that are named as its columns are, and those can have no colon. */
static void append_view(GString *out, const char *name, const Names *columns)
{
    g_string_append_printf(out, "CREATE VIEW %s` AS SELECT cells.* FROM %s_lines`\nLATERAL VIEW json_tuple(`line`",
                           name, name);
    for (size_t i = 0; i < names_count(columns); i++) {
        g_autoptr(GString) quoted = g_string_new(NULL);
        format_append_field(quoted, TEXT_JSONL, names_get(columns, i));
        json_auto_t *member = json_loadb(quoted->str, quoted->len, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        append_literal(g_string_append(out, ",\n  "), json_contents(member));
    }
    g_auto(Names) taken = names_new();
    for (size_t i = 0; i < names_count(columns); i++)
        append_name(g_string_append(out, i ? ",\n  " : "\n) cells AS\n  "), &taken, names_get(columns, i));
    g_string_append(out, ";\n");
}

static char *find_directory(const char *path)
{
    if (source_is_url(path))
        return g_strndup(path, (size_t)(strrchr(path, '/') - path));
    g_autofree char *typed = text_expand_home(path);
    g_autofree char *absolute = g_canonicalize_filename(typed, NULL);
    g_autofree char *directory = g_path_get_dirname(absolute);
    return g_strconcat("file://", directory, NULL);
}

char *hive_describe_dump(Session *session, const char *path, const char *table, const json_t *options, GError **error)
{
    /* OpenCSVSerde drops backslashes unless it has another escape, and a dump holds no control character. */
    static const char *const row_formats[] = {
        [TEXT_CSV] = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'\n"
                     "WITH SERDEPROPERTIES ('separatorChar' = ',', 'quoteChar' = '\"', 'escapeChar' = '\\001')\n",
        [TEXT_TSV] = "ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t'\n",
        [TEXT_JSONL] = "",
    };
    if (text_equal(path, "-") && (!json_text(options, "location") || !json_text(options, "as")))
        return fail_null(error, ERROR_USAGE, "A dump on standard input needs AS and LOCATION.");
    g_autofree char *base = g_path_get_basename(path);
    base[1 + strcspn(base + 1, ".")] = '\0';
    g_autofree char *name = name_table(options, table ? table : base, error);
    g_autoptr(Records) records = name ? records_open(session, path, options, error) : NULL;
    g_auto(Names) columns = names_new();
    if (!records || !read_columns(records, &columns, error))
        return NULL;
    TextFormat format = records_format(records);
    GString *out = g_string_new("-- Hive reads every file in the directory, so it must hold only such dumps.\n");
    if (format == TEXT_CSV)
        g_string_append(out, "-- In CSV, Hive misreads a value that has a line break. TSV and JSON Lines are safe.\n");
    g_string_append_printf(out, "CREATE EXTERNAL TABLE %s%s", name,
                           format == TEXT_JSONL ? "_lines` (`line` STRING)\n" : "`");
    if (format != TEXT_JSONL)
        append_fields(out, &columns);
    g_autofree char *directory = find_directory(path);
    g_string_append_printf(out, "%sSTORED AS TEXTFILE\nLOCATION ", row_formats[format]);
    append_literal(out, bytes_of_string(json_text(options, "location") ? json_text(options, "location") : directory));
    if (format == TEXT_JSONL)
        append_view(g_string_append(out, ";\n"), name, &columns);
    else
        g_string_append(out, "\nTBLPROPERTIES ('skip.header.line.count' = '1');\n");
    return g_string_free(out, FALSE);
}
