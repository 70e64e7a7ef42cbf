#include "tabular/text/records.h"
#include "tests/unit/support.h"

#include <zlib.h>

TestSuite(records, .fini = scratch_remove);

/* The names, then each record as LINE:FIELD|FIELD with ~ for an absent value, or LINE!TEXT for a bad row. */
static char *show(const char *path, const char *options, GError **error)
{
    json_auto_t *args = json_of(options);
    g_autoptr(Records) records = records_open(NULL, path, args, error);
    GString *out = g_string_new(NULL);
    for (size_t i = 0; records && i < records_column_count(records); i++)
        g_string_append_printf(out, "%s%s", i ? "|" : "", (char *)records_column_name(records, i).data);
    for (const Record *record; records && (record = records_next(records, error));) {
        g_string_append_printf(out, " %" G_GUINT64_FORMAT "%c", record->line, record->problem ? '!' : ':');
        if (record->problem)
            g_string_append_len(out, (char *)record->text.data, (gssize)record->text.len);
        for (size_t i = 0; !record->problem && i < record->count; i++) {
            Bytes field = record->fields[i].data ? record->fields[i] : bytes_of_string("~");
            g_string_append_len(g_string_append(out, i ? "|" : ""), (char *)field.data, (gssize)field.len);
        }
    }
    return g_string_free(out, FALSE);
}

static void assert_reads(const char *name, const char *text, const char *options, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *shown = show(scratch_file(name, text), options, &error);
    cr_assert_null(error, "%s: %s", text, error ? error->message : "");
    cr_assert_str_eq(shown, expected, "%s gave %s", text, shown);
}

static void assert_refused(const char *text, const char *options, ErrorKind kind, const char *part)
{
    GError *error = NULL;
    g_free(show(scratch_file("in.csv", text), options, &error));
    assert_error(&error, kind, part);
}

Test(records, an_ordinary_file_keeps_the_bytes_that_were_typed)
{
    assert_reads("a.csv", "id,v\n007,C:\\temp\\x41\n-5,'=1\n x ,\\N\n1,5\" disk\n2,a\rb\n", "{}",
                 "id|v 2:007|C:\\temp\\x41 3:-5|'=1 4: x |\\N 5:1|5\" disk 6:2|a\rb");
    assert_reads("a.tsv", "id\tv\n007\t\"a\" \\t\n\"\t\\N\n", "{}", "id|v 2:007|\"a\" \\t 3:\"|\\N");
    assert_reads("a.jsonl", "{\"id\": 1.50, \"v\": \"\\\\x41\\n\"}\n{\"id\":99999999999999999999,\"w\":[1, {}]}", "{}",
                 "id|v 1:1.50|\\x41\n 2:99999999999999999999|~|[1, {}]");
}

Test(records, files_as_people_save_them_read_alike)
{
    static const char *const texts[] = {
        "id,v\n1,a b\n2,\n",          "\xEF\xBB\xBFid,v\r\n1,a b\r\n2,\r\n\r\n",
        "id,v\r1,a b\r2,\r",          "id;v\n1;a b\n2;\n;\n   \n",
        "id\tv\n1\ta b\n2\t",         "\"id\"\t\"v\"\n\"1\"\t\"a b\"\n\"2\"\t\"\"\n",
        "id, v\n1, \"a b\"\n2, \n",   "\"id\",\"v\"\n\"1\",\"a b\"\n\"2\",\"\"",
        "id |v |\n1|a b|\r\n2||\n||",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_reads("data", texts[i], "{}", "id|v 2:1|a b 3:2|~");
    assert_reads("a", "id,\"a\tb\"\n1,2\n", "{}", "id|a\tb 2:1|2");
    assert_reads("a", "5\" disk\t2\n", "{'header': false}", "1|2 1:5\" disk|2");
    assert_reads("a.tsv", "id;v\n1;2\n", "{}", "id|v 2:1|2");
    assert_reads("a.csv", "sep=;\nid;a,b,c\n1;2,5\n", "{}", "id|a,b,c 3:1|2,5");
    assert_reads("a.csv", "Report\n\nid,v\n1,2\n", "{'skip': 1}", "id|v 4:1|2");
    assert_reads("a", "1\0012\n", "{'header': false, 'separator': '\\\\x01'}", "1|2 1:1|2");
}

Test(records, an_absent_value_is_not_an_empty_one)
{
    assert_reads("a.csv", "a,b,c\n1,,\"\"\n", "{}", "a|b|c 2:1|~|");
    assert_reads("a.tsv", "a\tb\tc\n1\t\\N\t\n", "{'null': '\\\\N'}", "a|b|c 2:1|~|");
    assert_reads("a.tsv", ":key\tb\tc\n1\t\\N\t\n", "{}", ":key|b|c 2:1|~|");
    assert_reads("a", "{\"a\":1,\"b\":null,\"c\":\"\"}\n", "{}", "a|b|c 1:1|~|");
}

Test(records, a_bad_row_costs_only_itself)
{
    assert_reads("a.csv", "a,b\n1\n2,\"x\r\ny\"\n3,x,\n4,\"x\"y\n5,\"open\n6,ok\n7,\"o,k\"\n8,\"open\n9,ok", "{}",
                 "a|b 2!1\n 3:2|x\r\ny 5!3,x,\n 6!4,\"x\"y\n 7!5,\"open\n 8:6|ok 9:7|o,k 10!8,\"open\n 11:9|ok");
    assert_reads("a.jsonl", "{\"a\":1}\n{\"a\":1,}\n{\"a\":1,\"a\":2}\n[1]\n{\"a\":01}\n{\"a\":2} x\n{\"a\":3}\n", "{}",
                 "a 1:1 2!{\"a\":1,}\n 3!{\"a\":1,\"a\":2}\n 4![1]\n 5!{\"a\":01}\n 6!{\"a\":2} x\n 7:3");
}

Test(records, what_cannot_be_read_is_named)
{
    assert_refused("\n", "{}", ERROR_FAILED, "is empty");
    assert_refused("\xFF\xFEi", "{}", ERROR_FAILED, "UTF-16");
    assert_refused("a,b,a\n", "{}", ERROR_FAILED, "Two columns are named 'a'");
    assert_refused("a,,b\n", "{}", ERROR_FAILED, "Column 2 has no name");
    assert_refused("a,b;c\n", "{}", ERROR_USAGE, "Give SEPARATOR");
    assert_refused("a\n", "{'separator': 'ab'}", ERROR_USAGE, "one byte");
}

Test(records, gzip_is_read_to_its_end_and_no_less)
{
    const char *path = scratch_file("a.gz", "");
    for (int member = 0; member < 2; member++) {
        gzFile file = gzopen(path, "a");
        gzputs(file, member ? "2\n" : "a\tb\n1\t");
        gzclose(file);
    }
    GError *error = NULL;
    g_autofree char *shown = show(path, "{}", &error);
    cr_assert_str_eq(shown, "a|b 2:1|2");
    cr_assert_eq(truncate(path, 45), 0);
    g_free(show(path, "{}", &error));
    assert_error(&error, ERROR_CORRUPT, "cut short");
}

static GString *awkward_bytes(GRand *chance)
{
    static const char *const parts[] = {"\\", "x", "N",  "41", "'",  "=",        "-",    "5",           " ",
                                        "\"", ",", "\t", "\r", "\n", "\xC3\xA9", "\xC3", "\xEF\xBC\x9D"};
    GString *bytes = random_bytes(chance, g_rand_int_range(chance, 0, 8) ? 1 : 700);
    for (int i = g_rand_int_range(chance, 0, 4); i > 0; i--)
        g_string_prepend(bytes, parts[g_rand_int_range(chance, 0, G_N_ELEMENTS(parts))]);
    return bytes;
}

Test(records, any_bytes_survive_a_dump_in_every_format)
{
    enum { ROWS = 5000 };
    static const char *const texts[][3] = {
        [TEXT_CSV] = {":key,v\n", "k,", "\n"},
        [TEXT_TSV] = {":key\tv\n", "k\t", "\n"},
        [TEXT_JSONL] = {"", "{\":key\":\"k\",\"v\":", "}\n"},
    };
    for (TextFormat format = TEXT_CSV; format <= TEXT_JSONL; format++) {
        g_autoptr(GRand) chance = g_rand_new_with_seed(format);
        g_autoptr(GString) text = g_string_new(texts[format][0]);
        for (int i = 0; i < ROWS; i++) {
            g_autoptr(GString) value = awkward_bytes(chance);
            format_append_field(g_string_append(text, texts[format][1]), format, bytes_of_buffer(value));
            g_string_append(text, texts[format][2]);
        }
        cr_assert(g_utf8_validate_len(text->str, text->len, NULL));
        g_autoptr(GError) error = NULL;
        g_autoptr(Records) records = records_open(NULL, scratch_file("dump", text->str), NULL, &error);
        g_rand_set_seed(chance, format);
        int same = 0;
        for (const Record *record; (record = records_next(records, &error));) {
            g_autoptr(GString) value = awkward_bytes(chance);
            same += record->fields[1].data && bytes_compare(record->fields[1], bytes_of_buffer(value)) == 0;
        }
        cr_assert_eq(same, ROWS, "%s", format_name(format));
    }
}

Test(records, no_line_of_any_text_is_lost_or_read_twice)
{
    static const char *const parts[] = {"a", ",", "\"", "\"\"", "\n", "\r\n", " ", "\\x", "{", "}", ":", "\"a\":"};
    static const char *const starts[] = {"a,b\n", "a, b\r", ":key,b\n", "{\":key\":1}\n"};
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (size_t round = 0; round < 400; round++) {
        g_autoptr(GString) text = g_string_new(starts[round % G_N_ELEMENTS(starts)]);
        while (text->len < 200)
            g_string_append(text, parts[g_rand_int_range(chance, 0, G_N_ELEMENTS(parts))]);
        g_autoptr(GError) error = NULL;
        g_autoptr(Records) records = records_open(NULL, scratch_file("text", text->str), NULL, &error);
        const char *rest = text->str + records_preamble(records).len;
        for (const Record *record; (record = records_next(records, &error));) {
            const char *found = memmem(rest, strlen(rest), record->text.data, record->text.len);
            cr_assert(found && strspn(rest, " ,\"\r\n{}") >= (size_t)(found - rest), "%s", text->str);
            rest = found + record->text.len;
        }
        cr_assert(!error && strspn(rest, " ,\"\r\n{}") == strlen(rest), "%s", text->str);
    }
}
